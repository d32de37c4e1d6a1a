"""A chat server on this machine's loopback address, whose "model" is a function."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread


class Refusal(Exception):
    """Raise it in the function to answer with this HTTP status and message."""


@contextmanager
def serving(reply):
    """Yields the server, with its `url`, the `questions` asked, and the `keys` that came."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            question = request["messages"][-1]["content"]
            with lock:
                server.questions.append(question)
                server.keys.add(self.headers["Authorization"])
            try:
                status, body = 200, _completion(reply(question))
            except Refusal as refusal:
                status, body = refusal.args[0], {"error": {"message": refusal.args[1]}}
            data = json.dumps(body).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    server, lock = Server(("127.0.0.1", 0), Handler), Lock()
    server.url, server.questions, server.keys = (
        f"http://127.0.0.1:{server.server_port}/v1",
        [],
        set(),
    )
    Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


def _completion(text):
    message = {"role": "assistant", "content": text}
    return {
        "id": "scripted",
        "object": "chat.completion",
        "created": 0,
        "model": "scripted",
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 2, "total_tokens": 102},
    }
