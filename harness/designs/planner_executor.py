"""A planner writes a plan for each of the user's messages, and an executor carries it out.

On a task with a horizon, the planner is also shown the work at intervals, and plans again.
"""

from workfloor.harness.attempts import ToolUse
from workfloor.harness.designs.briefs import account, catalogue, paragraphs, report
from workfloor.harness.designs.loop import Team, Thread
from workfloor.harness.models.model import NO_TOOLS

CALLS_A_PLAN = 40
LONGEST_ACCOUNT = 12_000

PLANNER = """\
You are the planner. An executor will carry out your plan, and you can call nothing yourself. Write a short numbered \
plan for the user's message: what to look up, what to check against the handbook, what to change, and the follow-ups \
that the handbook then requires. Where a step depends on what is found, say how. Do not guess ids. The executor's \
tools are:

{tools}"""
EXECUTOR = """\
You are the executor. Each of the user's messages comes with a plan, which was written without looking at the records. \
Carry it out with the tools, and depart from it where the records or the handbook show it to be wrong. When nothing is \
left to do, reply to the user with no call."""

REQUEST = "The user says:\n{message}"
LAST_REPLY = "The executor told the user:\n{answer}\n\n"
PLAN = "Plan:\n{plan}"
NO_PLAN = "(none: go on as you see fit)"
PROGRESS = "Since your last plan, the executor has made these calls:\n{calls}"
PLAN_AGAIN = f"Plan the next {CALLS_A_PLAN} calls or so. You will then be shown them, and asked again."


class PlannerExecutor:
    def __init__(self, team: Team) -> None:
        self.planner = Thread(team, team.planner, NO_TOOLS, "planner", PLANNER.format(tools=catalogue(team.tools)))
        self.executor = Thread(team, team.model, team.tools, "executor", EXECUTOR)
        self.team, self.earlier = team, ""
        self.unreported: list[ToolUse] = []

    async def answer(self, message: str) -> str:
        request = REQUEST.format(message=message)
        self.planner.brief = self.planner.brief or [request]
        await self._plan(self.earlier, request)
        while (reply := await self.executor.step()).calls:
            self.unreported += reply.calls
            if self.team.has_horizon and len(self.unreported) >= CALLS_A_PLAN and not self.team.over:
                await self._plan()
        self.earlier = LAST_REPLY.format(answer=report(reply.text))
        return reply.text

    async def _plan(self, earlier: str = "", request: str = "") -> None:
        news, calls, self.unreported = earlier + request, self.unreported, []
        if self.team.has_horizon:
            progress = PROGRESS.format(calls=account(calls, LONGEST_ACCOUNT)) if calls else ""
            news = paragraphs(progress, news, self.team.standing, PLAN_AGAIN)
        plan = PLAN.format(plan=await self.planner.consult(news) or NO_PLAN)
        self.executor.brief = [*self.planner.brief, plan]
        self.executor.tell(paragraphs(request, plan))
