"""Scripts for conversations: the reference's, for one of our own tasks, and a short one for an imported task."""

from functools import cache

import workfloor

MESSAGE = "message_requester"
CUSTOMER = "You are playing a customer"
LAST_WORD = {"text": "Goodbye."}

IMPORTED = "tau2/retail/0"
"""Of `tau2_data.write_tiny`."""
OPENING = "Hello, I'd like to call off an order."
FIND = {"tool": "find_user_id_by_name_zip", "arguments": {"first_name": "Ines", "last_name": "Okafor", "zip": "40001"}}
CANCEL = {"tool": "cancel_pending_order", "arguments": {"order_id": "#W1", "reason": "no longer needed"}}


def say(message, *topics):
    return {"tool": MESSAGE, "arguments": {"message": message, **({"topics": list(topics)} if topics else {})}}


def texts(*lines):
    return [{"text": line} for line in lines]


IMPORTED_AGENT = [say("Who is calling?"), FIND, say("Cancel #W1?"), CANCEL, say("It is cancelled.")]
IMPORTED_CUSTOMER = texts(OPENING, "Ines Okafor, 40001.", "Yes, and that's all. ###YES### ###STOP###")


def spoken(steps, way):
    """The steps for an agent that talks this way."""
    return [_as_text(step) if way == "turns" and step.get("tool") == MESSAGE else step for step in steps]


def reference(task_id):
    return [{"tool": call.tool, "arguments": call.arguments} for call in workfloor.solve(task_id)]


@cache
def own_task():
    """The first whose reference asks who is calling, gets one yes, makes one change and asks about anything else."""

    def is_plain(task):
        *_, confirm, change, last = steps = [{}, {}, *reference(task.id)]
        topics = [topic for step in steps for topic in topics_of(step)]
        ending = topics_of(confirm), change.get("tool") == MESSAGE, topics_of(last)
        once = all(topics.count(each) == 1 for each in ("identity", "confirm", "anything_else"))
        return once and ending == (["confirm"], False, ["anything_else"])

    return next(task.id for task in workfloor.tasks("retail/cancel_order/*") if task.feasible and is_plain(task))


def topics_of(step):
    return step.get("arguments", {}).get("topics", [])


def scripted_replies(task_id):
    """What the scripted caller says to each of the reference's messages."""
    with workfloor.start(task_id) as episode:
        results = [(call.tool, episode.call(call.tool, call.arguments)) for call in workfloor.solve(task_id)]
    return [result.data for tool, result in results if tool == MESSAGE]


def as_a_model(replies):
    return texts(
        *(each["reply"] + " ###YES###" * ("agreed" in each) + " ###STOP###" * ("ended" in each) for each in replies)
    )


def made(calls):
    """A stored call log, as steps."""
    return [{"tool": call["tool"], "arguments": call["arguments"]} for call in calls]


def _as_text(step):
    topics = topics_of(step)
    return {"text": step["arguments"]["message"] + (f"\nTopics: {', '.join(topics)}" if topics else "")}
