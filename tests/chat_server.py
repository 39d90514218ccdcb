"""A stand-in for an OpenAI-compatible chat server."""

import json
import math

from tests.engine_servers import Reply, Server


def error(status, message, headers=None):
    return Reply({"error": {"code": status, "message": message}}, status, headers or {})


def completion(text, tokens=None, **message):
    top = [
        {"token": token, "logprob": math.log(it) if it else -9999.0} for token, it in (tokens or {}).items()
    ]
    logprobs = {"content": [{**top[0], "top_logprobs": top}]} if top else None
    message = {"role": "assistant", "content": text, **message}
    return Reply({"choices": [{"message": message, "logprobs": logprobs, "finish_reason": "length"}]})


class Chat(Server):
    """`refuse` is given each question's body, and may return a reply in place of the usual one."""

    models = ("small",)

    def refuse(self, asked):
        return None

    @property
    def asked(self):
        return [json.loads(it.body) for it in self.log if it.body]

    def answer(self, request):
        if request.path == "/v1/models":
            return Reply({"object": "list", "data": [{"id": it, "object": "model"} for it in self.models]})
        if request.path != "/v1/chat/completions":
            return error(404, "File Not Found")
        asked = json.loads(request.body)
        if asked["model"] not in self.models:
            return error(404, f"model '{asked['model']}' not found")
        tokens = {"A": 0.5, "B": 0.2, " A": 0.1, "The": 0.1} if asked.get("logprobs") else None
        return self.refuse(asked) or completion("A", tokens)
