"""A YAML file that a person wrote, as a tree of text with line numbers.

No value is given a type here. YAML would read `3.10` as 3.1, `no` as false and `1e-2` as text, whatever was meant.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import yaml

from workfloor.shared_state.errors import InputError

MOST_BYTES = 64_000
MOST_VALUES = 10_000
"""With each alias counted as all that it stands for."""

_DEEPEST = 20
_PLAIN_TAG = re.compile(r"tag:yaml\.org,2002:(str|int|float|bool|null|timestamp|seq|map|merge|value)")
_ADVICE = (
    (r"'\\t'", "Use spaces, not tabs."),
    (r"alias", "Put quotes round a value that starts with `*`."),
    (r"single document", "A file holds one NOUN."),
    (r"mapping values are not allowed", "Check its indent, and put quotes round a value that holds `: `."),
    (r"escape", "Put a value with backslashes in single quotes."),
    (r"flow sequence", "Close the list with `]`, and put quotes round a value that holds `[`, `?` or `{`."),
)


@dataclass(frozen=True)
class Place:
    """Somewhere in a file. Each kind of file has a subclass, which gives the words for its messages."""

    noun: ClassVar[str]
    """What such a file holds."""
    example: ClassVar[str]
    """A key with its value."""
    if_empty: ClassVar[str]

    file: Path
    line: int
    key: str | None = None

    def error(self, message: str) -> InputError:
        where = f"{self.file}, line {self.line}" + (f", {self.key[:80]}" if self.key else "")
        shown = (each if each.isprintable() else ascii(each)[1:-1] for each in self._censored(f"{where}: {message}"))
        return InputError("".join(shown))

    @contextmanager
    def blamed(self, before: str = "") -> Iterator[None]:
        """An InputError from inside the block says that it is about this place."""
        try:
            yield
        except InputError as error:
            raise self.error(f"{before}{' '.join(str(error).split())}") from None

    def _censored(self, text: str) -> str:
        return text


@dataclass(frozen=True)
class Item:
    """A value, a list or a mapping, and the key that it is under."""

    node: yaml.Node
    place: Place

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    @property
    def is_quoted(self) -> bool:
        return isinstance(self.node, yaml.ScalarNode) and self.node.style is not None

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.place.error(f"A single value belongs here, not {'a mapping' if self.is_mapping else 'a list'}.")
        return str(self.node.value).strip()

    def each(self) -> list[Self]:
        """The members of a list, or anything else alone."""
        if not isinstance(self.node, yaml.SequenceNode):
            return [self]
        if not self.node.value:
            raise self.place.error("The list is empty. Give it a value, or leave the key out.")
        return [self._child(node, self.place.key) for node in self.node.value]

    def pairs(self) -> Iterator[tuple[Place, Self]]:
        """Each key of a mapping, as its place, with its value."""
        if not self.is_mapping:
            example = self.place.example
            raise self.place.error(f"A mapping belongs here, such as `{example}`. A colon needs a space after it.")
        for key, value in self.node.value:
            name = self._child(key, self.place.key).text()
            yield self._child(key, name).place, self._child(value, name)

    def _child(self, node: yaml.Node, key: str | None) -> Self:
        return replace(self, node=node, place=replace(self.place, line=node.start_mark.line + 1, key=key))


class _Loader(yaml.SafeLoader):
    def fetch_flow_collection_start(self, token_class: Any) -> None:
        # The scanner's time grows with the square of the depth, long before Python's own limit is met.
        if self.flow_level >= _DEEPEST:
            raise RecursionError
        super().fetch_flow_collection_start(token_class)


def read_root(file: Path, places: type[Place]) -> yaml.Node:
    """Raises InputError if the file cannot be read, or as `parse_root` does."""
    try:
        with file.open("rb") as source:
            content = source.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from None
    return parse_root(file, content, places)


def parse_root(file: Path, content: bytes, places: type[Place]) -> yaml.Node:
    """Raises InputError if the content is not YAML, is empty or is too large."""
    if len(content) > MOST_BYTES:
        raise InputError(f"{file} is larger than the {MOST_BYTES:,} bytes that a {places.noun} may have.")
    root = _compose(file, content, places)
    if root is None or root.value == "":
        raise InputError(f"{file} is empty. {places.if_empty}")
    _require_small_and_plain(file, root, places)
    return root


def _compose(file: Path, content: bytes, places: type[Place]) -> yaml.Node | None:
    noun = places.noun
    try:
        root: yaml.Node | None = yaml.compose(content, _Loader)
    except yaml.MarkedYAMLError as error:
        problem = ", ".join(filter(None, (error.context, error.problem)))
        advice = next((advice for sign, advice in _ADVICE if re.search(sign, problem)), "Check its indent and quotes.")
        advice = advice.replace("NOUN", noun)
        if "\N{NO-BREAK SPACE}".encode() in content:
            advice += " The file holds a no-break space, as pasted text can. Type a plain one in its place."
        # A bracket or a quote that is left open is noticed only lines later.
        left_open = re.search("flow|quoted|simple key", error.context or "")
        mark = (error.context_mark if left_open else None) or error.problem_mark
        raise places(file, mark.line + 1 if mark else 1).error(f"This is not YAML: {problem[:200]}. {advice}") from None
    except yaml.reader.ReaderError as error:
        place = places(file, content.count(b"\n", 0, error.position) + 1)
        raise place.error(f"This is not text: {error.reason}. Save the file as UTF-8.") from None
    except (ValueError, OverflowError):
        raise InputError(f"{file} has an escape that is no character. Put backslashes in single quotes.") from None
    except RecursionError:
        raise InputError(f"{file} has lists or mappings inside each other, far deeper than a {noun} does.") from None
    return root


def _require_small_and_plain(file: Path, root: yaml.Node, places: type[Place]) -> None:
    found = [root]
    for node in found:
        place = places(file, node.start_mark.line + 1)
        if not _PLAIN_TAG.fullmatch(node.tag):
            raise place.error(f"A {place.noun} takes no tag, such as {node.tag[:80]}. Put quotes round the value.")
        if isinstance(node, yaml.MappingNode):
            found += [part for pair in node.value for part in pair]
        elif isinstance(node, yaml.SequenceNode):
            found += node.value
        if len(found) > MOST_VALUES:
            raise place.error(f"With its aliases written out, the {place.noun} has more than {MOST_VALUES:,} values.")
