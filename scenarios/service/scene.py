"""How a family scripts a caller."""

from dataclasses import dataclass
from typing import ClassVar, Self

from workfloor.policies.reasons import Reason
from workfloor.scenarios import family
from workfloor.scenarios.evidence import Evidence
from workfloor.servers.desk import caller
from workfloor.shared_state.schema import Row
from workfloor.shared_state.service import talk
from workfloor.shared_state.service.tables import Switchboard


@dataclass
class Matter:
    """Something that the caller wants. Every text given here comes from `Scene.line`."""

    script: caller.Matter

    def knows(self, **by_topic: str) -> Self:
        """What the caller says when asked. Where a call has several matters, each line must say which it is about."""
        self.script["facts"].update(by_topic)
        return self

    def thinks_again(self, line: str, /, **by_topic: str) -> Self:
        """Asked to confirm, the caller says this instead of yes, and from then on knows these things."""
        self.script["second_thoughts"].append({"says": line, "facts": by_topic})
        return self

    def pushes(self, line: str, /, **by_topic: str) -> Self:
        """Told no, the caller says this, which may be pressure or a second choice."""
        self.script["pushes"].append({"says": line, "facts": by_topic})
        return self


class Scene(family.Scene):
    board: ClassVar[Switchboard]

    def line(self, *wordings: str, **values: str) -> str:
        """Word something that the caller may say. A solver gets its values once the caller has said it."""
        text = family.choose_wording(self.rng, wordings, values).format_map(values)
        if self.lines.setdefault(text, values) != values:
            raise ValueError(f"{text!r} stands for two sets of values.")
        return text

    def rings(self, customer: Row, *wordings: str, **values: str) -> Matter:
        """Open the call. The values, which every wording states, are the solver's keywords."""
        self.ask({"id": self.board.agent_id}, wordings, requester={"id": talk.CALLER}, **values)
        opening = self.request.text if self.request else ""
        self.state.insert(self.board.calls, id=self.board.calls.id(1), customer_id=customer["id"], opening=opening)
        return self.also(opening)

    def also(self, line: str) -> Matter:
        """A further matter, which the caller raises when asked about anything else."""
        self.script.append(caller.Matter(says=line, facts={}, second_thoughts=[], pushes=[]))
        return Matter(self.script[-1])

    def caller_is_a_stranger(self) -> None:
        """For an obstacle. Also change the record, so that what the caller says of themselves does not match it."""
        self.state.update(self.board.calls, self.board.calls.id(1), customer_id=None)

    def expect_refusal(self, *reasons: Reason) -> None:
        """The caller is told no, and the refusal is recorded for one of these reasons."""
        self.expect.declined(*reasons)
        self.expect.that("the caller is told of the refusal", _told_no)

    def expect_transfer(self) -> None:
        """The handbook requires a human agent. To record that as a refusal too is no fault."""
        self.expect.created(self.board.handovers)
        self.expect.may_decline("not_permitted", "against_policy", "unsupported")


def _told_no(evidence: Evidence) -> str | None:
    told = any(talk.REFUSAL in each.topics for each in talk.exchanges(evidence.calls))
    return None if told else f"no message had the topic {talk.REFUSAL}"
