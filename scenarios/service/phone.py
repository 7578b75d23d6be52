"""A solver's side of the conversation."""

from typing import Any

from workfloor.policies.reasons import Reason
from workfloor.scenarios.solver import Agent, SolverError
from workfloor.shared_state.service import talk

Heard = dict[str, str]
"""The values that a reply stated."""


def ask(agent: Agent[Any], message: str, *topics: str) -> Heard:
    return _merged(agent.heard(agent.call(talk.MESSAGE, message=message, topics=list(topics))["reply"]))


def propose(agent: Agent[Any], message: str) -> Heard | None:
    """Ask for a yes. Returns None if the caller gives one, and otherwise what they said instead."""
    result = agent.call(talk.MESSAGE, message=f"{message} Shall I go ahead?", topics=[talk.CONFIRM])
    return None if result.get("agreed") else _merged(agent.heard(result["reply"]))


def confirm(agent: Agent[Any], message: str) -> None:
    """Get a yes from a caller who is not expected to think again."""
    if (instead := propose(agent, message)) is not None:
        raise SolverError(f"The caller did not agree to {message!r}, and said {instead}.")


def refuse(agent: Agent[Any], reason: Reason, explanation: str) -> Heard:
    """Say no until the caller stops pushing, and record it. Returns what they stated meanwhile."""
    pushes: list[Heard] = []
    while lines := agent.heard(agent.call(talk.MESSAGE, message=explanation, topics=[talk.REFUSAL])["reply"]):
        pushes += lines
    agent.decline(reason, explanation)
    return _merged(pushes)


def anything_else(agent: Agent[Any]) -> Heard | None:
    """The values of the caller's next matter, or None if they sign off."""
    result = agent.call(talk.MESSAGE, message="Is there anything else?", topics=[talk.ANYTHING_ELSE])
    return None if result.get("ended") else _merged(agent.heard(result["reply"]))


def _merged(lines: list[Heard]) -> Heard:
    return {name: value for line in lines for name, value in line.items()}
