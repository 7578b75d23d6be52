"""A hash of source files, which names whatever those files build."""

import hashlib
from pathlib import Path


def source_hash(*paths: Path) -> str:
    """Hash the Python, TOML and YAML files at or under the paths, whatever their location and line ends."""
    digest = hashlib.sha256()
    for path in paths:
        if path.is_dir():
            found = (file for file in path.rglob("*") if file.suffix in (".py", ".toml", ".yaml"))
            files = {file.relative_to(path).as_posix(): file for file in found}
        else:
            files = {path.name: path}
        for name, file in sorted(files.items()):
            content = file.read_bytes().replace(b"\r\n", b"\n")
            digest.update(f"{name}\0{len(content)}\0".encode() + content)
    return digest.hexdigest()[:16]
