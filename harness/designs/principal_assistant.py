"""A principal hands out bounded assignments, and accepts each result or sends it back."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from workfloor.harness.attempts import ToolUse
from workfloor.harness.designs.briefs import account, catalogue, report
from workfloor.harness.designs.loop import Team, Thread, refuse
from workfloor.harness.designs.notebook import Notebook
from workfloor.harness.models.model import Json, Tools
from workfloor.servers.registry import DESK, load_server

MOST_CALLS = 25
MOST_RETURNS = 2

PRINCIPAL = """\
You are the principal. You talk to the user and use the desk yourself, but only assistants can use the other tools. \
Hand out one bounded assignment at a time with assign. Each goes to a new assistant, who has the handbook and your \
assignment and nothing else, so give every name, id and value that it needs. Check each report against the calls that \
were made, then accept it or send it back. When nothing is left to do, reply to the user with no call. The tools that \
you can hand out are:

{tools}"""
ASSISTANT = """\
You are an assistant, with one assignment from a principal. Do that and no more, with the tools that you are given and \
within your limit of calls. Then reply, with no call, with a report: what you found, with ids, what you changed, and \
what you could not do."""

ASSIGNMENT = "Your assignment, for which you have {calls} calls:\n{task}"
FEEDBACK = "The principal sends your work back, and you have {calls} more calls:\n{feedback}"
RESULT = "The assistant's report:\n{report}\n\nIts calls:\n{calls}\n\nNow accept this or send it back."
OUT_OF_CALLS = "The assignment's calls are spent, so this one was not made. Reply with your report."


def _tool(name: str, description: str, **properties: Json) -> Json:
    schema = {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
    return {"name": name, "description": description, "inputSchema": schema}


OWN_TOOLS = (
    _tool(
        "assign",
        "Give a new assistant an assignment. Returns its report and the calls that it made.",
        task={"type": "string", "description": "What to do, and what to report."},
        tools={"type": "array", "items": {"type": "string"}, "description": "The only tools that it may call."},
        max_calls={"type": "integer", "description": f"How many calls it may make, from 1 to {MOST_CALLS}."},
    ),
    _tool("accept", "Accept the assistant's result, which ends its assignment."),
    _tool(
        "send_back",
        f"Have the same assistant go on, with as many calls again, {MOST_RETURNS} times at most. Nothing is undone.",
        feedback={"type": "string", "description": "What is wrong or missing."},
    ),
)


class _Mistake(Exception):
    """The principal's, which it is told of."""


@dataclass
class _Assignment:
    assistant: Thread
    max_calls: int
    returns: int = 0

    async def carry_out(self, message: str) -> str:
        made: list[ToolUse] = []

        async def within_limit(call: ToolUse) -> ToolUse:
            spent = len(made) >= self.max_calls
            made.append(refuse(call, OUT_OF_CALLS) if spent else await self.assistant.call(call))
            return made[-1]

        self.assistant.brief = [*self.assistant.brief, message]
        self.assistant.tell(message)
        while True:
            warned = len(made) > self.max_calls
            reply = await self.assistant.step(within_limit)
            if warned or not reply.calls:
                return RESULT.format(report=report(reply.text), calls=account(made))


class PrincipalAssistant:
    def __init__(self, team: Team) -> None:
        tools = Tools([*OWN_TOOLS, *(tool for tool in team.tools.listed if tool["name"] in load_server(DESK).tools)])
        self.team = team
        self.principal = Thread(team, team.planner, tools, "principal", PRINCIPAL.format(tools=catalogue(team.tools)))
        self.assistants = 0
        self.under_review: _Assignment | None = None
        self.unread = False
        """Whether a result has come in since the principal's last reply."""

    async def answer(self, message: str) -> str:
        self.principal.tell(message)
        while (reply := await self.principal.step(self._handle)).calls:
            self.unread = False
        return reply.text

    async def _handle(self, call: ToolUse) -> ToolUse:
        action = {"assign": self._assign, "accept": self._accept, "send_back": self._send_back}.get(call.name)
        if action is None:
            return await self.principal.call(call)
        if isinstance(call.arguments, str):
            return refuse(call, "The arguments must be a JSON object.")
        try:
            return replace(call, result=await action(call.arguments))
        except _Mistake as mistake:
            return refuse(call, str(mistake))

    async def _assign(self, arguments: Mapping[str, Any]) -> str:
        if self.under_review:
            raise _Mistake("Accept the last result, or send it back, before you give another assignment.")
        task, tools, max_calls = _words(arguments, "task"), self._subset(arguments.get("tools")), _limit(arguments)
        self.assistants += 1
        role = f"assistant {self.assistants}"
        assistant = Thread(self.team, self.team.model, tools, role, ASSISTANT, own_notebook=Notebook())
        self.under_review, self.unread = _Assignment(assistant, max_calls), True
        return await self.under_review.carry_out(ASSIGNMENT.format(calls=max_calls, task=task))

    async def _accept(self, arguments: Mapping[str, Any]) -> str:
        self._reviewed()
        self.under_review = None
        return "Accepted."

    async def _send_back(self, arguments: Mapping[str, Any]) -> str:
        assignment, feedback = self._reviewed(), _words(arguments, "feedback")
        if assignment.returns == MOST_RETURNS:
            raise _Mistake("This cannot be sent back again. Accept it, and give a new assignment for what is left.")
        assignment.returns += 1
        self.unread = True
        return await assignment.carry_out(FEEDBACK.format(calls=assignment.max_calls, feedback=feedback))

    def _reviewed(self) -> _Assignment:
        if self.under_review is None:
            raise _Mistake("No result is waiting for review.")
        if self.unread:
            raise _Mistake("Read the result first, and review it in your next reply.")
        return self.under_review

    def _subset(self, names: object) -> Tools:
        if not (isinstance(names, list) and names):
            raise _Mistake("tools must be a list of one or more tools' names.")
        if strange := [name for name in map(str, names) if name not in self.team.tools.names]:
            raise _Mistake(f"These are not tools that you can hand out: {', '.join(strange)}.")
        return Tools(tool for tool in self.team.tools.listed if tool["name"] in names)


def _words(arguments: Mapping[str, Any], name: str) -> str:
    value = arguments.get(name)
    if not (isinstance(value, str) and value.strip()):
        raise _Mistake(f"{name} must be given, as text.")
    return value


def _limit(arguments: Mapping[str, Any]) -> int:
    value = arguments.get("max_calls")
    if type(value) is not int or value < 1:
        raise _Mistake(f"max_calls must be a whole number from 1 to {MOST_CALLS}.")
    return min(value, MOST_CALLS)
