"""Each step is two requests: one that thinks and can call nothing, then one that acts on the thought."""

from workfloor.harness.designs.briefs import account, catalogue, report
from workfloor.harness.designs.loop import Team, Thread
from workfloor.harness.models.model import NO_TOOLS

THINKER = """\
You do the thinking for an actor, who makes the calls. You can call nothing yourself. Each time that you are asked, \
work out what is known, what the request and the handbook still require, and what the actor should do next, or say \
that the work is done. Be brief. The actor's tools are:

{tools}"""
ACTOR = """\
Before each of your steps you are given a thought about what to do next. Act on it with the tools. When nothing is \
left to do, reply to the user with no call."""

REQUEST = "The user says:\n{message}"
LAST_REPLY = "The actor told the user:\n{answer}\n\n"
PROGRESS = "The actor made these calls:\n{calls}\n\nWhat next?"
THOUGHT = "Thought:\n{thought}"
NO_THOUGHT = "(none: go on as you see fit)"


class ThinkAct:
    def __init__(self, team: Team) -> None:
        self.thinker = Thread(team, team.planner, NO_TOOLS, "thinker", THINKER.format(tools=catalogue(team.tools)))
        self.actor = Thread(team, team.model, team.tools, "actor", ACTOR)
        self.earlier = ""

    async def answer(self, message: str) -> str:
        request = REQUEST.format(message=message)
        self.actor.brief = self.actor.brief or [request]
        self.actor.tell(f"{request}\n\n{await self._think(self.earlier + request)}")
        while (reply := await self.actor.step()).calls:
            if not self.actor.team.over:
                self.actor.tell(await self._think(PROGRESS.format(calls=account(reply.calls))))
        self.earlier = LAST_REPLY.format(answer=report(reply.text))
        return reply.text

    async def _think(self, news: str) -> str:
        return THOUGHT.format(thought=await self.thinker.consult(news) or NO_THOUGHT)
