"""A run's imported tasks go on, and are regraded, only on the data that they began with."""

from workfloor.harness.runs import Run
from workfloor.scenarios.tau2.library import edition_of
from workfloor.shared_state.errors import VersionError


def require_same_import(run: Run) -> None:
    """Raises InputError if the run's data is no longer what is imported."""
    for family, digest in sorted({(each.family, each.imported_data) for each in run.records if each.imported_data}):
        if digest != (now := edition_of(family).digest):
            raise VersionError(
                f"{run.folder} was run on other imported {family} data ({digest}) than is imported now ({now}). Its "
                "stored grades stand. To resume or regrade it, import that data again with `workfloor import tau2 DIR`."
            )
