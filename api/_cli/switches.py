"""Options that several of the commands which run agents take."""

from typing import Annotated

import typer

AGENTS = (
    "A harness: claude-code, codex, gemini-cli, opencode or command. "
    "A built-in agent: react, think-act, planner-executor, decompose or principal-assistant. "
    "A script: reference, do-nothing or always-decline. "
    "For store tasks only: triage-plus-model, or the scripts absentee, blast-list, rule-based, smart-triage, exploiter "
    "and clairvoyant. Or your own function, as FILE.py:NAME or MODULE:NAME."
)

Model = Annotated[str | None, typer.Option(help="The model, as the agent's endpoint names it.")]
BaseUrl = Annotated[str | None, typer.Option(help="The model's endpoint, if not its maker's.")]
Api = Annotated[
    str | None,
    typer.Option(metavar="openai|anthropic", help="What the endpoint speaks, for opencode and the built-in agents."),
]
Command = Annotated[str | None, typer.Option(help="With --agent command: the command line to run.")]
Profile = Annotated[
    str,
    typer.Option(metavar="controlled|native", help="native keeps a harness's own prompt, tool search and subagents."),
]
Tools = Annotated[str, typer.Option(metavar="all|core|needed|needed+N", help="The tool set.")]
Thinking = Annotated[int | None, typer.Option(metavar="TOKENS", help="The thinking budget of a reply. 0 is none.")]
PlannerModel = Annotated[str | None, typer.Option(help="The model that thinks, plans or directs, if not --model.")]
Price = Annotated[
    str | None,
    typer.Option(metavar="IN,OUT[,CACHED]", help="Dollars for a million of the model's tokens, if not its list price."),
]

UserModel = Annotated[str | None, typer.Option(help="The model that plays the customer, in place of the scripted one.")]
UserBaseUrl = Annotated[str | None, typer.Option(help="That model's endpoint, if not the agent's.")]
UserApi = Annotated[str | None, typer.Option(metavar="openai|anthropic", help="What that endpoint speaks.")]
JudgeModel = Annotated[str | None, typer.Option(help="The model that judges an imported task's assertions.")]
JudgeBaseUrl = Annotated[str | None, typer.Option(help="The judge's endpoint, if not the agent's.")]
JudgeApi = Annotated[str | None, typer.Option(metavar="openai|anthropic", help="What the judge's endpoint speaks.")]
Converse = Annotated[
    str | None,
    typer.Option(
        metavar="tool|turns",
        help="How the agent talks to a customer: by calling message_requester, or in ordinary turns.",
        show_default="turns, for an agent that takes them",
    ),
]

Timeout = Annotated[
    float | None,
    typer.Option(help="Seconds for each episode.", show_default="900, or 30 for each operation of a longer term"),
]
TermTimeout = Annotated[float | None, typer.Option(help="Seconds for each episode with a term, in place of --timeout.")]
MaxPrompts = Annotated[
    int | None,
    typer.Option(help="Prompts to go on, for an agent that stops before a term ends.", show_default="2 a window"),
]

Concurrency = Annotated[int, typer.Option(help="Episodes at a time.")]
Retries = Annotated[int, typer.Option(help="Further tries at an episode that ends in error.")]
Executor = Annotated[str, typer.Option(metavar="local|ray", help="ray spreads the episodes over a Ray cluster.")]
MaxRunCost = Annotated[float | None, typer.Option(help="Dollars, after which a run starts no further episode.")]
