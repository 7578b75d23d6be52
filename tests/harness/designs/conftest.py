import json
import re
from contextlib import ExitStack
from dataclasses import dataclass

import pytest

import workfloor
from scripted.calls import CUSTOMER
from scripted.server import serving
from tau2_data import imported, write_tiny
from workfloor.harness import runner
from workfloor.harness.agents import open_agent
from workfloor.harness.models import retries
from workfloor.harness.play import play
from workfloor.harness.settings import Settings
from workfloor.harness.store import read_logs, read_run

TASK = "itsm/impact_question/1"
ROLES = {
    "customer": CUSTOMER,
    "judge": "You are the judge",
    "thinker": "You do the thinking",
    "actor": "Before each of your steps",
    "planner": "You are the planner",
    "executor": "You are the executor",
    "decomposer": "You split work",
    "worker": "You are one of several workers",
    "principal": "You are the principal",
    "assistant": "You are an assistant",
    "agent": "",
}


@pytest.fixture(autouse=True)
def no_keys_and_short_waits(monkeypatch):
    for maker in ("OPENAI", "ANTHROPIC"):
        for variable in ("API_KEY", "AUTH_TOKEN", "BASE_URL", "CUSTOM_HEADERS"):
            monkeypatch.delenv(f"{maker}_{variable}", raising=False)
    monkeypatch.setattr(retries, "FIRST_WAIT_SECONDS", 0.001)


@pytest.fixture(params=["openai", "anthropic"])
def api(request):
    return request.param


@pytest.fixture
def solution():
    """The steps that pass the task: four look-ups and an answer."""
    return [{"tool": call.tool, "arguments": call.arguments} for call in workfloor.solve(TASK)]


@pytest.fixture
def model():
    with ExitStack() as stack:
        yield ScriptedModel(stack)


@pytest.fixture(scope="session")
def tiny_home(tmp_path_factory):
    with imported(write_tiny(tmp_path_factory.mktemp("data")), tmp_path_factory.mktemp("home")) as home:
        pass
    return home


@pytest.fixture
def tiny(tiny_home, monkeypatch):
    """A few made-up tasks in τ²-bench's shape, imported."""
    monkeypatch.setenv("WORKFLOOR_HOME", str(tiny_home))


@pytest.fixture
def run(model, tmp_path):
    """Runs an agent on the scripted model into `tmp_path / "run"`, and gives the stored records."""

    async def play_all(pattern, agent="react", pace=None, **more):
        usual = {"base_url": model.url} | ({} if agent == "reference" else {"model": "small"})
        settings = Settings(pattern, agent, **usual | more)
        await runner.run(settings, tmp_path / "run", pace=pace or runner.Pace(retries=0))
        return [record async for record in read_logs(await read_run(tmp_path / "run"))]

    return play_all


@dataclass
class ScriptedModel:
    """Plays a list of steps for each role, of which the last repeats. It refuses what the real APIs would.

    A step may be a function of the request.
    """

    stack: ExitStack
    task = TASK

    def script(self, **steps):
        self.steps = {role: list(each) for role, each in steps.items()}
        self.server = self.stack.enter_context(serving(self.respond))
        self.url, self.requests = self.server.url, self.server.requests
        return self

    def respond(self, request):
        if complaint := next(CHECKS[request.api](request.body), None):
            return {"status": 400, "message": complaint}
        steps = self.steps[role_of(request)]
        step = steps.pop(0) if len(steps) > 1 else steps[0]
        step = step(request) if callable(step) else step
        if "drop" in step:
            raise ConnectionError
        return step

    def asked(self, role):
        return [request for request in self.requests if role_of(request) == role]

    @property
    def roles(self):
        return [role_of(request) for request in self.requests]

    def settings(self, api="openai", agent="react", **more):
        return Settings(TASK, agent, **{"model": "small", "base_url": self.url, "api": api, "tools": "needed"} | more)

    async def play(self, api="openai", agent="react", **more):
        settings = self.settings(api, agent, **more)
        async with open_agent(settings) as opened:
            return await play(opened, settings, workfloor.tasks(TASK)[0], 1)


def role_of(request):
    system = json.dumps(request.body.get("system") or request.body.get("instructions") or request.body["messages"][0])
    return next(role for role, words in ROLES.items() if words in system)


def chat_faults(body):
    if body.get("tools") == []:
        yield "tools is empty"
    due = []
    for message in body["messages"]:
        if message["role"] == "tool":
            if not due or due.pop(0) != message["tool_call_id"]:
                yield "a result answers no call"
            continue
        calls = message.get("tool_calls", [])
        if due or not (calls or message["content"].strip()):
            yield "a call has no result, or a message is empty"
        due = [call["id"] for call in calls]
        for function in (call["function"] for call in calls):
            if not (re.fullmatch(r"[\w-]+", function["name"]) and is_object(function["arguments"])):
                yield "a call is malformed"
    if due or body["messages"][-1]["role"] == "assistant":
        yield "the last message is the model's"


def messages_faults(body):
    if json.dumps(body).count('"cache_control"') > 4:
        yield "too many cache breakpoints"
    due = []
    for place, message in enumerate(body["messages"]):
        blocks = message["content"]
        if message["role"] != ("user", "assistant")[place % 2]:
            yield "roles must alternate"
        if not blocks or any(block["type"] == "text" and not block["text"].strip() for block in blocks):
            yield "content is empty"
        if [block.get("tool_use_id") for block in blocks[: len(due)]] != due:
            yield "a call has no result"
        calls = [block for block in blocks if block["type"] == "tool_use"]
        due = [call["id"] for call in calls]
        if calls and not body.get("tools"):
            yield "calls need tools"
        if not all(re.fullmatch(r"[\w-]+", call["name"]) and isinstance(call["input"], dict) for call in calls):
            yield "a call is malformed"
    if body["messages"][-1]["role"] == "assistant":
        yield "the last message is the model's"


def responses_faults(body):
    calls = [item for item in body["input"] if item.get("type") == "function_call"]
    results = [item["call_id"] for item in body["input"] if item.get("type") == "function_call_output"]
    if results != [call["call_id"] for call in calls] or not all(is_object(call["arguments"]) for call in calls):
        yield "a call is malformed or has no result"


def is_object(text):
    try:
        return isinstance(json.loads(text), dict)
    except ValueError:
        return False


CHECKS = {"chat": chat_faults, "messages": messages_faults, "responses": responses_faults}
