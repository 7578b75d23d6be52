"""A model as the customer of one episode."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager
from dataclasses import replace

from workfloor.harness import customer_briefs, endings
from workfloor.harness.attempts import Attempt
from workfloor.harness.models.model import Message, Model, Reply, Said
from workfloor.harness.settings import Settings
from workfloor.harness.side_models import Consultant, Fault
from workfloor.servers.assignment import Assignment
from workfloor.servers.desk.played import Unanswered
from workfloor.servers.dispatcher import Dispatcher, Result, logger
from workfloor.shared_state.calls import LoggedCall
from workfloor.shared_state.schema import Row
from workfloor.shared_state.service.talk import MESSAGE

EMPTY_TRIES = 2


class Customer:
    """The model sees only the words that pass, with its own as the assistant's."""

    def __init__(self, model: Model, settings: Settings, assignment: Assignment) -> None:
        self.consultant = Consultant("The customer's model", model, settings.user_model, settings)
        self.fault: Fault | None = None
        self._assignment, self._timeout = assignment, settings.timeout
        self._system = customer_briefs.system_prompt(assignment)
        self._messages: list[Message] = []
        self._one_at_a_time = asyncio.Lock()
        self._replying: asyncio.Task[Row | None] | None = None
        self._cut_off = False

    async def opening(self) -> str | None:
        """Its first words, where it chooses them. None where the request stands, or after a `fault`."""
        if not self._assignment.scenario:
            self._messages = [Said(customer_briefs.GREETING), Reply(self._assignment.request)]
            return None
        try:
            return str((await self._hear(customer_briefs.GREETING))["reply"])
        except Fault as fault:
            self.fault = fault
            return None

    @asynccontextmanager
    async def on_the_line(self, dispatcher: Dispatcher) -> AsyncIterator[None]:
        """Answer the episode's messages on this event loop, from whichever thread they come. It is then sealed."""
        loop = asyncio.get_running_loop()
        calls: list[LoggedCall] = []

        def line(arguments: object) -> "Future[Result]":
            return asyncio.run_coroutine_threadsafe(self._exchange(dispatcher, arguments), loop)

        def count(call: LoggedCall) -> None:
            if self._assignment.scenario and endings.counts(call):
                calls.append(call)
                if endings.cut_off(calls):
                    self._cut_off = True
                    dispatcher.seal()

        dispatcher.line = line
        try:
            with dispatcher.watched(count):
                yield
        finally:
            dispatcher.seal()
            dispatcher.line = None
            if self._replying:
                self._replying.cancel()
                await asyncio.wait([self._replying])

    def settle(self, attempt: Attempt) -> Attempt:
        """The agent's account, with any ending that came from this side."""
        if self._cut_off:
            return replace(attempt, stop="turns", error=None)
        if self.fault:
            return replace(attempt, stop="error", error=str(self.fault), retry_after=self.fault.retry_after)
        if attempt.stop == "time" and self.consultant.seconds > self._timeout / 2:
            why = f"Time ran out, and the customer's model had taken {self.consultant.seconds:.0f} seconds of it."
            return replace(attempt, stop="error", error=why)
        return attempt

    async def _exchange(self, dispatcher: Dispatcher, arguments: object) -> Result:
        async with self._one_at_a_time:
            try:
                return dispatcher.deliver(MESSAGE, arguments)
            except Unanswered as unanswered:
                self._replying = asyncio.create_task(self._reply_to(unanswered.message))
            await asyncio.wait([self._replying])
            reply = None if self._replying.cancelled() else self._replying.result()
            if reply is None:
                # Whoever sent the message is then told that the episode has ended.
                dispatcher.seal()
            return dispatcher.deliver(MESSAGE, arguments, reply)

    async def _reply_to(self, message: str) -> Row | None:
        try:
            return await self._hear(message)
        except Fault as fault:
            self.fault = fault
        except Exception as error:
            logger.exception("A bug in Workfloor stopped the customer")
            self.fault = Fault(f"Workfloor failed: {error!r}")
        return None

    async def _hear(self, message: str) -> Row:
        messages = [*self._messages, Said(message)]
        for _ in range(EMPTY_TRIES):
            reply = await self.consultant.ask(self._system, messages)
            if result := customer_briefs.heard(reply.text):
                self._messages = [*messages, Reply(reply.text)]
                return result
        raise Fault(f"{self.consultant.title} gave {EMPTY_TRIES} empty replies.")
