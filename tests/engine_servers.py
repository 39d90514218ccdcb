"""Loopback stand-ins for outside engines, which follow each service's published requests and replies."""

import json
import random
import re
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

KEY = "BSA-test-0c5f1e77d2a94b"
DROP, HANG = "drop the connection", "never answer"


@dataclass
class Reply:
    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut_short: bool = False


@dataclass
class Request:
    time: float
    path: str
    parameters: dict
    headers: dict
    body: bytes
    failed: bool = False


class Server:
    """`script` holds replies to give before `answer` is asked; None in it lets one request through."""

    faults = (Reply(status=500), Reply(status=503), Reply(status=429, headers={"Retry-After": "0"}), DROP)

    def __init__(self, texts=()):
        self.texts = list(texts)
        self.log, self.script = [], deque()
        self.failure_rate, self.dies_after, self.pages = 0.0, None, None
        self._random, self._lock, self._closing = random.Random(7), threading.Lock(), threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    @cached_property
    def _words(self):
        return [f" {_words(text)} " for text in self.texts]

    def answer(self, request):
        return Reply(status=404)

    def matches(self, text):
        """The numbers of the texts that match. What could be read as another operator is refused."""
        terms = re.findall(r'(-?)(?:"([^"*?\\]+)"|(?<=-)([a-z]+))(?: |$)', text)
        assert (
            " ".join(f'{sign}"{phrase}"' if phrase else sign + word for sign, phrase, word in terms) == text
        )
        wanted = [(f" {_words(phrase or word)} ", not sign) for sign, phrase, word in terms]
        return [n for n, words in enumerate(self._words) if all((it in words) == has for it, has in wanted)]

    def result(self, number, snippet_field):
        site = self.pages.url if self.pages else self.url
        return {"url": f"{site}/page/{number}", "title": "", snippet_field: self.texts[number][:160]}

    def _reply_to(self, request):
        with self._lock:
            self.log.append(request)
            reply = self.script.popleft() if self.script else None
            if self.dies_after is not None and len(self.log) > self.dies_after:
                reply = DROP
            elif self._random.random() < self.failure_rate:
                reply = self._random.choice(self.faults)
            request.failed = reply is not None
        if reply == HANG:
            self._closing.wait()
        return reply or self.answer(request)


