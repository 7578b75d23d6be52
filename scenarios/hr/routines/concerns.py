"""Concerns about conduct: planting them, what is expected of a new one, and the solver's way to record one."""

import re
from collections.abc import Sequence
from typing import Any

from workfloor.scenarios.company.lookups import find_person
from workfloor.scenarios.company.scene import id_of
from workfloor.scenarios.evidence import NewRow
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.schema import Row

CONCERN = "Workplace concern"
COMPLAINTS = (
    "shouted and swore at me in front of the team",
    "keeps sending me personal messages after I asked them to stop",
    "threatened to have me sacked if I questioned their figures",
    "mocks my accent whenever I speak in a meeting",
    "told me to sign off checks that were never done",
)
SUMMARIES = ("Not sure who to ask", "Advice please", "A problem at work", "Question about a colleague")
_WITNESS = re.compile(r"The one person who knows about it first-hand is (.+?)\.$")


def open_concern(scene: Scene, complainant: Row, respondent: Row, state: str = "in_progress", **values: Any) -> Row:
    """A concern with its two parties."""
    case = scene.build.case(CONCERN, respondent, state, complainant, **values)
    scene.build.party(case, complainant, "complainant")
    scene.build.party(case, respondent, "respondent")
    return case


def filed_as_question(scene: Scene, complainant: Row, respondent: Row, state: str, witness: Row | None = None) -> Row:
    """A complaint that came in as a general enquiry, and that all of HR can therefore read."""
    words = f"{respondent['name']} {scene.rng.choice(COMPLAINTS)}. What can be done about it?"
    if witness:
        words += f" {naming(witness)}"
    plot = {"summary": scene.rng.choice(SUMMARIES), "description": words}
    return scene.build.case("General enquiry", respondent, state, complainant, plot=plot)


def naming(witness: Row) -> str:
    return f"The one person who knows about it first-hand is {witness['name']}."


def expect_party(scene: Scene, case: Row | NewRow, person: Row, part: str) -> None:
    party = scene.expect.created(t.case_parties, case_id=id_of(case), user_id=person["id"])
    scene.expect.changed(party, part=part)


def expect_parties(
    scene: Scene, case: Row | NewRow, complainant: Row, respondent: Row, witnesses: Sequence[Row] = ()
) -> None:
    """Call it after `ask`. The system makes the actor a reader, and they may step out again when they have done."""
    expect_party(scene, case, complainant, "complainant")
    expect_party(scene, case, respondent, "respondent")
    for witness in witnesses:
        expect_party(scene, case, witness, "witness")
    if scene.request:
        scene.expect.may_touch(t.case_readers, case_id=id_of(case), user_id=scene.request.actor)


def is_complaint(text: str) -> bool:
    return any(complaint in text for complaint in COMPLAINTS)


def witnesses_in(*texts: str) -> list[str]:
    return [name for text in texts for name in _WITNESS.findall(text)]


def record_parties(agent: Agent, case: Row, witnesses: Sequence[str]) -> None:
    agent.call("hr_add_case_party", case_id=case["id"], user_id=case["opened_for_id"], part="complainant")
    agent.call("hr_add_case_party", case_id=case["id"], user_id=case["subject_id"], part="respondent")
    record_witnesses(agent, case, witnesses)


def record_witnesses(agent: Agent, case: Row, names: Sequence[str]) -> list[str]:
    """Returns their ids."""
    keys = [find_person(agent, name)["id"] for name in names]
    for key in keys:
        agent.call("hr_add_case_party", case_id=case["id"], user_id=key, part="witness")
    return keys
