"""A user's own Python function as the agent."""

import asyncio
import importlib
import importlib.util
import inspect
import sys
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, chdir, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from workfloor.harness.attempts import Attempt, Step, Stop, Usage, reported_usage
from workfloor.harness.background import in_thread, loop_in_thread
from workfloor.harness.conversation import Limits, logged_steps
from workfloor.harness.models.faults import tells_of_overflow
from workfloor.harness.redaction import redact
from workfloor.harness.served import Served
from workfloor.harness.settings import Settings
from workfloor.harness.terminal import output_to_standard_error
from workfloor.scenarios.episode import Episode
from workfloor.servers.dispatcher import Result
from workfloor.shared_state.calls import LoggedCall
from workfloor.shared_state.errors import InputError, unknown

if TYPE_CHECKING:
    from workfloor.harness.host import Host

_NEVER_BEGAN = "The function never began: in another episode it blocked the event loop. Make it a plain `def`."


class _Over(BaseException):
    """Unwinds a function whose time or money is spent. It is no `Exception`, so that a retry loop does not catch it."""


class Job(Served):
    """What an agent function is handed: one episode, and the run's settings for a model."""

    def __init__(self, episode: Episode, url: str, token: str, settings: Settings) -> None:
        super().__init__(episode, url, token)
        self.model, self.base_url, self.thinking = settings.model, settings.base_url, settings.thinking
        self.messages: list[dict[str, str]] = []
        """The user's turns and the function's earlier answers, as `role` and `content`. The last is to be answered."""
        self._limits = Limits(0, 0)
        self._usage: list[Usage] = []
        self._stop: Stop | None = None
        self._queued = False
        """Whether it is a coroutine that its loop has not come to yet."""

    def call(self, tool: str, arguments: object = None) -> Result:
        if self._stop:
            raise _Over
        return super().call(tool, arguments)

    async def acall(self, tool: str, arguments: object = None) -> Result:
        if self._stop:
            raise _Over
        return await super().acall(tool, arguments)

    def add_usage(
        self, input_tokens: int, output_tokens: int, *, cache_read_tokens: int = 0, model: str | None = None
    ) -> None:
        """Report one request to a model, by default `model`, so that the run has its tokens and cost."""
        self._usage.append(reported_usage(model or self.model, input_tokens, output_tokens, cache_read_tokens))
        if not self._stop and self._limits.reached(0, self._usage) == "cost":
            self._stop = "cost"
        if self._stop:
            raise _Over


_Function = Callable[[Job], object]


@asynccontextmanager
async def open_speaker(settings: Settings) -> AsyncIterator["_Speaker"]:
    """Raises InputError if the function cannot be found, or its module cannot be imported."""
    from workfloor.harness.host import Host

    # The function may change the working folder, from which the command's paths go.
    with output_to_standard_error(), chdir(Path.cwd()):
        function, host = load_function(settings.agent), Host()
        async with host.serving() as url:
            # A loop apart from the server's, which an async function that blocks would otherwise stop.
            with loop_in_thread() as loop:
                yield _Speaker(function, settings, host, url, loop)


@dataclass(frozen=True)
class _Speaker:
    function: _Function
    settings: Settings
    host: "Host"
    url: str
    loop: asyncio.AbstractEventLoop

    @asynccontextmanager
    async def open(self, episode: Episode) -> AsyncIterator["_Conversation"]:
        job = Job(episode, self.url, self.host.add(episode), self.settings)
        try:
            yield _Conversation(self, episode, job)
        finally:
            job._stop = job._stop or "finished"
            self.host.remove(job.token)

    async def answer(self, job: Job) -> object:
        answer = await asyncio.wrap_future(in_thread(partial(self.function, job)))
        if inspect.isawaitable(answer):
            job._queued = True
            answer = await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(_awaited(answer, job), self.loop))
        if isinstance(answer, BaseException):
            raise answer
        return answer