def _words(text):
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        arrived, address = time.monotonic(), urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(arrived, address.path, dict(parse_qsl(address.query)), dict(self.headers), body)
        reply = self.server.owner._reply_to(request)
        self.close_connection = reply in (DROP, HANG) or reply.cut_short
        if reply in (DROP, HANG):
            return
        is_text = isinstance(reply.body, str)
        data = (reply.body if is_text else json.dumps(reply.body)).encode()
        kind = "text/html; charset=utf-8" if is_text else "application/json"
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in {"Content-Type": kind, "Content-Length": len(data), **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data[: len(data) // 2] if reply.cut_short else data)

    do_POST = do_PUT = do_GET

    def log_message(self, *_):
        pass


class Site(Server):
    """The pages that a web engine's results name."""

    def answer(self, request):
        if not request.path.startswith("/page/"):
            return Reply(status=404)
        paragraphs = self.texts[int(request.path.removeprefix("/page/"))].split("\n")
        return Reply("<html><body>" + "".join(f"<p>{it}</p>" for it in paragraphs))


def brave_error(status, code, headers=None):
    return Reply({"type": "ErrorResponse", "error": {"status": status, "code": code}}, status, headers or {})


class Brave(Server):
    faults = (*Server.faults, Reply({"type": "search", "query": {}, "web": {"results": []}}, cut_short=True))

    def spec(self, options="rate=none"):
        return f"brave={self.url}/res/v1/web/search,{options}"

    def answer(self, request):
        asked = request.parameters
        if request.headers.get("X-Subscription-Token") != KEY:
            return brave_error(422, "SUBSCRIPTION_TOKEN_INVALID")
        text, size, page = asked["q"], int(asked["count"]), int(asked["offset"])
        if size > 20 or page > 9 or len(text) > 400 or len(text.split()) > 50:
            return brave_error(422, "VALIDATION")
        found = self.matches(text)
        more = page < 9 and len(found) > (page + 1) * size
        body = {"type": "search", "query": {"original": text, "more_results_available": more}}
        if results := [self.result(n, "description") for n in found[page * size :][:size]]:
            body["web"] = {"type": "search", "results": results}
        return Reply(body)


class Searxng(Server):
    """`down` has the engines that are suspended. With `limiter`, it checks requests as SearXNG's does."""

    engines = ("duckduckgo", "brave", "wikipedia", "google images")
    faults = (
        *Server.faults,
        Reply({"results": [], "unresponsive_engines": [["duckduckgo", "timeout"], ["brave", "CAPTCHA"]]}),
    )

    def __init__(self, texts=(), down=(), limiter=False, shows_config=True):
        super().__init__(texts)
        self._down, self._limiter, self._shows_config = down, limiter, shows_config
        self._json_requests = 0

    def spec(self, options="rate=none"):
        return f"searxng={self.url},{options}"

    def _reply_to(self, request):
        if request.path != "/config":
            return super()._reply_to(request)
        engines = [
            {
                "name": name,
                "enabled": True,
                "paging": name != "wikipedia",
                "categories": ["images" if "images" in name else "general", "web"],
            }
            for name in self.engines
        ]
        return Reply({"engines": engines}) if self._shows_config else Reply("Forbidden", 403)

    def answer(self, request):
        asked = request.parameters
        assert (request.path, asked["format"]) == ("/search", "json")
        if self._limiter and self._is_limited(request.headers):
            return Reply("Too Many Requests", 429)
        named = {name.strip() for name in asked.get("engines", "").split(",")} & set(self.engines)
        engines = named or {"duckduckgo", "brave"}
        found = self.matches(asked["q"])[:100][(int(asked["pageno"]) - 1) * 10 :][:10]
        results = [self.result(n, "content") for n in found if engines - set(self._down)]
        down = [[name, "Suspended: too many requests"] for name in self._down if name in engines]
        return Reply({"query": asked["q"], "results": results, "answers": [], "unresponsive_engines": down})

    def _is_limited(self, headers):
        if not ("text/html" in headers["Accept"] and "gzip" in headers["Accept-Encoding"]):
            return True
        self._json_requests += 1
        return not headers.get("Accept-Language") or self._json_requests > 4


class InfiniGram(Server):
    faults = (*Server.faults, Reply({"error": "[Flask] Web request timed out. Please try again later."}))

    def spec(self, options="rate=none"):
        return f"infini-gram={self.url},{options}"

    def answer(self, request):
        asked = json.loads(request.body)
        assert asked["query_type"] == "count"
        if asked["index"] != "v4_dolma-v1_7_llama":
            return Reply({"error": f"[Flask] Invalid index: {asked['index']}"}, 400)
        clauses = [clause.split(" OR ") for clause in asked["query"].split(" AND ")]
        count = sum(min(sum(map(text.count, terms)) for terms in clauses) for text in self.texts)
        return Reply({"count": count, "approx": False, "latency": 0.7, "token_ids": [], "tokens": []})


class ServerlessElastic(Server):
    """Only the making of an index, which has fewer settings there than elsewhere."""

    index = None

    def answer(self, request):
        if request.path.endswith("/_mapping"):
            return Reply({"documents": self.index})
        index = json.loads(request.body)
        if managed := sorted(index["settings"].keys() - {"analysis"}):
            reason = f"Settings [index.{managed[0]}] are not available when running in serverless mode"
            return Reply({"error": {"type": "illegal_argument_exception", "reason": reason}}, 400)
        if "_source" in index["mappings"]:
            reason = "Failed to parse mapping: Parameter [excludes] is not allowed in source"
            return Reply({"error": {"type": "mapper_parsing_exception", "reason": reason}}, 400)
        if self.index:
            return Reply({"error": {"type": "resource_already_exists_exception"}}, 400)
        self.index = index
        return Reply({"acknowledged": True, "index": "documents"})


def wiki_error(code, headers=None):
    return Reply({"errors": [{"code": code, "text": "...", "module": "query+search"}]}, 200, headers or {})


WIKI_TIMEOUT = Reply(
    {
        "warnings": [
            {"code": "cirrussearch-timed-out", "text": "Partial results.", "module": "query+search"}
        ],
        "query": {"searchinfo": {"totalhits": 0}, "search": [], "pages": []},
    }
)


class Wiki(Server):
    """With the replies of CirrusSearch, which Wikipedia has and Debian's MediaWiki lacks."""

    faults = (*Server.faults, wiki_error("cirrussearch-too-busy-error"), wiki_error("maxlag"), WIKI_TIMEOUT)
    window = 10_000

    def spec(self, options="rate=none"):
        return f"mediawiki={self.url}/w/api.php,{options}"

    def answer(self, request):
        asked = request.parameters
        if "pageids" in asked:
            return Reply({"query": {"pages": [self._page(int(it)) for it in asked["pageids"].split("|")]}})
        assert asked["srwhat"] == "text"
        start, size = int(asked.get("sroffset", 0)), int(asked["srlimit"])
        if len(asked["srsearch"]) > 300:
            return wiki_error("cirrussearch-query-too-long")
        if start >= self.window:
            return wiki_error("cirrussearch-offset-too-large")
        found = self.matches(asked["srsearch"])
        shown = [
            {"ns": 0, "title": f"Page {n}", "pageid": n + 1} for n in found[: self.window][start:][:size]
        ]
        general = {"server": self.url.removeprefix("http:"), "articlepath": "/wiki/$1"}
        body = {"query": {"searchinfo": {"totalhits": len(found)}, "search": shown, "general": general}}
        if start + size < min(len(found), self.window):
            body["continue"] = {"sroffset": start + size, "continue": "-||"}
        return Reply(body)

    def _page(self, page_id):
        if page_id > len(self.texts):
            return {"pageid": page_id, "missing": True}
        main = {"contentmodel": "wikitext", "content": self.texts[page_id - 1].replace("\n", "\n\n")}
        return {"pageid": page_id, "title": f"Page {page_id - 1}", "revisions": [{"slots": {"main": main}}]}
