"""Playing a run's episodes on a Ray cluster. The driver keeps the store; a worker has only the episodes in play."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec
from pathlib import Path

from workfloor.harness.runner import Player
from workfloor.harness.settings import Settings
from workfloor.shared_state.errors import InputError


@asynccontextmanager
async def open_cluster_player(
    settings: Settings, concurrency: int, folder: Path | None = None
) -> AsyncIterator[Player]:
    """A player whose episodes run on the nodes of the cluster that RAY_ADDRESS or `ray start` gives.

    Raises:
        InputError: Ray is not installed, there is no cluster, or a node cannot play the run. The player raises it
            when no node is left.
    """
    if find_spec("ray") is None:
        raise InputError(
            "--executor ray needs Ray, which is an extra. Install Workfloor with it, here and on every node: "
            "`pip install '.[ray]'` in its folder."
        )
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    from workfloor.harness.cluster_crew import Crew
    from workfloor.harness.cluster_link import joined

    with joined():
        crew = Crew(settings, folder)
        try:
            await crew.start(concurrency)
            yield crew.play
        finally:
            await crew.close()
