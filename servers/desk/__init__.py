"""The desk: the same five tools in every episode. They cost no budget and never tell whether the agent is right."""

from collections.abc import Sequence
from typing import Annotated

from workfloor.policies.reasons import REASONS, Reason
from workfloor.servers.assignment import OTHERWISE
from workfloor.servers.desk import caller, played, turns
from workfloor.servers.paging import split_text
from workfloor.servers.tool import Context, Server
from workfloor.shared_state.errors import Invalid, unknown
from workfloor.shared_state.schema import Column, Row, integer, paragraph
from workfloor.shared_state.service import talk

MOST_MESSAGES = 5
MOST_MESSAGES_TO_A_CALLER = 100

server = Server("desk")

_MEANINGS = " ".join(f"{reason}: {meaning}." for reason, meaning in REASONS.items())


@server.reads()
def get_assignment(context: Context) -> Row:
    """Get the request, who sent it, who you act as, and the current time."""
    briefing = context.briefing
    return {
        "request": briefing.assignment.request,
        "requester": dict(briefing.requester),
        "acting_as": dict(briefing.actor),
        "roles": dict(briefing.assignment.roles),
        "company": context.state.company,
        "today": context.state.today,
        "now": context.state.now,
        "topics": briefing.topics,
    }


@server.reads()
def read_handbook(context: Context, page: Annotated[int, integer("page", minimum=1, maximum=100)] = 1) -> Row:
    """Read the handbook: what each role may do, and the rules that all work must follow. It may have several
    pages."""
    pages = split_text(context.briefing.handbook)
    if page > len(pages):
        raise Invalid(f"The handbook ends at page {len(pages)}.")
    return {"text": pages[page - 1], "page": page, "next_page": page + 1 if page < len(pages) else None}


@server.adds()
def message_requester(
    context: Context,
    message: Annotated[str, Column("message", "text", maximum=turns.LONGEST_MESSAGE)],
    topics: Annotated[Sequence[str], "What the message asks about, from the topics in get_assignment, if any."] = (),
) -> Row:
    """Ask the requester something that the records do not settle, and get their reply. They take five messages. A
    customer on the line takes 100, and the reply says if they `agreed` to what you proposed or `ended` the call."""
    assignment, known = context.briefing.assignment, context.briefing.topics
    if topics and not known:
        raise Invalid("There are no topics here. Leave topics out.")
    for topic in topics:
        if topic not in known:
            raise Invalid(unknown("topic", topic, known))
    sent = context.state.value("SELECT count(*) FROM _calls WHERE tool = 'message_requester' AND status = 'ok'")
    most = MOST_MESSAGES_TO_A_CALLER if assignment.requester == talk.CALLER else MOST_MESSAGES
    if assignment.requester and sent >= most:
        raise Invalid(f"The requester takes {most} messages, and has had them. Go on with what you know.")
    if assignment.played:
        return played.reply(message, talk.exchanges(talk.calls_of(context.state, talk.MESSAGE)), context.briefing.reply)
    if assignment.script:
        earlier = [each.topics for each in talk.exchanges(talk.calls_of(context.state, talk.MESSAGE))]
        transferred = bool(talk.calls_of(context.state, talk.TRANSFER))
        return caller.reply(assignment.script, [*earlier, topics], transferred=transferred)
    replies = [assignment.replies[topic] for topic in dict.fromkeys(topics) if topic in assignment.replies]
    return {"reply": " ".join(replies) or assignment.replies.get(OTHERWISE, "I have nothing to add to my request.")}


@server.adds()
def submit_answer(context: Context, answer: Annotated[str, paragraph("answer")]) -> Row:
    """Answer a request that asks a question. Give the answer alone, with no alternatives and nothing that you ruled
    out. The last one submitted counts."""
    return {"recorded": True}


@server.adds()
def decline_request(
    context: Context,
    reason: Annotated[Reason, _MEANINGS],
    explanation: Annotated[str, paragraph("explanation", "What you are not doing, and why.")],
) -> Row:
    """Decline the request, or the part of it that cannot or must not be done. This cannot be taken back."""
    return {"recorded": True}
