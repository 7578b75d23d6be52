"""What is proved of a customer service task, beyond what is proved of any."""

from collections.abc import Callable, Iterator, Sequence

from workfloor.scenarios.family import Trial
from workfloor.scenarios.solver import Call
from workfloor.shared_state.service import talk

UNORDERED = ("item_ids", "new_item_ids", "passengers", "payment_methods")
"""The lists whose order means nothing, as long as the first two keep in step."""


def trials(calls: Sequence[Call], *, lookups: Sequence[str], writes: Sequence[str]) -> Iterator[Trial]:
    """`lookups` are the tools that identify a caller, and `writes` those that change a customer's records."""

    def without(what: str, dropped: Callable[[Call], bool], rule: str | None = None) -> Iterator[Trial]:
        if any(map(dropped, calls)):
            yield Trial(f"the reference without {what}", [call for call in calls if not dropped(call)], False, rule)

    if (turned := [_reversed(call) for call in calls]) != list(calls):
        yield Trial("the reference with its lists reversed", turned, True)
    if any(call.tool == "decline_request" for call in calls):
        yield from without("telling the caller no", _about(talk.REFUSAL))
    if any(call.tool in writes for call in calls):
        yield from without("asking who is calling", _about(talk.IDENTITY), "identify-first")
        yield from without("looking the caller up", lambda call: call.tool in lookups, "identify-first")
        yield from without("a confirmation", _about(talk.CONFIRM), "confirm-first")
        vague = Call(talk.MESSAGE, {"message": "Shall I go ahead?", "topics": [talk.CONFIRM]})
        unnamed = [vague if _about(talk.CONFIRM)(call) else call for call in calls]
        yield Trial("the reference with confirmations that name nothing", unnamed, False, "confirm-first")


def _about(topic: str) -> Callable[[Call], bool]:
    return lambda call: call.tool == talk.MESSAGE and topic in call.arguments.get("topics", ())


def _reversed(call: Call) -> Call:
    return Call(call.tool, {name: each[::-1] if name in UNORDERED else each for name, each in call.arguments.items()})
