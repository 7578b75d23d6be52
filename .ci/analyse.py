"""Check the source's types and the direction of its imports, and that both checks can fail.

The folders install under other names than they have here, through an import hook that neither tool can follow. So
both are run on `.typing/`, where links lay the source out as it is installed.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LINKS = ROOT / ".typing"
CONFIG = ROOT / "pyproject.toml"

TYPES = [sys.executable, "-m", "mypy", "--config-file", str(CONFIG), "--cache-dir", str(ROOT / ".mypy_cache")]
IMPORTS = [str(Path(sysconfig.get_path("scripts")) / "lint-imports"), str(CONFIG), "--no-cache"]

# The mistake shows only if the import is followed into another folder.
WRONG_TYPE = """\
from workfloor.shared_state.errors import unknown

number: int = unknown("kind", "name", [])
"""
WRONG_IMPORT = "import workfloor\nimport workfloor.harness.runner\n"


def lay_out() -> None:
    shutil.rmtree(LINKS, ignore_errors=True)
    packages = tomllib.loads(CONFIG.read_text(encoding="utf-8"))["tool"]["setuptools"]["package-dir"]
    for package, folder in {**packages, "benchmarks": "benchmarks"}.items():
        for source in (ROOT / folder).rglob("*.py"):
            link = LINKS.joinpath(*package.split("."), source.relative_to(ROOT / folder))
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(source)


def run(command: list[str]) -> subprocess.CompletedProcess[str]:
    environment = {**os.environ, "PYTHONPATH": str(LINKS)} if command is IMPORTS else None
    return subprocess.run(
        command, cwd=LINKS, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )


def check(name: str, command: list[str], mistake: str, complaint: str) -> bool:
    clean = run(command)
    if clean.returncode:
        print(clean.stdout)
        return False
    print(f"{name}: {clean.stdout.strip().splitlines()[-1]}")
    planted = LINKS / "workfloor" / "servers" / "planted.py"
    planted.write_text(mistake, encoding="utf-8")
    try:
        spoiled = run(command)
    finally:
        planted.unlink()
    caught = spoiled.returncode != 0 and complaint in spoiled.stdout
    print(f"{name}: caught a planted error" if caught else f"{name}: MISSED a planted error\n{spoiled.stdout}")
    return caught


def main() -> int:
    lay_out()
    scripts = [str(path.relative_to(LINKS)) for path in sorted(LINKS.glob("benchmarks/*.py"))]
    verdicts = [
        check("mypy", [*TYPES, "workfloor", *scripts], WRONG_TYPE, "planted.py:3: error: Incompatible types"),
        check("import-linter", IMPORTS, WRONG_IMPORT, "Contracts: 0 kept, 2 broken"),
    ]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
