"""Writing a file that other processes may be reading or writing too."""

import os
import threading
from pathlib import Path


def write_whole(path: Path, text: str) -> None:
    """A reader finds the old file or the new one, and never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}")
    try:
        draft.write_bytes(text.encode())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
