"""What the families that work through a set of incidents share."""

from typing import Any

from workfloor.scenarios.itsm.scene import Scene
from workfloor.scenarios.itsm.world.faults import words
from workfloor.shared_state.company.tables import role_assignments
from workfloor.shared_state.schema import Row


def technician(scene: Scene, group: Row, **values: Any) -> Row:
    """A new agent in the group, who has no work yet."""
    person = scene.build.person(manager_id=group["manager_id"], **values)
    scene.build.join(group, person)
    scene.build.add(role_assignments, user_id=person["id"], server="itsm", role="agent")
    return person


def symptom_in(text: str, kind: str) -> str | None:
    """The keyword of the fault that the text describes, among those that this kind of item can have."""
    return next((plan["keyword"] for plan in words("faults")[kind] if plan["keyword"] in text.lower()), None)
