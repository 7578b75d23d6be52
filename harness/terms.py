"""What an episode with a term is allowed, where the user does not say, and what its agent is told along the way."""

from dataclasses import replace

from workfloor.harness.conversation import UNBUDGETED_REPLIES, Limits
from workfloor.harness.settings import Settings
from workfloor.scenarios.catalogue import TaskInfo, tasks
from workfloor.servers.registry import SERVERS, load_server
from workfloor.servers.simulation import Term

SECONDS_AN_OPERATION = 30
REPLIES_AN_OPERATION = 2
"""One for the operation, and one for a call that is free."""
PROMPTS_A_WINDOW = 2
IDLE_PROMPTS = 3
"""After this many in a row that spend no operation, the agent is taken to have given up."""
LAST_CALLS = 10
"""An agent that makes more than this after the end is stopped."""

_STANDING = (
    "{term.now}, in window {term.window} of {term.windows}, "
    "with {term.operations_left} of this window's {term.operations} operations left."
)
_GO_ON = "Time passes only as you use the tools. Go on until a result says that the term has ended."
_TAKEN_UP = "You began this work in an earlier conversation, which is lost. All that you did there stands."


def has_term(task: TaskInfo) -> bool:
    """Whether `episode.term` will be set, found without building the task's world."""
    return task.domain in SERVERS and load_server(task.domain).simulation is not None


def with_timeout(settings: Settings, seconds: float) -> Settings:
    """The settings with a timeout that the user gave, which holds for a term even if it equals the default."""
    if seconds == Settings.timeout and settings.term_timeout is None and any(map(has_term, tasks(settings.pattern))):
        return replace(settings, timeout=seconds, term_timeout=seconds)
    return replace(settings, timeout=seconds)


def most_prompts(settings: Settings, term: Term) -> int:
    return PROMPTS_A_WINDOW * term.windows if settings.max_prompts is None else settings.max_prompts


def term_limits(settings: Settings, term: Term, roles: int = 1) -> Limits:
    """For the whole of an episode."""
    operations = term.windows * term.operations
    if settings.max_calls is not None:
        operations = min(operations, settings.max_calls)
    replies = REPLIES_AN_OPERATION * operations + most_prompts(settings, term) + UNBUDGETED_REPLIES
    seconds = settings.timeout
    if seconds == Settings.timeout:
        seconds = max(seconds, SECONDS_AN_OPERATION * operations)
    return Limits(settings.term_timeout or seconds, replies * roles, settings.max_cost, settings.tariff)


def prompt_to_go_on(term: Term) -> str:
    return f"The term is not over. It is {_STANDING.format(term=term)} {_GO_ON}"


def reopening(request: str, term: Term) -> str:
    """The first message of a conversation that takes an episode up part of the way through.

    It outlasts every compaction, so it holds no notes, and nothing else that would later be untrue.
    """
    return f"{request}\n\n{_TAKEN_UP} This one began at {_STANDING.format(term=term)} {_GO_ON}"
