"""The word lists."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from workfloor.shared_state.schema import Row

_HERE = Path(__file__).parent


@cache
def words() -> dict[str, Any]:
    files = (_HERE / "words.toml", _HERE.parent.parent / "company" / "names.toml")
    return {name: each for file in files for name, each in tomllib.loads(file.read_text(encoding="utf-8")).items()}


@cache
def places() -> dict[str, Row]:
    """The airports of every region, by code."""
    return {place["code"]: place for region in words()["regions"].values() for place in region}
