"""A run's settings."""

import math
from dataclasses import dataclass, fields
from typing import Any
from urllib.parse import urlsplit

from workfloor.harness.prices import Price, Tariff
from workfloor.harness.redaction import holds_secret
from workfloor.servers.assignment import RULE_MODES, check_tool_set
from workfloor.shared_state.errors import InputError, unknown

SPLITS = ("train", "test")
PROFILES = ("controlled", "native")
PLANS = ("oracle",)
APIS = ("openai", "anthropic")
WAYS = ("tool", "turns")

MOST_TRIALS = 1000
MOST_THINKING = 1_000_000


@dataclass(frozen=True)
class Settings:
    """All that can change a run's grades. A run resumes only under the same."""

    pattern: str
    agent: str
    model: str | None = None
    trials: int = 1
    rules: str = "audit"
    tools: str = "all"
    strict: bool = False
    split: str | None = None
    max_calls: int | None = None
    timeout: float = 900
    base_url: str | None = None
    profile: str = "controlled"
    """`native` keeps a harness's own prompt, tool search and subagents."""
    plan: str | None = None
    thinking: int | None = None
    """Tokens that the model may think for in one reply. 0 is none, and None is the agent's own default."""
    planner_model: str | None = None
    api: str | None = None
    """What the endpoint speaks, for agents that speak more than one API."""
    max_cost: float | None = None
    """Dollars for each episode."""
    price: str | None = None
    """What `model` costs, as `Price.parse` reads it, in place of its list price."""
    command: str | None = None
    """The command line of the `command` agent."""
    max_prompts: int | None = None
    """How often an agent that stops before the end of a term is prompted to go on. None grows with the term."""
    term_timeout: float | None = None
    """Seconds for an episode with a term. None is `timeout`, which grows with the term while it is at its default."""
    user_model: str | None = None
    """The model that plays the customer. None is the scripted one."""
    judge_model: str | None = None
    """The model that judges an imported task's assertions. With none, only the state is graded."""
    converse: str | None = None
    """How the agent talks to a customer, of `WAYS`. None is the agent's own default."""
    user_base_url: str | None = None
    """With `user_api`, the customer's endpoint. If it is not set, it is the agent's. The judge's is likewise."""
    user_api: str | None = None
    judge_base_url: str | None = None
    judge_api: str | None = None

    def __post_init__(self) -> None:
        for noun, value, choices in (
            ("rules mode", self.rules, RULE_MODES),
            ("split", self.split, SPLITS),
            ("profile", self.profile, PROFILES),
            ("plan", self.plan, PLANS),
            ("API", self.api, APIS),
            ("API", self.user_api, APIS),
            ("API", self.judge_api, APIS),
            ("way to converse", self.converse, WAYS),
        ):
            if value is not None and value not in choices:
                raise InputError(unknown(noun, value, choices))
        check_tool_set(self.tools)
        if not 1 <= self.trials <= MOST_TRIALS:
            raise InputError(f"--trials must be from 1 to {MOST_TRIALS}, not {self.trials}.")
        for name, most in (("max_calls", self.max_calls), ("max_prompts", self.max_prompts)):
            if most is not None and most < 0:
                raise InputError(f"{option(name)} must be 0 or more, not {most}.")
        for name, seconds in (("timeout", self.timeout), ("term_timeout", self.term_timeout)):
            if seconds is not None and not 0 < seconds < math.inf:
                raise InputError(f"{option(name)} must be a number of seconds above 0, not {seconds:g}.")
        if self.thinking is not None and not 0 <= self.thinking <= MOST_THINKING:
            raise InputError(f"--thinking must be from 0 to {MOST_THINKING:,} tokens, not {self.thinking}.")
        if self.max_cost is not None and not 0 < self.max_cost < math.inf:
            raise InputError(f"--max-cost must be a number of dollars above 0, not {self.max_cost:g}.")
        if self.price is not None:
            Price.parse(self.price)
        for name in ("base_url", "user_base_url", "judge_base_url"):
            if (url := getattr(self, name)) is not None:
                _check_url(option(name), url)
        for name in ("user_model", "judge_model"):
            if (model := getattr(self, name)) is not None and not model.strip():
                raise InputError(f"{option(name)} needs a model's name.")

    @property
    def tariff(self) -> Tariff:
        return Tariff(self.price, self.planner_model)

    @property
    def asks_side_models(self) -> bool:
        return bool(self.user_model or self.judge_model)

    def chosen(self) -> dict[str, Any]:
        """The settings that are not at their defaults."""
        return {each.name: value for each in fields(self) if (value := getattr(self, each.name)) != each.default}

    def require_no_secret(self) -> None:
        """Raises InputError if a setting holds a key, since settings are stored with the run."""
        for name, value in self.chosen().items():
            if isinstance(value, str) and holds_secret(value):
                raise InputError(f"{option(name)} holds a key, which the run would store. Put keys in variables.")


def option(name: str) -> str:
    """What the command line calls a setting."""
    return "the pattern" if name == "pattern" else f"--{name.replace('_', '-')}"


def _check_url(given_as: str, url: str) -> None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise InputError(f"{given_as} must be an http or https address, such as http://127.0.0.1:4000.")
    if "@" in parts.netloc or parts.query:
        raise InputError(f"{given_as} is stored with the run, so it may hold no login or query. Put keys in variables.")
