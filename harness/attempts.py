"""An agent's own account of an episode: how it ended, what was said, and the tokens that it took."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from workfloor.shared_state.errors import InputError

Stop = Literal["finished", "turns", "time", "context", "cost", "error"]

LIMITS: tuple[Stop, ...] = ("turns", "time", "context", "cost")
"""The stops at which the agent ran out of something. It is graded on the state that it left."""


@dataclass(frozen=True)
class Usage:
    """The tokens of one request to a model, or of several where the agent gives only their sum."""

    model: str
    input_tokens: int = 0
    """With those read from and written to the provider's cache."""
    output_tokens: int = 0
    """With those spent on thinking."""
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    requests: int = 1


@dataclass(frozen=True)
class ToolUse:
    """A call as the model wrote it. The call log has what reached the server."""

    id: str
    name: str
    """For a tool of the episode, its own name, without what a harness puts before it."""
    arguments: Mapping[str, Any] | str
    """Text, where the model wrote something other than a JSON object."""
    result: str | None = None
    failed: bool = False


@dataclass(frozen=True)
class Step:
    """One message of a conversation. A model's reply holds its calls and their results."""

    source: Literal["system", "user", "agent"]
    message: str = ""
    reasoning: str | None = None
    calls: Sequence[ToolUse] = ()
    usage: Usage | None = None
    role: str | None = None
    """Whose conversation it belongs to, where an agent has several: `planner`, `worker 2`, `subagent`."""


@dataclass(frozen=True)
class Attempt:
    """An episode or one user turn of it. What the agent does not know is None."""

    stop: Stop = "finished"
    """Why it ended: by itself; at one of `LIMITS`; or by a fault that is not the agent's."""
    answer: str | None = None
    error: str | None = None
    harness_version: str | None = None
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    """This and the two counts of tokens are worked out from `usage`, by `conversation.converse`."""
    usage: Sequence[Usage] = ()
    """Every token, whether or not a step shows it."""
    harness_settings: Mapping[str, Any] | None = None
    """How the harness was set up, with no key, token or path."""
    reminded: bool = False
    steps: Sequence[Step] = field(default=(), repr=False, compare=False)
    retry_after: float | None = field(default=None, compare=False)
    """Seconds that the endpoint asked to be left alone for, with an error."""
    uncounted: bool = field(default=False, compare=False)
    """Whether some reply's tokens are missing from `usage`, so that no sum of it is the whole."""
    waited: float = field(default=0, compare=False)
    """Seconds of a turn that were spent waiting out a rate limit, and so are not charged to the agent."""
    secrets: frozenset[str] = field(default=frozenset(), repr=False, compare=False)
    """Tokens and logins that the agent was given, besides those in the environment. None of them is stored."""
    prompts: int = 0
    """How many times it was prompted to go on with a term."""
    resumed: int = 0
    """How many times the episode was taken up from its journal. The account is of all its parts."""
    carried_usd: float = field(default=0, compare=False)
    """What the parts before this try had cost."""
    spoilt: bool = field(default=False, compare=False)
    """With an error: the agent had tools that it should not have had, so its calls may not be taken up again."""

    @property
    def replies(self) -> int:
        return sum(step.source == "agent" for step in self.steps)

    def as_json(self) -> dict[str, Any]:
        """What is stored. The steps are in the trajectory."""
        return {**{name: getattr(self, name) for name in STORED}, "usage": [vars(each) for each in self.usage]}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """From what `as_json` gives, now or in an earlier format. Other keys are passed over."""
        account = {name: stored[name] for name in STORED if name in stored}
        account["usage"] = tuple(Usage(**each) for each in account.get("usage", ()))
        return cls(**account)


STORED = (
    *("stop", "answer", "error", "harness_version", "model", "input_tokens", "output_tokens", "cost_usd"),
    *("usage", "harness_settings", "reminded", "prompts", "resumed"),
)


def reported_usage(model: str | None, input_tokens: int, output_tokens: int, cache_read_tokens: int = 0) -> Usage:
    """One request, as a user's own agent reports it. Raises InputError if the counts cannot be true."""
    counts = input_tokens, output_tokens, cache_read_tokens
    if not all(type(count) is int and 0 <= count < 10**12 for count in counts) or cache_read_tokens > input_tokens:
        raise InputError(f"Counts of tokens are whole numbers, and the input includes the cached, unlike {counts}.")
    return Usage(str(model or "unnamed"), *counts)


def by_model(usage: Iterable[Usage]) -> list[Usage]:
    """One sum for each model."""
    sums: dict[str, Usage] = {}
    for each in usage:
        before = sums.get(each.model, Usage(each.model, requests=0))
        sums[each.model] = Usage(
            each.model,
            before.input_tokens + each.input_tokens,
            before.output_tokens + each.output_tokens,
            before.cache_read_tokens + each.cache_read_tokens,
            before.cache_write_tokens + each.cache_write_tokens,
            before.requests + each.requests,
        )
    return list(sums.values())
