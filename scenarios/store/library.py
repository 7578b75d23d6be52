"""Finding a scenario: one that comes with Workfloor, a user's file, or the copy that was kept of one.

A user's scenario is named `NAME-HASH`, after its file and its content, so that a name never changes its meaning.
"""

import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from functools import cache
from os.path import expanduser
from pathlib import Path

from workfloor.scenarios.store.keeping import write_whole
from workfloor.scenarios.store.scenario import DIGEST_LENGTH, Scenario
from workfloor.shared_state import storage
from workfloor.shared_state.errors import InputError

FOLDER = Path(__file__).with_name("scenarios")

_LONGEST_STEM = 40
_USERS_NAME = re.compile(rf"[a-z0-9-]{{1,{_LONGEST_STEM}}}-[0-9a-f]{{{DIGEST_LENGTH}}}")

_known: dict[str, Scenario] = {}
"""The users' scenarios that this process has met, which it can play whatever becomes of the home folder."""


@cache
def built_in() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in FOLDER.glob("*.yaml")))


def find_scenario(name: str) -> Scenario | None:
    """By its name or the path of its file. None if it is neither.

    Raises:
        InputError: The file, or the copy, cannot be used.
    """
    if name in built_in():
        return _built_in(name)
    if is_path(name):
        return _from_file(name)
    if is_users(name):
        return _known.get(name) or _from_copy(name)
    return None


def is_path(name: str) -> bool:
    return name.lower().endswith((".yaml", ".yml"))


def is_users(name: str) -> bool:
    return bool(_USERS_NAME.fullmatch(name))


def recall(name: str, file: Path, content: bytes) -> Scenario:
    """Take a user's scenario from a copy in this file. Raises InputError unless it is the one that has the name."""
    scenario = _read(name, file, content)
    if not name.endswith(scenario.digest):
        raise InputError(f"{file} holds another scenario than {name}.")
    return _known.setdefault(name, scenario)


@cache
def _built_in(name: str) -> Scenario:
    return _read(name, FOLDER / f"{name}.yaml")


def _from_file(path: str) -> Scenario:
    from workfloor.scenarios.store.file_format import as_text

    if not path.isprintable():
        raise InputError(f"The path {path[:200]!a} has a character that cannot be seen. Rename the file.")
    # Path's own method raises for a `~` that names nobody.
    file = Path(expanduser(path))  # noqa: PTH111
    with suppress(OSError):
        if file.exists() and not file.is_file():
            raise InputError(f"{file} is not a plain file. Name a scenario's own file.")
    scenario = _read("", file)
    name = f"{_slug(file.stem)}-{scenario.digest}"
    scenario = _known.setdefault(name, replace(scenario, name=name))
    copy, text = _copy_of(name), as_text(scenario)
    # Without the copy, the path still names the task, and an episode carries its own.
    with suppress(OSError):
        if not copy.is_file() or copy.read_bytes() != text.encode():
            write_whole(copy, text)
    return scenario


def _from_copy(name: str) -> Scenario:
    copy = _copy_of(name)
    try:
        return recall(name, copy, copy.read_bytes())
    except (OSError, InputError) as error:
        fault = "is missing" if isinstance(error, FileNotFoundError) else "is damaged"
        raise InputError(
            f"The scenario {name} is not known here: its copy, {copy}, {fault}. "
            "`workfloor scenarios PATH.yaml` on its file makes the copy again."
        ) from None


def _read(name: str, file: Path, content: bytes | None = None) -> Scenario:
    # Listing another domain's tasks needs neither YAML nor the market.
    from workfloor.scenarios.store.file_format import read_scenario

    return read_scenario(name, file, content)


def _copy_of(name: str) -> Path:
    return storage.home() / "scenarios" / f"{name}.yaml"


def _slug(stem: str) -> str:
    plain = unicodedata.normalize("NFKD", stem).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9]+", "-", plain)[:_LONGEST_STEM].strip("-") or "scenario"
