"""The imported data under Workfloor's home folder.

Each domain's files lie in a folder that is named by their digest, and are never changed. One small index says which
folders are in use, so replacing it publishes both domains at once, and a process that read the old one can go on.
"""

import json
import os
import re
import threading
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, NoReturn

from workfloor.scenarios.images import kept_image
from workfloor.shared_state.errors import DamagedStateError, InputError, VersionError
from workfloor.shared_state.storage import home

FORMAT_VERSION = 1
DOMAINS = ("retail", "airline")
DB, TASKS, SPLITS, POLICY = "db.json", "tasks.json", "split_tasks.json", "policy.md"

HOW_TO_IMPORT = "Run `workfloor import tau2 DIR`, where DIR is a checkout of τ²-bench."

_INDEX = "index.json"
_DIGEST = re.compile(r"[0-9a-f]{16}")


class Edition(NamedTuple):
    """One domain's data, as some import found it."""

    domain: str
    digest: str

    @property
    def name(self) -> str:
        return f"{self.domain}-{self.digest}"


def folder() -> Path:
    return home() / "imports" / "tau2"


def editions() -> Mapping[str, Edition]:
    """What is imported now, by domain. Raises InputError if the index is damaged or has a newer format."""
    path = folder() / _INDEX
    try:
        content = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    return _parse_index(content, path)


def edition_of(domain: str) -> Edition:
    """Raises InputError, saying how to import, if nothing is imported."""
    if found := editions().get(domain):
        return found
    raise InputError(f"τ²-bench's tasks are not imported in {home()}. {HOW_TO_IMPORT}")


def read(edition: Edition, name: str) -> str:
    """One of the imported files. Raises InputError if it is missing or damaged."""
    path = _path(edition, name)

    def lost() -> NoReturn:
        raise DamagedStateError(f"{path} is missing or damaged. {HOW_TO_IMPORT}")

    return kept_image(path, lost).decode()


def publish(files: Mapping[Edition, Mapping[str, str]]) -> None:
    """Keep these texts, mending any that are damaged, and then put them in use.

    Raises:
        InputError: The home folder cannot be written.
    """
    for edition, texts in files.items():
        for name, text in texts.items():
            kept_image(_path(edition, name), partial(str.encode, text))
    path = folder() / _INDEX
    draft = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}")
    try:
        with draft.open("w", encoding="utf-8") as file:
            json.dump({"format": FORMAT_VERSION, **{each.domain: each.digest for each in files}}, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True)


def _path(edition: Edition, name: str) -> Path:
    return folder() / edition.name / f"{name}.kept"


@cache
def _parse_index(content: bytes, path: Path) -> Mapping[str, Edition]:
    try:
        index = json.loads(content)
        newer = index["format"] > FORMAT_VERSION
        if not newer and all(_DIGEST.fullmatch(index[domain]) for domain in DOMAINS):
            return {domain: Edition(domain, index[domain]) for domain in DOMAINS}
    except (ValueError, KeyError, TypeError, RecursionError):
        newer = False
    if newer:
        raise VersionError(
            f"{path} has format version {index['format']}, which is newer than the {FORMAT_VERSION} that this "
            "Workfloor reads. Upgrade Workfloor, or set WORKFLOOR_HOME to another folder."
        )
    raise DamagedStateError(f"{path} is damaged. {HOW_TO_IMPORT}")
