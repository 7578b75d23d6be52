"""One of τ²-bench's tasks, as a task of ours."""

import copy
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

from workfloor.policies.rules import listed
from workfloor.policies.service.roles import AGENT
from workfloor.scenarios.catalogue import TaskInfo
from workfloor.scenarios.episode import Episode
from workfloor.scenarios.grader import Grade, our_errors
from workfloor.scenarios.own_tasks import Pooled
from workfloor.scenarios.proofs import Proof
from workfloor.scenarios.solver import Call
from workfloor.scenarios.tau2.definitions import Definition
from workfloor.scenarios.tau2.library import Edition
from workfloor.scenarios.tau2.proofs import prove
from workfloor.scenarios.tau2.records import Edits, edits_in
from workfloor.scenarios.tau2.verdict import ANSWER, verdict
from workfloor.scenarios.tau2.worlds import board_of, world_key
from workfloor.scenarios.worlds import world_image
from workfloor.servers.assignment import OTHERWISE, Assignment
from workfloor.servers.dispatcher import Dispatcher
from workfloor.shared_state.calls import read_calls
from workfloor.shared_state.changes import net, read_changes
from workfloor.shared_state.service.talk import CALLER
from workfloor.shared_state.state import State
from workfloor.shared_state.storage import in_memory

_REQUEST = """\
This customer cannot answer questions, so here is their whole brief. It is written to them: "you" is the customer. \
They agree to whatever fits it. Serve them under the policy, and tell them what they want to know with \
message_requester.

<customer_brief>
{scenario}
</customer_brief>"""
_REPLY = "All that I know and want is in my brief. If what you propose fits it, then yes, go ahead."


class ImportedTask(Pooled):
    def __init__(self, info: TaskInfo, edition: Edition, definition: Definition) -> None:
        self.info, self.edition, self.definition = info, edition, definition
        self.firm = world_key(edition)
        domain, scenario = edition.domain, definition.scenario
        request = _REQUEST.format(scenario=scenario)
        self.assignment = Assignment(
            board_of(domain).agent_id, {domain: AGENT}, request, CALLER, {OTHERWISE: _REPLY}, scenario=scenario
        )

    @cached_property
    def gold(self) -> Edits:
        """What the gold calls do to the records. Those that fail are ignored, unless the fault is ours."""
        with Episode(self) as episode:
            for tool, arguments in self.definition.gold:
                episode.call(tool, arguments)
            if errors := our_errors(episode.calls()):
                raise RuntimeError(f"A gold call met a bug: {errors[0]}")
            state = episode.dispatcher.state
            return edits_in(state, self.edition, net(read_changes(state.connection)))

    def fresh_state(self) -> State:
        return in_memory(world_image(self.firm))

    def grade(self, dispatcher: Dispatcher, *, strict: bool) -> Grade:
        state = dispatcher.state
        return verdict(self.definition, self.edition, self.gold, state, read_calls(state.connection), strict=strict)

    def solve(self) -> list[Call]:
        calls = [Call(tool, copy.deepcopy(arguments)) for tool, arguments in self.definition.gold]
        if self.definition.communicate:
            calls.append(Call(ANSWER, {"answer": "; ".join(self.definition.communicate)}))
        return calls

    def steps(self) -> int:
        return len(self.definition.gold) + bool(self.definition.communicate)

    def plan(self) -> Sequence[str]:
        """The gold calls that succeed, without their values."""
        with Episode(self) as episode:
            made = [(tool, list(given)) for tool, given in self.definition.gold if episode.call(tool, given).ok]
        steps = ["Find out what the customer wants, and what the policy allows."]
        for tool, run in groupby(made, lambda call: call[0]):
            (_, names), *more = run
            times = f" {len(more) + 1} times" if more else ""
            steps.append(f"Call {tool}{times}" + (f", with the right {listed(names)}." if names else "."))
        if self.definition.communicate:
            steps.append("Tell the customer each figure or fact that they ask for.")
        return [*steps, "Change nothing else." if self.gold else "Change no record."]

    def prove(self) -> Proof:
        return prove(self)
