"""The reference's side of a customer service call. Its results are in no one form, so values are traced as text."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from workfloor.scenarios.episode import Episode
from workfloor.scenarios.solver import solve
from workfloor.scenarios.task import any_task
from workfloor.shared_state.calls import LoggedCall


class Leaf(NamedTuple):
    """A single value in some JSON, with the key of the nearest object that holds it."""

    key: str
    value: Any

    @property
    def is_id(self) -> bool:
        return isinstance(self.value, str) and self.key.endswith(("_id", "_ids", "flight_number"))


def transcript(task_id: str) -> list[LoggedCall]:
    """The reference's calls that go through, with their results."""
    with Episode(any_task(task_id)) as episode:
        for call in solve(task_id):
            episode.call(*call)
        return [call for call in episode.calls() if call.status == "ok"]


def leaves(value: Any, key: str = "") -> Iterator[Leaf]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from leaves(each, name)
    elif isinstance(value, list):
        for each in value:
            yield from leaves(each, key)
    else:
        yield Leaf(key, value)


def shown_by(call: LoggedCall) -> list[Leaf]:
    """The values in a call's result. One that is bare text is a value with no key."""
    return list(leaves(json.loads(call.result) if call.result.startswith(("{", "[")) else call.result))
