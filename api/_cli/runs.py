"""The commands that run agents.

Each imports what it needs when it is called, so that the other commands start quickly.
"""

from pathlib import Path
from typing import Annotated

import typer

from workfloor._cli import switches as switch
from workfloor._cli.output import FAILED, STOPPED, AsJson, count, say, say_json
from workfloor._cli.reports import report


def run(
    pattern: Annotated[str, typer.Argument(help="A task's id, a pattern such as 'itsm/*', or smoke or lite.")],
    agent: Annotated[str, typer.Option(help=switch.AGENTS)],
    out: Annotated[Path, typer.Option(help="The run's folder: new, empty, or holding this same run.")],
    model: switch.Model = None,
    base_url: switch.BaseUrl = None,
    api: switch.Api = None,
    command: switch.Command = None,
    profile: switch.Profile = "controlled",
    thinking: switch.Thinking = None,
    planner_model: switch.PlannerModel = None,
    user_model: switch.UserModel = None,
    user_base_url: switch.UserBaseUrl = None,
    user_api: switch.UserApi = None,
    judge_model: switch.JudgeModel = None,
    judge_base_url: switch.JudgeBaseUrl = None,
    judge_api: switch.JudgeApi = None,
    converse: switch.Converse = None,
    plan: Annotated[str | None, typer.Option(metavar="oracle", help="Add the reference's plan to the request.")] = None,
    tools: switch.Tools = "all",
    rules: Annotated[str, typer.Option(help="audit lets a breach through and fails it; enforce refuses it.")] = "audit",
    strict: Annotated[bool, typer.Option("--strict", help="Fail an episode for a blocked attempt.")] = False,
    split: Annotated[str | None, typer.Option(metavar="train|test", help="Only the tasks of this split.")] = None,
    trials: Annotated[int, typer.Option(help="Episodes for each task.")] = 1,
    max_calls: Annotated[int | None, typer.Option(help="Calls for each episode.")] = None,
    timeout: switch.Timeout = None,
    term_timeout: switch.TermTimeout = None,
    max_prompts: switch.MaxPrompts = None,
    max_cost: Annotated[float | None, typer.Option(help="Dollars for each episode.")] = None,
    max_run_cost: switch.MaxRunCost = None,
    price: switch.Price = None,
    concurrency: switch.Concurrency = 4,
    retries: switch.Retries = 2,
    executor: switch.Executor = "local",
    as_json: AsJson = False,
) -> None:
    """Run an agent on tasks and grade each episode. The same command resumes it."""
    from workfloor.harness.progress import run_with_progress
    from workfloor.harness.runner import Pace, until_stopped
    from workfloor.harness.settings import Settings
    from workfloor.harness.terms import with_timeout

    settings = Settings(
        pattern=pattern,
        agent=agent,
        model=model,
        trials=trials,
        rules=rules,
        tools=tools,
        strict=strict,
        split=split,
        max_calls=max_calls,
        max_prompts=max_prompts,
        term_timeout=term_timeout,
        base_url=base_url,
        profile=profile,
        plan=plan,
        thinking=thinking,
        planner_model=planner_model,
        api=api,
        max_cost=max_cost,
        price=price,
        command=command,
        user_model=user_model,
        user_base_url=user_base_url,
        user_api=user_api,
        judge_model=judge_model,
        judge_base_url=judge_base_url,
        judge_api=judge_api,
        converse=converse,
    )
    if timeout is not None:
        settings = with_timeout(settings, timeout)
    if not until_stopped(run_with_progress(settings, out, Pace(concurrency, retries, executor, max_run_cost))):
        typer.echo("Stopped. The same command resumes the run.", err=True)
        raise typer.Exit(STOPPED)
    report([out], as_json=as_json)


def doctor(
    agent: Annotated[str, typer.Argument(help=switch.AGENTS)],
    model: switch.Model = None,
    base_url: switch.BaseUrl = None,
    api: switch.Api = None,
    command: switch.Command = None,
    profile: switch.Profile = "controlled",
    thinking: switch.Thinking = None,
    planner_model: switch.PlannerModel = None,
    tools: switch.Tools = "all",
    price: switch.Price = None,
    timeout: Annotated[float, typer.Option(help="Seconds that the agent has.")] = 120,
    as_json: AsJson = False,
) -> None:
    """Check that an agent has its program and login, and can make one tool call. It uses a few model requests."""
    from workfloor.harness.doctor import Finding, examine
    from workfloor.harness.runner import until_stopped
    from workfloor.harness.settings import Settings

    settings = Settings(
        pattern="smoke",
        agent=agent,
        model=model,
        tools=tools,
        timeout=timeout,
        base_url=base_url,
        profile=profile,
        thinking=thinking,
        planner_model=planner_model,
        api=api,
        price=price,
        command=command,
    )
    findings: list[Finding] = []

    async def check() -> None:
        findings.extend(await examine(settings))

    if not until_stopped(check()):
        raise typer.Exit(STOPPED)
    healthy = all(finding.ok for finding in findings)
    if as_json:
        say_json({"agent": agent, "ok": healthy, "checks": [finding.as_json() for finding in findings]})
    else:
        say("\n".join(f"{'ok' if each.ok else 'FAILED':<7}{each.check:<11}{each.detail}" for each in findings))
    raise typer.Exit(0 if healthy else FAILED)


def regrade(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Folders of runs, or of studies.")],
    as_json: AsJson = False,
) -> None:
    """Grade runs again from their call logs, with no model call, and compare with their stored grades."""
    import asyncio
    from collections import Counter

    from workfloor.harness import regrade as regrading
    from workfloor.harness.reports.files import run_folders

    episodes = [each for folder in run_folders(folders) for each in asyncio.run(regrading.regrade(folder))]
    outcomes = Counter(each.outcome for each in episodes)
    differing = [each for each in episodes if each.differences]
    if as_json:
        counts = {"passed": outcomes["pass"], "failed": outcomes["fail"], "errors": outcomes["error"]}
        say_json(
            {"identical": not differing, "episodes": len(episodes), **counts, "differing": [*map(vars, differing)]}
        )
    else:
        for each in differing:
            say(f"{each.folder}: {each.task}, trial {each.trial}: {'; '.join(each.differences)}")
        tally = f"{outcomes['pass']} passed, {outcomes['fail']} failed, {outcomes['error']} in error"
        verdict = f"The stored record differs in {len(differing)}." if differing else "All are as stored."
        say(f"{count(len(episodes), 'episode')} graded again: {tally}. {verdict}")
    raise typer.Exit(FAILED if differing else 0)


def demo() -> None:
    """Watch a careful and a careless scripted agent work one task. Needs no key and no network."""
    import asyncio

    from workfloor.harness.demo import show_demo
    from workfloor.harness.terminal import Terminal

    asyncio.run(show_demo(Terminal()))
