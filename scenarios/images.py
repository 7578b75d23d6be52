"""Built worlds on disk, each published whole, read-only and with its digest."""

import hashlib
import os
import threading
from collections.abc import Callable
from pathlib import Path

from workfloor.shared_state.errors import InputError

_DIGEST_BYTES = hashlib.sha256().digest_size


def kept_image(path: Path, build: Callable[[], bytes]) -> bytes:
    """Raises InputError if the image has to be built and cannot be written."""
    folder = path.parent
    if image := _read(path):
        return image
    try:
        folder.mkdir(parents=True, exist_ok=True)
        image = build()
        _publish(image, path)
    except OSError as error:
        raise InputError(
            f"Worlds cannot be kept in {folder}: {error.strerror}. Set WORKFLOOR_HOME to a writable folder."
        ) from None
    return image


def _read(path: Path) -> bytes | None:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    image, digest = content[:-_DIGEST_BYTES], content[-_DIGEST_BYTES:]
    return image if hashlib.sha256(image).digest() == digest else None


def _publish(image: bytes, path: Path) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}")
    try:
        draft.write_bytes(image + hashlib.sha256(image).digest())
        if _read(path):
            return
        if path.exists():
            # Windows will not replace a read-only file.
            path.chmod(0o644)
        draft.replace(path)
        path.chmod(0o444)
    finally:
        draft.unlink(missing_ok=True)
