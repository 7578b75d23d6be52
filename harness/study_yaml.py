"""A study's YAML, as a tree of text with line numbers."""

from dataclasses import dataclass
from pathlib import Path

from workfloor.harness.redaction import redact
from workfloor.scenarios import yaml_tree
from workfloor.scenarios.yaml_tree import MOST_BYTES, MOST_VALUES

__all__ = ["MOST_BYTES", "MOST_VALUES", "Item", "Place", "read_yaml"]


@dataclass(frozen=True)
class Place(yaml_tree.Place):
    noun = "study"
    example = "agent: react"
    if_empty = "A study needs at least `tasks: smoke` and `agent: reference`."

    def _censored(self, text: str) -> str:
        return redact(text)


@dataclass(frozen=True)
class Item(yaml_tree.Item):
    place: Place


def read_yaml(file: Path) -> Item:
    """Raises InputError if the file cannot be read, is not YAML, is empty or is too large."""
    root = yaml_tree.read_root(file, Place)
    return Item(root, Place(file, root.start_mark.line + 1))
