"""Keeping an agent at work to the end of a term, through early stops, full contexts and crashes."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import replace

from workfloor.harness import terms
from workfloor.harness.attempts import Attempt, Step, Stop, Usage
from workfloor.harness.conversation import Conversation, Conversing, whole_account
from workfloor.harness.history import History, Turn
from workfloor.harness.journal import Journal
from workfloor.scenarios.episode import Episode
from workfloor.servers.simulation import Term
from workfloor.shared_state.calls import LoggedCall

SYNC_SECONDS = 1.0


class LongEpisode:
    """One try at an episode with a term, from where its history leaves off. It is the `Watch` of its own turns."""

    def __init__(self, agent: Conversing, episode: Episode, request: str, history: History) -> None:
        self._agent, self._episode, self._request, self._history = agent, episode, request, history
        self._most_prompts = terms.most_prompts(agent.settings, self._term)
        self._limits = replace(terms.term_limits(agent.settings, self._term, agent.roles), watch=self)
        self._conversation: Conversation | None = None
        self._idle_prompts = self._calls_once_done = 0

    async def play(self) -> Attempt:
        history = self._history
        carried_usd = self._limits.tariff.known_cost(history.usage)
        for turn in history.turns:
            self._charge(turn)
        # Closing a conversation seals the episode, so one that has overflowed stays open to the end.
        async with AsyncExitStack() as stack:
            stack.enter_context(self._episode.dispatcher.watched(self._on_call))
            if history.journal:
                stack.callback(asyncio.create_task(_keep_synced(history.journal)).cancel)
            while (stop := self._ending()) is None:
                if self._conversation and history.turns[-1].account.stop != "context":
                    await self._take_turn(self._conversation, terms.prompt_to_go_on(self._term))
                else:
                    await self._open(await stack.enter_async_context(self._agent.speaker.open(self._episode)))
        return replace(self._account(stop), carried_usd=carried_usd)

    @property
    def overrun(self) -> bool:
        # The first of them is the call that ended the term.
        return self._calls_once_done - 1 > terms.LAST_CALLS

    def note(self, replies: int, usage: Sequence[Usage]) -> None:
        with self._episode.dispatcher.lock:
            self._look_at_conversation()
            self._history.add_spending(replies, usage)

    @property
    def _term(self) -> Term:
        term = self._episode.term
        assert term is not None
        return term

    @property
    def _prompts(self) -> int:
        return sum(turn.prompt for turn in self._history.turns)

    def _ending(self) -> Stop | None:
        """Why there is no further turn, if there is none."""
        if not self._history.turns:
            return None
        last = self._history.turns[-1].account
        if last.stop != "error":
            given_up = self._prompts >= self._most_prompts or self._idle_prompts >= terms.IDLE_PROMPTS
            goes_on = last.stop in ("finished", "context") and not (self._episode.done or given_up)
            return self._limits.spent() if goes_on else last.stop
        if self._episode.done and not last.spoilt:
            # The fault cost the agent no more than its last word.
            return "finished"
        if self._conversation:
            # A fault ends the try in which it struck, and is no reason to end the next.
            return "error"
        spent = self._limits.spent()
        return None if self._agent.finishes_alone and spent != "time" else spent

    async def _open(self, conversation: Conversation) -> None:
        history, self._conversation = self._history, conversation
        if hasattr(conversation, "notes"):
            conversation.notes = history.notes
        opening = terms.reopening(self._request, self._term) if history.turns else self._request
        await self._take_turn(conversation, opening)

    async def _take_turn(self, conversation: Conversation, message: str) -> None:
        history, before, lock = self._history, self._term, self._episode.dispatcher.lock
        prompt = bool(history.turns) and history.turns[-1].account.stop != "error"
        with lock:
            history.begin_turn(message, prompt=prompt)
        account = await conversation.turn(message, self._limits)
        with lock:
            self._look_at_conversation()
            history.end_turn(account)
        self._charge(history.turns[-1])
        self._idle_prompts = self._idle_prompts + prompt if self._term == before else 0

    def _charge(self, turn: Turn) -> None:
        self._limits = self._limits.less(turn.seconds, turn.replies, turn.account.usage)

    def _on_call(self, call: LoggedCall) -> None:
        self._calls_once_done += self._episode.done
        self._look_at_conversation()
        self._history.add_call(call)

    def _look_at_conversation(self) -> None:
        """Only some kinds of conversation have these."""
        history = self._history
        history.secrets |= getattr(self._conversation, "secrets", frozenset())
        if (notes := getattr(self._conversation, "notes", history.notes)) != history.notes:
            history.keep_notes(notes)

    def _account(self, stop: Stop) -> Attempt:
        history = self._history
        accounts = [turn.account for turn in history.turns]
        steps = [step for turn in history.turns for step in (Step("user", turn.message), *turn.account.steps)]
        # A turn that was killed never said which harness and model it had.
        told = next((each for each in reversed(accounts) if each.model or each.harness_version), accounts[-1])
        return replace(
            whole_account(accounts if stop == "error" else [*accounts, Attempt(stop)], steps, self._limits.tariff),
            harness_version=told.harness_version,
            harness_settings=told.harness_settings,
            model=told.model,
            prompts=self._prompts,
            resumed=history.resumed,
            secrets=history.secrets,
        )


async def _keep_synced(journal: Journal) -> None:
    while True:
        await asyncio.sleep(SYNC_SECONDS)
        await asyncio.to_thread(journal.sync)
