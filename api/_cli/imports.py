"""Commands that add another benchmark's tasks from its data files."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workfloor._cli.output import AsJson, count, say, say_json

if TYPE_CHECKING:
    from workfloor.scenarios.tau2.importing import Imported

app = typer.Typer(help="Add another benchmark's tasks from its data files.", rich_markup_mode=None)


@app.command()
def tau2(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A checkout of τ²-bench, or a folder that holds retail/ and airline/.")
    ],
    as_json: AsJson = False,
) -> None:
    """Add τ²-bench's retail and airline tasks, as tau2/retail/N and tau2/airline/N."""
    from workfloor.scenarios.tau2 import library
    from workfloor.scenarios.tau2.importing import import_folder

    imported = import_folder(folder)
    if as_json:
        say_json([_summary(each) for each in imported])
    else:
        say("\n".join(map(_line, imported)))
        say(f"They are kept in {library.folder()}. List them with: workfloor tasks 'tau2/*'")


def _summary(imported: "Imported") -> dict[str, object]:
    return {
        "family": imported.edition.domain,
        "tasks": len(imported.splits),
        "splits": _split_sizes(imported),
        "data": imported.edition.digest,
        "earlier_data": imported.earlier.digest if imported.earlier else None,
    }


def _line(imported: "Imported") -> str:
    edition, earlier = imported.edition, imported.earlier
    sizes = ", ".join(f"{size} {split}" for split, size in _split_sizes(imported).items())
    line = f"tau2/{edition.domain}: {count(len(imported.splits), 'task')} ({sizes}), data {edition.digest}"
    if earlier is None:
        return line
    return f"{line}, as before" if earlier == edition else f"{line}, in place of {earlier.digest}"


def _split_sizes(imported: "Imported") -> dict[str, int]:
    return dict(Counter(sorted(imported.splits.values(), reverse=True)))
