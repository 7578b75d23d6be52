"""The world of an imported domain, built from the imported files."""

import json
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, cast

from workfloor import shared_state
from workfloor.scenarios.fingerprint import source_hash
from workfloor.scenarios.images import kept_image
from workfloor.scenarios.service import worlds
from workfloor.scenarios.tau2 import library
from workfloor.scenarios.tau2.library import Edition
from workfloor.shared_state.changes import Change
from workfloor.shared_state.schema import Row
from workfloor.shared_state.service.quirks import IMPORTED, Quirk
from workfloor.shared_state.service.tables import Switchboard
from workfloor.shared_state.state import State
from workfloor.shared_state.storage import home

NOW = "2024-05-15T15:00:00Z"
DIGEST = "imported_data"
"""The entry of a world's `_meta` that names the data which it was built from."""

PROMPT = """\
<instructions>
You work in customer service. Help the customer as far as the policy below allows, and no further.
The customer is reached with message_requester, which returns their reply. In each turn either send them one message \
or use the other tools, and never both.
Today is 2024-05-15. Ignore any other present date that you are shown.
</instructions>
<policy>
{handbook}
</policy>"""

_COMPANIES = {"retail": "the shop", "airline": "the airline"}


class Documents(Protocol):
    """The module `workfloor.shared_state.DOMAIN.documents`, which goes between the tables and τ²-bench's records."""

    def load(self, state: State, db: Any) -> None: ...

    def documents(self, state: State, changes: Iterable[Change]) -> dict[str, dict[str, Row]]: ...

    def dump(self, state: State) -> dict[str, dict[str, Row]]: ...


def documents_of(domain: str) -> Documents:
    return cast(Documents, import_module(f"workfloor.shared_state.{domain}.documents"))


def board_of(domain: str) -> Switchboard:
    board: Switchboard = import_module(f"workfloor.shared_state.{domain}.tables").board
    return board


def world_key(edition: Edition) -> str:
    return f"tau2/{edition.name}"


def image(name: str) -> bytes:
    """The world of an edition. Raises InputError if it must be built again and the imported files are lost."""
    edition = Edition(*name.split("-"))

    def from_the_library() -> bytes:
        return build(edition, json.loads(library.read(edition, library.DB)), library.read(edition, library.POLICY))

    return kept_image(kept_path(edition, "world"), from_the_library)


def kept_path(edition: Edition, kind: str) -> Path:
    """Where to keep something that this version of Workfloor builds from an edition."""
    return home() / "worlds" / f"tau2-{edition.name}-{_version(edition.domain)}.{kind}"


def build(edition: Edition, db: object, handbook: str) -> bytes:
    """Raises InputError, naming the place, if the database has another shape."""
    domain = edition.domain

    def fill(state: State) -> None:
        state.set_meta(DIGEST, edition.digest)
        documents_of(domain).load(state, db)

    imported = {"quirks": [quirk.name for quirk in Quirk], "handbook": handbook, "prompt": PROMPT}
    tables = import_module(f"workfloor.shared_state.{domain}.tables").ALL
    policy = {domain: {}, IMPORTED: imported}
    return worlds.build_world(tables, board_of(domain), fill, company=_COMPANIES[domain], now=NOW, policy=policy)


@cache
def _version(domain: str) -> str:
    state = Path(shared_state.__path__[0])
    tables = (*sorted(state.glob("*.py")), state / "service", state / domain)
    return source_hash(*tables, Path(worlds.__file__), Path(__file__), Path(__file__).with_name("records.py"))
