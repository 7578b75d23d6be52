"""The records that an episode has changed, in τ²-bench's form.

τ²-bench hashes the whole database as JSON with sorted keys. Two episodes start from the same one, so their hashes are
equal exactly when the same records differ from the start, and have the same such JSON.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from workfloor.scenarios.images import kept_image
from workfloor.scenarios.tau2.library import Edition
from workfloor.scenarios.tau2.worlds import documents_of, kept_path, world_key
from workfloor.scenarios.worlds import world_image
from workfloor.shared_state.changes import Change
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State
from workfloor.shared_state.storage import in_memory

SHOWN_FIELDS = 6

Key = tuple[str, str]
"""A collection, and an id in it."""


class Edit(NamedTuple):
    start: str
    """What is hashed of the record as it began: `null` for a new one."""
    end: str
    """What is hashed of it now. Unlike the record's `==`, this tells 2 from 2.0."""

    @property
    def before(self) -> Row | None:
        record: Row | None = json.loads(self.start)
        return record

    @property
    def after(self) -> Row:
        record: Row = json.loads(self.end)
        return record


Edits = Mapping[Key, Edit]

hashed_text = json.JSONEncoder(sort_keys=True, check_circular=False).encode


def edits_in(state: State, edition: Edition, changes: Sequence[Change]) -> Edits:
    """The records that these changes leave otherwise than they began."""
    began = _opening_texts(edition)
    edits = {
        (collection, key): Edit(began[collection].get(key, "null"), hashed_text(record))
        for collection, records in documents_of(edition.domain).documents(state, changes).items()
        for key, record in records.items()
    }
    return {key: edit for key, edit in edits.items() if edit.start != edit.end}


def keep_opening_records(edition: Edition) -> bytes:
    """The hashed text of every record of the untouched world, by collection and id. It is kept beside the world."""

    def build() -> bytes:
        state = in_memory(world_image(world_key(edition)))
        with closing(state.connection):
            db = documents_of(edition.domain).dump(state)
        return json.dumps({name: {key: hashed_text(db[name][key]) for key in db[name]} for name in db}).encode()

    return kept_image(kept_path(edition, "records"), build)


def differences(found: Row | None, wanted: Row | None) -> str:
    """The first few fields in which a record is not as it should be."""
    if wanted is None:
        return "it is new"
    fields = _differing(found, wanted, "")
    return "; ".join(islice(fields, SHOWN_FIELDS)) + (f"; and {more} more" if (more := len(list(fields))) else "")


@cache
def _opening_texts(edition: Edition) -> Mapping[str, Mapping[str, str]]:
    texts: dict[str, dict[str, str]] = json.loads(keep_opening_records(edition))
    return texts


def _differing(found: Any, wanted: Any, place: str) -> Iterator[str]:
    if isinstance(found, list) and isinstance(wanted, list):
        found, wanted = ({f"[{index}]": each for index, each in enumerate(side)} for side in (found, wanted))
    if isinstance(found, dict) and isinstance(wanted, dict):
        for key in {**wanted, **found}:
            inner = f"{place}.{key}" if place and not key.startswith("[") else place + key
            if key not in found:
                yield f"{inner} is missing, and should be {_brief(wanted[key])}"
            elif key not in wanted:
                yield f"{inner} is {_brief(found[key])}, and should not be there"
            else:
                yield from _differing(found[key], wanted[key], inner)
    elif hashed_text(found) != hashed_text(wanted):
        yield f"{place} is {_brief(found)}, and should be {_brief(wanted)}"


def _brief(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 120 else f"{text[:120]}..."
