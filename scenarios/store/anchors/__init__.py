"""The anchors: scripted operators that use the agent's tools under the agent's budget."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from workfloor.scenarios.episode import Episode
from workfloor.scenarios.store.anchors.clairvoyant import Clairvoyant
from workfloor.scenarios.store.anchors.exploiter import Exploiter
from workfloor.scenarios.store.anchors.hands import Anchor, Hands
from workfloor.scenarios.store.anchors.simple import Absentee, BlastList, DoNothing, RuleBased
from workfloor.scenarios.store.anchors.triage import SmartTriage

if TYPE_CHECKING:
    from workfloor.scenarios.own_tasks import OwnTask

REFERENCE = "smart-triage"

_BLIND: dict[str, Callable[[Hands], Anchor]] = {
    "do-nothing": DoNothing,
    "absentee": Absentee,
    "blast-list": BlastList,
    "rule-based": RuleBased,
    REFERENCE: SmartTriage,
    "exploiter": Exploiter,
}
NAMES = (*_BLIND, "clairvoyant")


def anchor_for(name: str, episode: Episode) -> Anchor:
    """For an episode that has not begun. Only the clairvoyant is given more than its tools."""
    hands = Hands(episode.call, episode.dispatcher.effects())
    return Clairvoyant(hands, episode.dispatcher.state) if name == "clairvoyant" else _BLIND[name](hands)


@contextmanager
def played(task: "OwnTask", name: str) -> Iterator[Episode]:
    """An episode that an anchor has played to its end."""
    with Episode(task) as episode:
        anchor_for(name, episode).play()
        yield episode