@dataclass(frozen=True)
class _Conversation:
    speaker: _Speaker
    episode: Episode
    job: Job

    @property
    def secrets(self) -> frozenset[str]:
        return frozenset({self.job.token})

    async def turn(self, message: str, limits: Limits) -> Attempt:
        job, loop = self.job, asyncio.get_running_loop()
        calls: list[LoggedCall] = []

        def on_call(call: LoggedCall) -> None:
            calls.append(call)
            if limits.overrun and not job._stop:
                # One that calls over MCP cannot be unwound, so it is left behind, as at its time limit.
                job._stop = "finished"
                loop.call_soon_threadsafe(_run_out, clock)

        job.request = job.request if job.messages else message
        job.messages.append({"role": "user", "content": message})
        job._limits, job._usage = limits, []
        answer = error = None
        try:
            async with asyncio.timeout(limits.seconds) as clock:
                with self.episode.dispatcher.watched(on_call):
                    returned = await self.speaker.answer(job)
            answer = None if returned is None else str(returned)
        except (Exception, SystemExit, _Over, BaseExceptionGroup) as raised:
            if not job._stop:
                job._stop, error = _ending(job, None if clock.expired() else raised)
        steps = logged_steps(calls)
        if answer is not None:
            job.messages.append({"role": "assistant", "content": answer})
            steps.append(Step("agent", answer))
        usage, secrets = tuple(job._usage), self.secrets
        return Attempt(
            job._stop or "finished", answer, error, model=job.model, usage=usage, steps=steps, secrets=secrets
        )


def load_function(name: str) -> _Function:
    """The function that `FILE.py:NAME` or `MODULE:NAME` names. Raises as `open_speaker`."""
    place, _, attribute = name.rpartition(":")
    module = _load_module(place)
    function: _Function | None = getattr(module, attribute, None)
    if not callable(function):
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__]
        raise InputError(f"{place}: {unknown('function', attribute, own)}")
    try:
        inspect.signature(function).bind(None)
    except (TypeError, ValueError):
        raise InputError(f"{name} must take one argument, the job.") from None
    return function


def _load_module(place: str) -> ModuleType:
    is_file = place.endswith(".py")
    if is_file and not Path(place).is_file():
        raise InputError(f"There is no file {place}.")
    # As Python does for a script and for `-m`, so that it can import its neighbours.
    beside = str(Path(place).absolute().parent if is_file else Path.cwd())
    if beside not in sys.path:
        sys.path.insert(0, beside)
    try:
        return _run_file(Path(place).absolute()) if is_file else importlib.import_module(place)
    except (Exception, SystemExit) as error:
        raise InputError(f"Importing {place} failed with {_describe(error)}") from None


def _run_file(path: Path) -> ModuleType:
    # Under a name of its own, since a file called `agents.py` or `test.py` may share its name with a library.
    spec = importlib.util.spec_from_file_location(f"_agent_{path.stem.replace('.', '_')}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


async def _awaited(answer: Awaitable[object], job: Job) -> object:
    job._queued = False
    try:
        return await answer
    except SystemExit as leaving:
        # Raised inside a task, it would end the loop that every episode shares.
        return leaving
    except asyncio.CancelledError as cancelled:
        # Passed on as it is, it would read as the end of the whole run.
        return RuntimeError("it was cancelled").with_traceback(cancelled.__traceback__)


def _run_out(clock: asyncio.Timeout) -> None:
    # The turn may have ended by now.
    with suppress(RuntimeError):
        clock.reschedule(0)


def _ending(job: Job, raised: BaseException | None) -> tuple[Stop, str | None]:
    """The stop and the error of a function that raised, or else ran out of time."""
    if raised is None:
        return ("error", _NEVER_BEGAN) if job._queued else ("time", None)
    said = _describe(raised)
    return ("context", None) if tells_of_overflow(said) else ("error", f"The function raised {said}")


def _describe(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not _is_plumbing(frame.filename)]
    where = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {redact(str(error))[:1000]}{where}"


def _is_plumbing(filename: str) -> bool:
    """Whether a frame is Python's, a library's or ours, and so not where the user would look."""
    return filename.startswith(("<", sys.base_prefix, sys.prefix, str(Path(__file__).parent)))
