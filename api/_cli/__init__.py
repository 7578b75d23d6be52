"""The command line. Each command imports what it needs when it runs, so that a stdio server starts fast."""

import sys
import traceback
from typing import Annotated

import typer

import workfloor
from workfloor._cli import catalogue, episodes, imports, reports, runs, sandbox, serving, store, studies
from workfloor._cli.output import BAD_INPUT, OUR_ERROR, say, tolerate_any_text
from workfloor.shared_state.errors import InputError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

for _command in (
    runs.demo,
    catalogue.servers,
    catalogue.tasks,
    episodes.start,
    serving.serve,
    episodes.tools,
    episodes.call,
    episodes.grade,
    episodes.replay,
    catalogue.solve,
    catalogue.check,
    store.scenarios,
    store.calibrate,
    runs.doctor,
    runs.run,
    studies.study,
    reports.report,
    runs.regrade,
    serving.config,
):
    app.command()(_command)
app.add_typer(sandbox.app, name="sandbox")
app.add_typer(imports.app, name="import")


@app.callback(invoke_without_command=True)
def _workfloor(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Simulated workplaces, served over MCP, for testing and training AI agents."""
    if version:
        say(f"workfloor {workfloor.__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        say(context.get_help())


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit with its status."""
    tolerate_any_text()
    try:
        app(arguments, prog_name="workfloor")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except Exception:
        # Python's own status for a traceback is 1, which a caller would read as a failed grade.
        traceback.print_exc()
        sys.exit(OUR_ERROR)
