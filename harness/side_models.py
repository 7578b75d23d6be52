"""The models of a run that are not the agent's: the customer's and the judge."""

import os
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any

from workfloor.harness.attempts import Usage, by_model
from workfloor.harness.models.endpoints import Endpoint, find_endpoint, open_model
from workfloor.harness.models.model import Message, Model, ModelError, Reply
from workfloor.harness.models.retries import Patience
from workfloor.harness.prices import Tariff
from workfloor.harness.settings import Settings

KEY_VARIABLES = {"user": "WORKFLOOR_USER_API_KEY", "judge": "WORKFLOOR_JUDGE_API_KEY"}
"""Each comes before the API's usual variable, for an endpoint that takes another key than the agent's."""


class Fault(Exception):
    """A side model gave nothing that can be used, so the episode is an `error`."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


@dataclass(frozen=True)
class SideModels:
    user: Model | None = None
    judge: Model | None = None


class Consultant:
    """One side model in one episode. It has as many seconds as the agent, for all its requests together."""

    def __init__(self, title: str, model: Model, name: str | None, settings: Settings) -> None:
        self.title, self._model, self._allowed = title, model, settings.timeout
        self._tariff = Tariff(settings.price if name == settings.model else None)
        self._usage: list[Usage | None] = []
        self._rested = 0.0
        self.seconds = 0.0
        """How long it has been waited for."""

    async def ask(self, system: str, messages: Sequence[Message]) -> Reply:
        """Raises Fault if there is no whole reply."""
        began = time.monotonic()
        patience = Patience(began + self._allowed + self._rested - self.seconds)
        try:
            reply = await patience.ask(lambda: self._model.reply(system, messages))
        except ModelError as error:
            raise Fault(f"{self.title} failed: {error}", error.retry_after) from None
        except TimeoutError:
            raise Fault(f"{self.title} ran out of its {self._allowed:g} seconds.") from None
        finally:
            self.seconds += time.monotonic() - began
            self._rested += patience.waited
        self._usage.append(reply.usage)
        if reply.flaw:
            raise Fault(f"{self.title} gave no whole reply ({reply.flaw}).")
        return reply

    def account(self) -> dict[str, Any]:
        """Its tokens and cost, as `Record.side_usage` holds them."""
        counted = [each for each in self._usage if each]
        cost = self._tariff.cost(counted) if len(counted) == len(self._usage) else None
        return {"usage": [vars(each) for each in by_model(counted)], "cost_usd": cost}


def together(*tries: Mapping[str, Any]) -> dict[str, Any]:
    """The `side_usage` of several tries, as one."""
    summed = {}
    for side in dict.fromkeys(side for each in tries for side in each):
        accounts = [each[side] for each in tries if side in each]
        usage = by_model(Usage(**counts) for account in accounts for counts in account["usage"])
        costs = [account["cost_usd"] for account in accounts if account["cost_usd"] is not None]
        summed[side] = {"usage": [vars(each) for each in usage], "cost_usd": sum(costs) if costs else None}
    return summed


@asynccontextmanager
async def open_side_models(settings: Settings) -> AsyncIterator[SideModels]:
    """Raises InputError if one has no key."""
    wanted = {
        "user": (settings.user_model, settings.user_api, settings.user_base_url),
        "judge": (settings.judge_model, settings.judge_api, settings.judge_base_url),
    }
    async with AsyncExitStack() as stack:
        models = {
            side: await stack.enter_async_context(open_model(name, _endpoint(settings, side, name, api, base_url)))
            for side, (name, api, base_url) in wanted.items()
            if name
        }
        yield SideModels(**models)


def _endpoint(settings: Settings, side: str, name: str, api: str | None, base_url: str | None) -> Endpoint:
    if base_url is None and settings.base_url is not None:
        base_url = settings.base_url
        api = api or settings.api or ("anthropic" if settings.agent == "claude-code" else None)
    own_key = KEY_VARIABLES[side] if os.environ.get(KEY_VARIABLES[side], "").strip() else None
    return find_endpoint(name, api, base_url, key_variable=own_key, url_option=f"--{side}-base-url")
