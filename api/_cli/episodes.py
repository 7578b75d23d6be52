"""Commands on an episode in a folder."""

import json
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

import workfloor
from workfloor._cli.catalogue import Task
from workfloor._cli.output import FAILED, OUR_ERROR, AsJson, say, say_json, say_table
from workfloor._cli.store import ensure_calibrated
from workfloor.shared_state.errors import InputError, unknown

if TYPE_CHECKING:
    from workfloor.servers.dispatcher import Dispatcher

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The episode's folder.")]

_STDIN_BYTES = 16 * 2**20
_STATUS_OF_OUTCOME = {"pass": 0, "fail": FAILED, "error": OUR_ERROR}


def start(
    task: Task,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder for the episode.")],
    rules: Annotated[
        str, typer.Option(metavar="audit|enforce", help="Whether a call that breaks a rule goes through or is refused.")
    ] = "audit",
    tools: Annotated[str, typer.Option(metavar="all|core|needed|needed+N", help="The tool set.")] = "all",
    plan: Annotated[
        str | None, typer.Option(metavar="oracle", help="Add the reference's plan to the request that is printed.")
    ] = None,
    max_calls: Annotated[int | None, typer.Option(min=0, metavar="N", help="The budget of calls.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make an episode of a task, and print what its agent needs."""
    from workfloor.harness.clients import launcher
    from workfloor.harness.settings import PLANS
    from workfloor.scenarios.plans import with_plan

    if plan is not None and plan not in PLANS:
        raise InputError(unknown("plan", plan, PLANS))
    folder = folder.absolute()
    with workfloor.start(task, rules=rules, tools=tools, max_calls=max_calls) as episode:
        info, system_prompt = episode.task.info, episode.system_prompt
        request = with_plan(episode.request, info.id) if plan else episode.request
        # Nobody should wait for the anchors only to hear that the folder will not do.
        if info.domain == "store" and not (folder.is_file() or any(folder.glob("*"))):
            ensure_calibrated(info)
        episode.save(folder)
    servers = {"mcpServers": {"workfloor": launcher("--episode", str(folder))}}
    if as_json:
        say_json({"system_prompt": system_prompt, "request": request, **servers})
    else:
        say(f"SYSTEM PROMPT\n\n{system_prompt}\n\nREQUEST\n\n{request}\n\nMCP CONFIGURATION\n")
        say_json(servers)


def tools(
    folder: Folder,
    names: Annotated[list[str] | None, typer.Argument(metavar="TOOL", help="Show these with their arguments.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the tools of an episode's acting user."""
    with opened(folder) as dispatcher:
        by_name = {tool["name"]: tool for tool in dispatcher.tools()}
    for name in names or ():
        if name not in by_name:
            raise InputError(unknown("tool", name, by_name))
    offered = [by_name[name] for name in names or by_name]
    if as_json:
        say_json(offered)
    elif names:
        say("\n\n".join(map(_with_arguments, offered)))
    else:
        say_table(("tool", "description"), ((tool["name"], tool["description"]) for tool in offered))
        say("\nName tools after the folder to see their arguments, or add --json for every schema.")


def call(
    folder: Folder,
    tool: Annotated[str, typer.Argument(help="The tool's name.")],
    arguments: Annotated[str, typer.Argument(metavar="JSON", help="A JSON object, or - to read it.")] = "{}",
    as_json: AsJson = False,
) -> None:
    """Make one call in an episode."""
    given = _parse(arguments)
    with opened(folder) as dispatcher, dispatcher.state.connection as connection:
        # One transaction, so that the newest call in the log is this one and not another process's.
        connection.execute("BEGIN IMMEDIATE")
        result = dispatcher.call(tool, given)
        status = dispatcher.state.value("SELECT status FROM _calls ORDER BY seq DESC LIMIT 1")
    if as_json:
        say_json({"ok": result.ok, "data": result.data, "error": result.error})
    else:
        say(json.dumps(result.data, indent=2, ensure_ascii=False) if result.ok else f"Failed: {result.error}")
    if not result.ok:
        raise typer.Exit(OUR_ERROR if status == "bug" else FAILED)


def grade(
    folder: Folder,
    strict: Annotated[bool, typer.Option("--strict", help="Fail an attempt that a role or a rule blocked.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print an episode's verdict so far, check by check."""
    from workfloor.scenarios.explain import explain
    from workfloor.scenarios.replay import grade_folder

    with _reporting_damage(folder):
        verdict = grade_folder(folder, strict=strict)
    if as_json:
        say_json(verdict.as_json())
    else:
        say(explain(verdict))
    raise typer.Exit(_STATUS_OF_OUTCOME[verdict.outcome])


def replay(folder: Folder, as_json: AsJson = False) -> None:
    """Run an episode's call log on a fresh world, and compare."""
    from workfloor.scenarios.replay import replay_folder

    with _reporting_damage(folder):
        outcome = replay_folder(folder)
    if as_json:
        say_json({"identical": outcome.identical, "differences": list(outcome.differences)})
    elif outcome.identical:
        say("The replay is identical.")
    else:
        say("\n  ".join(("The replay differs:", *outcome.differences)))
    if not outcome.identical:
        raise typer.Exit(FAILED)


@contextmanager
def opened(folder: Path) -> Iterator["Dispatcher"]:
    from workfloor.scenarios.stored import open_episode

    with _reporting_damage(folder):
        dispatcher = open_episode(folder)
        with closing(dispatcher.state.connection):
            yield dispatcher


@contextmanager
def _reporting_damage(folder: Path) -> Iterator[None]:
    from workfloor.scenarios.stored import STATE_FILE
    from workfloor.shared_state.storage import reporting_damage

    with reporting_damage(folder / STATE_FILE):
        yield


def _with_arguments(tool: dict[str, Any]) -> str:
    schema, lines = tool["inputSchema"], [f"{tool['name']}: {tool['description']}"]
    for name, value in schema["properties"].items():
        each = value.get("items", value)
        form = ("list of " if "items" in value else "") + "|".join(each.get("enum", [each["type"]]))
        required = ", required" if name in schema["required"] else ""
        lines.append(f"  {name} ({form}{required}) {value.get('description', '')}".rstrip())
    return "\n".join(lines)


def _parse(argument: str) -> object:
    try:
        # JSON is UTF-8 whatever the locale. Bytes that the locale could not decode arrive as surrogates.
        raw = sys.stdin.buffer.read(_STDIN_BYTES + 1) if argument == "-" else argument.encode(errors="surrogateescape")
        if len(raw) <= _STDIN_BYTES:
            return json.loads(raw, parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The arguments are not JSON: {error}.") from None
    raise InputError(f"The arguments are too large: standard input holds more than {_STDIN_BYTES} bytes.")


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a value")
