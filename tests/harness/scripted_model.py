"""Runs commands beside a scripted model that speaks Anthropic's Messages API on loopback.

This is a program of its own so that the model, the runner and the harness can share a network namespace with nothing
else in it. It reads a job as JSON from standard input, and writes what happened as JSON:

    {"command": [...], "scripts": {"text of a request": [step, ...]}}
    {"status": 0, "stdout": "", "stderr": "", "requests": [{"headers": {}, "body": {}}]}

A step is `{"tool", "arguments"}`, `{"text"}`, `{"status", "message"}` for an API error, or `{"hang"}`, which
waits for the client to hang up and can also `"terminate"` the command. The last step repeats.
`{url}` in the command is the model's address.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS, OUTPUT_TOKENS = 100, 10

_SET_INTERFACE_FLAGS, _UP = 0x8914, 0x1


class Model(BaseHTTPRequestHandler):
    timeout = 60

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = {"headers": {name.lower(): value for name, value in self.headers.items()}, "body": body}
        self.server.requests.append(request)
        conversation = json.dumps(body["messages"], ensure_ascii=False)
        [script] = [steps for text, steps in self.server.scripts.items() if quoted(text) in conversation]
        turn = sum(message["role"] == "assistant" for message in body["messages"])
        step = script[min(turn, len(script) - 1)]
        if "hang" in step:
            if "terminate" in step:
                self.server.command.terminate()
            request["hung_up"] = self.rfile.read(1) == b""
        elif "status" in step:
            error = {"type": "error", "error": {"type": "invalid_request_error", "message": step["message"]}}
            self.reply(step["status"], "application/json", json.dumps(error))
        else:
            stream = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events(step, turn, body))
            self.reply(200, "text/event-stream", stream)

    def reply(self, status, kind, text):
        content = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        """Keep standard error for real faults."""


def quoted(text):
    return json.dumps(text, ensure_ascii=False)[1:-1]


def events(step, turn, body):
    if "tool" in step:
        offered = (tool["name"] for tool in body["tools"] if tool["name"].endswith(f"__{step['tool']}"))
        block = {"type": "tool_use", "id": f"toolu_{turn}", "name": next(offered, step["tool"]), "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(step["arguments"])}, "tool_use"
    else:
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": step["text"]}, "end_turn"
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": 0}
    message = {"id": f"msg_{turn}", "type": "message", "role": "assistant", "model": body["model"], "content": []}
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": OUTPUT_TOKENS}},
        {"type": "message_stop"},
    ]


def bring_up_loopback():
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))


def main():
    job = json.load(sys.stdin)
    bring_up_loopback()
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        # Closing the server then waits for every request to end.
        server.daemon_threads = False
        server.scripts, server.requests = job["scripts"], []
        command = [word.replace("{url}", f"http://127.0.0.1:{server.server_port}") for word in job["command"]]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as process:
            server.command = process
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            try:
                stdout, stderr = process.communicate(timeout=240)
            finally:
                process.terminate()
                server.shutdown()
    seen = {"status": process.returncode, "stdout": stdout, "stderr": stderr, "requests": server.requests}
    json.dump(seen, sys.stdout)


if __name__ == "__main__":
    main()
