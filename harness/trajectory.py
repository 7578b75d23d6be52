"""An episode in the Agent Trajectory Interchange Format. It rejects unknown keys, so all of ours is under `extra`."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from workfloor.harness.attempts import Step, ToolUse, Usage
from workfloor.harness.conversation import logged_steps
from workfloor.harness.prices import Tariff
from workfloor.harness.runs import Record
from workfloor.scenarios.episode import Episode
from workfloor.shared_state.service.talk import CALLER, exchanges

SCHEMA_VERSION = "ATIF-v1.8"
FOLDER = "trajectories"

_OWN_VERSION = version("workfloor")


def trajectory_path(folder: Path, task: str, trial: int) -> Path:
    return folder / FOLDER / task / f"trial-{trial}.json"


def trajectory_of(record: Record, agent: str, episode: Episode, tariff: Tariff) -> dict[str, Any]:
    attempt = record.attempt
    told = attempt.steps or [Step("user", episode.request), *logged_steps(episode.calls())]
    steps = [Step("system", episode.system_prompt), *told]
    return _known(
        schema_version=SCHEMA_VERSION,
        session_id=f"{record.task}#{record.trial}",
        agent=_known(
            name=agent,
            version=attempt.harness_version or _OWN_VERSION,
            model_name=attempt.model,
            extra=_known(tools=list(episode.dispatcher.effects()), settings=attempt.harness_settings),
        ),
        steps=[_step(number, step, tariff) for number, step in enumerate(steps, 1)],
        final_metrics=_known(
            total_prompt_tokens=attempt.input_tokens,
            total_completion_tokens=attempt.output_tokens,
            total_cached_tokens=sum(each.cache_read_tokens for each in attempt.usage) if attempt.usage else None,
            total_cost_usd=attempt.cost_usd,
            total_steps=len(steps),
        ),
        extra={
            "task": record.task,
            "trial": record.trial,
            "content_version": record.content_version,
            "outcome": record.outcome,
            "score": record.score,
            "stop": attempt.stop,
            "error": attempt.error,
            **({"prompts": attempt.prompts, "resumed": attempt.resumed} if episode.term else {}),
            **({"conversation": _conversation(episode)} if episode.dispatcher.assignment.requester == CALLER else {}),
        },
    )


def _conversation(episode: Episode) -> dict[str, Any]:
    """What was said, which reads the same whichever way the agent talked."""
    assignment = episode.dispatcher.assignment
    return {
        "customer": "model" if assignment.played else "scripted",
        "converse": "turns" if assignment.turns else "tool",
        "opening": episode.request,
        "exchanges": [each._asdict() for each in exchanges(episode.calls())],
    }


def _step(number: int, step: Step, tariff: Tariff) -> dict[str, Any]:
    results = [
        _known(source_call_id=use.id, content=use.result, extra={"is_error": True} if use.failed else None)
        for use in step.calls
        if use.result is not None
    ]
    return _known(
        step_id=number,
        source=step.source,
        model_name=step.usage.model if step.usage else None,
        message=step.message,
        reasoning_content=step.reasoning or None,
        tool_calls=[_call(use) for use in step.calls] or None,
        observation={"results": results} if results else None,
        metrics=_metrics(step.usage, tariff) if step.usage else None,
        extra={"role": step.role} if step.role else None,
    )


def _call(use: ToolUse) -> dict[str, Any]:
    readable = not isinstance(use.arguments, str)
    return _known(
        tool_call_id=use.id,
        function_name=use.name,
        arguments=use.arguments if readable else {},
        extra=None if readable else {"malformed_arguments": use.arguments},
    )


def _metrics(usage: Usage, tariff: Tariff) -> dict[str, Any]:
    return _known(
        prompt_tokens=usage.input_tokens,
        completion_tokens=usage.output_tokens,
        cached_tokens=usage.cache_read_tokens,
        cost_usd=tariff.cost([usage]),
    )


def _known(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
