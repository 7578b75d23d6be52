"""Finding and reading τ²-bench's data files, as a person has saved them."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from workfloor.scenarios.tau2.library import DB, DOMAINS, POLICY, SPLITS, TASKS
from workfloor.shared_state.errors import InputError

MOST_MEGABYTES = {DB: 200, TASKS: 20, SPLITS: 1, POLICY: 1}

# From a checkout's root, from its data folder, and so on down.
_WAYS_DOWN = ("data/tau2/domains", "tau2/domains", "domains", ".")


def find_domains(given: Path) -> Path:
    """The folder that holds a folder for each domain. Raises InputError if there is none, or a file is missing."""
    if not given.is_dir():
        raise InputError(f"{given} is not a folder. Give a checkout of τ²-bench.")
    candidates = (given / way for way in _WAYS_DOWN)
    found = next((each for each in candidates if any((each / domain).is_dir() for domain in DOMAINS)), None)
    needed = f"{' and '.join(f'{domain}/' for domain in DOMAINS)}, each with {', '.join(MOST_MEGABYTES)}"
    if found is None:
        raise InputError(f"{given} holds no τ²-bench data. It, or its {_WAYS_DOWN[0]}, must hold {needed}.")
    for path in (found / domain / name for domain in DOMAINS for name in MOST_MEGABYTES):
        if not path.is_file():
            raise InputError(f"{path} is {'not a file' if path.exists() else 'missing'}. An import needs {needed}.")
    return found


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before the place that an error names."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {str(error).removesuffix('.')}.") from None


def read_text(path: Path) -> str:
    """With no byte-order mark and with Unix line ends. Raises InputError, without the file's name."""
    most = MOST_MEGABYTES[path.name]
    try:
        if (size := path.stat().st_size) > most * 10**6:
            raise InputError(f"it is too large: {size:,} bytes, where the limit is {most} MB")
        raw = path.read_bytes()
        text = raw.decode(json.detect_encoding(raw)).replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line}: this is not {error.encoding.upper()} text") from None
    if not text.strip():
        raise InputError("it is empty")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"line {line}: there is a NUL, which is not text")
    return text


def read_json(path: Path) -> Any:
    """Raises InputError, without the file's name."""
    text = read_text(path)
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        cut_off = error.msg.startswith("Unterminated") or "\n" not in text[error.pos :].rstrip()
        problem = "the JSON is broken or cut off" if cut_off else "the JSON is broken"
        reason = error.msg.removesuffix(" at").removesuffix(" starting")
        raise InputError(f"line {error.lineno}, column {error.colno}: {problem} ({reason})") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    except InputError:
        raise
    except ValueError:
        raise InputError("the JSON has a number with thousands of digits") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {json.dumps(key[:80])} comes twice in one object")
    return members
