"""Anthropic's Messages API.

Besides the usual steps, `"usage"` replaces the usual tokens, and `"raw"` is a `wire.Reply` that is sent as it is.
"""

import json

from scripted.wire import INPUT_TOKENS, OUTPUT_TOKENS, as_json, as_stream, calls_of


def serves(path):
    return path.partition("?")[0].endswith("/v1/messages")


def turn(body):
    return sum(message["role"] == "assistant" for message in body["messages"])


def tools(body):
    return [tool["name"] for tool in body.get("tools", [])]


def error(step):
    return {"type": "error", "error": {"type": step.get("code", "invalid_request_error"), "message": step["message"]}}


def reply(step, request):
    if "raw" in step:
        return step["raw"]
    blocks = list(_blocks(step, request))
    stop = step.get("stop", "tool_use" if "tool" in step or "calls" in step else "end_turn")
    message = {"id": f"msg_{request.at}", "type": "message", "role": "assistant", "model": request.body["model"]}
    usage = step.get("usage", {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS})
    if not request.body.get("stream"):
        return as_json({**message, "content": [_whole(*each) for each in blocks], "stop_reason": stop, "usage": usage})
    usage, written = usage | {"output_tokens": 0}, {"output_tokens": usage.get("output_tokens", 0)}
    events = [{"type": "message_start", "message": {**message, "content": [], "usage": usage}}]
    for index, (block, deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    events.append({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": written})
    return as_stream([*events, {"type": "message_stop"}], named=True)


def _blocks(step, request):
    if "thinking" in step:
        deltas = [
            {"type": "thinking_delta", "thinking": step["thinking"]},
            {"type": "signature_delta", "signature": "signed"},
        ]
        yield {"type": "thinking", "thinking": "", "signature": ""}, deltas
    if step.get("text"):
        yield {"type": "text", "text": ""}, [{"type": "text_delta", "text": step["text"]}]
    for key, name, arguments in calls_of(step, request):
        block = {"type": "tool_use", "id": key, "name": name, "input": {}}
        yield block, [{"type": "input_json_delta", "partial_json": arguments}]


def _whole(block, deltas):
    if block["type"] == "tool_use":
        return {**block, "input": json.loads(deltas[0]["partial_json"])}
    return {**block, **{name: value for delta in deltas for name, value in delta.items() if name != "type"}}
