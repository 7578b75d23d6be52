"""Commands that show and undo what happened in the sandbox."""

from dataclasses import asdict
from typing import Annotated

import typer

from workfloor._cli.output import AsJson, say, say_json
from workfloor.shared_state.errors import InputError

Company = Annotated[str | None, typer.Option(metavar="NAME", help="Which company's sandbox. By default, the first.")]
Role = Annotated[str | None, typer.Option(metavar="NAME", help="Act as someone with this role. By default, agent.")]
Person = Annotated[str | None, typer.Option("--as", metavar="PERSON", help="Act as this person: id, email or name.")]

app = typer.Typer()


@app.callback(invoke_without_command=True)
def _sandbox(
    context: typer.Context, role: Role = None, person: Person = None, company: Company = None, as_json: AsJson = False
) -> None:
    """Show the sandbox and three requests to try in it."""
    if context.invoked_subcommand:
        if role or person or company or as_json:
            raise InputError(
                f"Options go after the subcommand: `workfloor sandbox {context.invoked_subcommand} --help`."
            )
        return
    from workfloor.harness.sandbox import Sandbox, numbered
    from workfloor.scenarios.company.firms import FIRMS

    sandbox = Sandbox(company)
    with sandbox.visited(role=role, person=person) as visit:
        name, now = visit.dispatcher.state.company, visit.dispatcher.state.now
    actor, roles = visit.dispatcher.briefing.actor, dict(visit.dispatcher.assignment.roles)
    if as_json:
        about = {"company": name, "companies": list(FIRMS), "path": str(sandbox.path), "now": now}
        suggestions = [each._asdict() for each in visit.suggestions]
        say_json(about | {"acting_as": actor, "roles": roles, "suggestions": suggestions})
        return
    held = ", ".join(f"{role} in {server}" for server, role in roles.items())
    say(f"{name}, at {now}. Its state is {sandbox.path}.")
    say(f"You act as {actor['name']} ({actor['id']}, {actor['title']}): {held}.\n")
    say(f"Requests to try:\n{numbered(visit.suggestions)}\n")
    say(f"Connect a client with `workfloor config CLIENT`. Companies: {', '.join(FIRMS)}.")


@app.command()
def log(company: Company = None, as_json: AsJson = False) -> None:
    """List the calls made since the last reset."""
    from workfloor.harness.sandbox import Sandbox
    from workfloor.shared_state.calls import read_calls

    with Sandbox(company).opened() as state:
        calls = read_calls(state.connection)
        names = {user["id"]: user["name"] for user in state.query("SELECT id, name FROM users")}
    if as_json:
        say_json(
            [
                {name: getattr(call, name) for name in ("seq", "actor", "tool", "arguments", "status", "result")}
                | {"breaches": [breach._asdict() for breach in call.breaches]}
                for call in calls
            ]
        )
        return
    for call in calls:
        say(f"{call.seq}. {names.get(call.actor, call.actor)}: {call.tool} {call.arguments_json}")
        if call.status != "ok":
            say(f"   {call.status}: {call.result}")
        for breach in call.breaches:
            say(f'   breach: "{breach.sentence}" {breach.detail}')
    if not calls:
        say("No call has been made.")


@app.command()
def diff(company: Company = None, as_json: AsJson = False) -> None:
    """List the rows that differ from how the company began."""
    from workfloor.harness.sandbox import Sandbox
    from workfloor.scenarios.explain import describe_change
    from workfloor.servers.registry import SERVERS, load_server
    from workfloor.shared_state.changes import net, read_changes

    with Sandbox(company).opened() as state:
        changes = net(read_changes(state.connection))
    if as_json:
        say_json([asdict(change) for change in changes])
        return
    known = {table.name for server in SERVERS for table in load_server(server).tables}
    # A sandbox made by another version may hold tables that this one lacks.
    lines = (describe_change(each) if each.table in known else f"? {each.table} {each.id}" for each in changes)
    say("\n".join(lines) or "Nothing has changed.")


@app.command()
def reset(company: Company = None) -> None:
    """Undo everything, and empty the log. Servers may stay running."""
    from workfloor.harness.sandbox import Sandbox

    sandbox = Sandbox(company)
    sandbox.reset()
    say(f"The {sandbox.company} sandbox is as it began.")
