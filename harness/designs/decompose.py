"""A decomposer splits the work. Each subtask goes in turn to a new worker, who has the reports of those before.

On a task with a horizon, that is one round of many, and a worker has only the latest reports.
"""

import re

from workfloor.harness.designs.briefs import catalogue, paragraphs, report, shortened
from workfloor.harness.designs.loop import Team, Thread
from workfloor.harness.models.model import NO_TOOLS

MOST_SUBTASKS = 8
LONGEST_REPORT = 2000

DECOMPOSER = """\
You split work into subtasks, and can call nothing yourself. Each subtask goes in turn to a separate worker, who sees \
the user's message and the reports of the workers before, and nothing else. Reply with a numbered list of at most \
{most} subtasks, as few as will do, that together cover the message and all that the handbook then requires. Do not \
guess ids. The workers' tools are:

{tools}"""
WORKER = """\
You are one of several workers, who take their subtasks in turn. Do yours with the tools, and leave the others alone. \
Then reply, with no call, with a report: what you found, with ids, what you changed, and what you could not do. Later \
workers see only the report. The last worker's report goes to the user."""

REQUEST = "The user says:\n{message}"
NOT_A_LIST = "That holds no numbered list. Reply with the subtasks alone, on lines that start `1.`, `2.` and so on."
WHOLE = "Do all that the user's last message asks."
SUBTASK = "The subtasks are:\n{subtasks}\n\nYours is number {number}: {subtask}"
REPORT = "Report of {role}, whose subtask was: {subtask}\n{report}"
NEXT_ROUND = "Split only the next few windows' work. You will then have the reports, and be asked again."

_NUMBER = re.compile(r"^( *)[#* ]*(?:(?:subtask|step) )?\d+[.):]\**\s+", re.IGNORECASE | re.MULTILINE)


class Decompose:
    def __init__(self, team: Team) -> None:
        instructions = DECOMPOSER.format(most=MOST_SUBTASKS, tools=catalogue(team.tools))
        self.team, self.decomposer = team, Thread(team, team.planner, NO_TOOLS, "decomposer", instructions)
        self.story: list[str] = []
        """The user's messages and the workers' reports."""
        self.told = self.workers = 0

    async def answer(self, message: str) -> str:
        self.story.append(REQUEST.format(message=message))
        self.decomposer.brief = self.story[:1]
        while True:
            before = self.team.standing
            answer = await self._round()
            # A round that spent no operation would only be followed by another like it.
            if not self.team.has_horizon or self.team.over or self.team.standing == before:
                return answer

    async def _round(self) -> str:
        subtasks = await self._split()
        listed = "\n".join(f"{number}. {subtask}" for number, subtask in enumerate(subtasks, 1))
        for number, subtask in enumerate(subtasks, 1):
            self.workers += 1
            worker = Thread(self.team, self.team.model, self.team.tools, f"worker {self.workers}", WORKER)
            job = SUBTASK.format(subtasks=listed, number=number, subtask=subtask)
            worker.brief = [self.story[0], job]
            worker.tell(paragraphs(*self._background(), job))
            answer = await worker.work()
            self.story.append(REPORT.format(role=worker.role, subtask=subtask, report=report(answer)))
            if self.team.over:
                break
        return answer

    def _background(self) -> list[str]:
        if not self.team.has_horizon:
            return self.story
        latest = (shortened(each, LONGEST_REPORT) for each in self.story[1:][-MOST_SUBTASKS:])
        return [self.story[0], *latest, self.team.standing]

    async def _split(self) -> list[str]:
        news, self.told = paragraphs(*self.story[self.told :]), len(self.story)
        if self.team.has_horizon:
            news = paragraphs(news, self.team.standing, NEXT_ROUND)
        subtasks = read_subtasks(await self.decomposer.consult(news))
        return subtasks or read_subtasks(await self.decomposer.consult(NOT_A_LIST)) or [WHOLE]


def read_subtasks(text: str) -> list[str]:
    """The items of a numbered list, each with what is indented under it. The last takes any that are over the limit."""
    numbers = list(_NUMBER.finditer(text))
    if not numbers:
        return []
    outer = [number for number in numbers if len(number[1]) <= len(numbers[0][1])][:MOST_SUBTASKS]
    ends = [*(number.start() for number in outer[1:]), len(text)]
    return [item for number, end in zip(outer, ends, strict=True) if (item := text[number.end() : end].strip())]
