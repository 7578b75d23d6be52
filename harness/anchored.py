"""The store's anchors as agents, and the check that an agent of the store is given only the store's tasks."""

import asyncio
from typing import NoReturn

from workfloor.harness.settings import Settings
from workfloor.scenarios.catalogue import tasks
from workfloor.scenarios.episode import Episode
from workfloor.shared_state.errors import InputError

STORE = "store"
ANCHORS = ("absentee", "blast-list", "rule-based", "smart-triage", "exploiter", "clairvoyant")
"""Those that work only in the store. `do-nothing` is a script in every domain."""
REFERENCE = "smart-triage"


async def play_anchor(name: str, episode: Episode) -> None:
    """Play an episode that has not begun, letting other episodes go on between its windows."""
    # Other domains' runs need neither the anchors nor the market that the clairvoyant reads.
    from workfloor.scenarios.store.anchors import anchor_for

    anchor, limited = anchor_for(name, episode), episode.dispatcher.assignment.max_calls is not None
    while anchor.play_window() and not (limited and episode.done):
        await asyncio.sleep(0)


def require_store_tasks(settings: Settings) -> None:
    """Raises InputError if the run would hold a task of another domain."""
    for task in tasks(settings.pattern):
        if task.domain != STORE and settings.split in (None, task.split):
            refuse_task(settings.agent, task.id)


def refuse_task(agent: str, task_id: str) -> NoReturn:
    other = "react" if agent not in ANCHORS else "reference"
    raise InputError(
        f"{agent} can only run a shop, and {task_id} is not a store task. "
        f"Give it a pattern such as 'store/*', or use an agent of every domain, such as {other}."
    )
