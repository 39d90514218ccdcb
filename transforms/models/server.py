"""Multiple-choice questions to an OpenAI-compatible chat server, with each answer kept in the run."""

import hashlib
import json
import math
import os
import re
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from schemas.errors import InputError, RunError
from transforms.engines.http import EngineUnusable, JsonClient, Reply
from transforms.fetch.retry import RequestFailed, TransientFailure, raise_if_transient, with_retries
from transforms.storage import files

KEY_VARIABLE = "KNOWITALL_READER_KEY"
TIMEOUT_SECONDS = 120.0
ATTEMPTS = 6
BACKOFF_SECONDS = 1.0
CONCURRENT_REQUESTS = 4

# No I, with which "I cannot say" begins.
_LETTERS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"
_INSTRUCTION = "Answer the multiple-choice question with the letter of the best option, and nothing else."
_TEXT_CONFIDENCE = 0.9
_LEAST_PROBABILITY = 1e-6
# If the options have less of the first token's probability than this, the model was saying something else.
_LEAST_MASS = 0.25
_MAX_DETAIL = 300

# Servers read <|im_end|>, </s> and [INST] as the chat's own marks, wherever they stand.
_CONTROL_TOKEN = re.compile(r"<(?=[^\s<>]{1,60}>)|\[(?=/?[A-Z_]{3,30}\])")
_OWN_FAULT = re.compile(r"context[ _](length|size|window)|too long|content[ _](filter|management)", re.I)
_THOUGHT = re.compile(r"\s*(<think|<\|channel|\[THINK)")
# Ollama and OpenAI know the first, and llama.cpp and vLLM the second.
_NO_THINKING = {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}


def check_reader_url(url: str) -> None:
    """No message repeats the URL, since a wrong one may hold a secret."""
    try:
        parts = urlsplit(url)
        is_http = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        (parts.hostname or "").encode("idna")
    except ValueError:
        is_http = False
    if not is_http or not url.isprintable() or " " in url:
        raise InputError("--reader is no http or https URL. Write one such as http://localhost:8080/v1.")
    if "@" in url or "?" in url or "#" in url:
        raise InputError(
            f"--reader has credentials or a query. Give the bare URL, and put a key in {KEY_VARIABLE}."
        )


@dataclass(frozen=True)
class ChatServer:
    url: str
    model: str | None
    """None for the server's only model."""
    cache: str

    def __post_init__(self) -> None:
        check_reader_url(self.url)

    def resolved(self) -> "ChatServer":
        """With its model named. A driver that calls this first reports a wrong choice before any work."""
        if self.model is not None:
            return self
        with _connect(self.url) as connection:
            return replace(self, model=connection.only_model())

    def choose(self, questions: Sequence[tuple[str, Sequence[str]]]) -> list[list[float] | None]:
        """For each text and its options, the probability of each option, or None for an unusable answer."""
        prompts = [_prompt(text, options) for text, options in questions]
        if not prompts:
            return []
        distinct = {prompt: options for prompt, (_, options) in zip(prompts, questions, strict=True)}
        server = self.resolved()
        with _connect(self.url) as connection, ThreadPoolExecutor(CONCURRENT_REQUESTS) as pool:
            try:
                answers = {it: pool.submit(server._answer, connection, it, distinct[it]) for it in distinct}
                for answer in wait(answers.values(), return_when=FIRST_EXCEPTION).done:
                    answer.result()
            finally:
                # Requests in flight end and are kept. No others start.
                connection.stopped.set()
                pool.shutdown(cancel_futures=True)
        return [answers[prompt].result() for prompt in prompts]

    def _answer(self, connection: "_Connection", prompt: str, options: Sequence[str]) -> list[float] | None:
        # Without the URL, so that a server may come back on another port.
        name = hashlib.sha256(json.dumps([self.model, _INSTRUCTION, prompt]).encode()).hexdigest()[:32]
        path = files.join(files.absolute(self.cache), name[:2], f"{name}.json")
        if files.exists(path):
            with suppress(ValueError):  # A damaged answer is asked for again.
                kept: list[float] | None = files.read_json(path)
                if kept is None or (isinstance(kept, list) and len(kept) == len(options)):
                    return kept
        answer = connection.ask(self.model or "", prompt)
        if answer is None:  # Not kept: a server with a longer context would answer.
            return None
        result = _from_tokens(answer.tokens, options) if answer.tokens else _from_text(answer.text, options)
        files.write_json(path, result)
        return result


def _prompt(text: str, options: Sequence[str]) -> str:
    if isinstance(options, str) or not 2 <= len(options) <= len(_LETTERS):
        raise ValueError(f"a question has 2 to {len(_LETTERS)} options")
    lines = (f"{letter}. {' '.join(it.split())}" for letter, it in zip(_LETTERS, options, strict=False))
    prompt = "\n".join((text, "", *lines, "", "Answer with one letter."))
    # A lone surrogate is no UTF-8, and servers refuse it.
    return _CONTROL_TOKEN.sub(r"\g<0> ", prompt).encode(errors="replace").decode()


def _option_named(said: str, options: Sequence[str]) -> int | None:
    """By its letter, or by the option itself, as when a model says Yes."""
    said = said.strip(" \n\t*().:\"'")
    if len(said) == 1:
        return place if 0 <= (place := _LETTERS.find(said)) < len(options) else None
    places = [place for place, option in enumerate(options) if said and option.casefold() == said.casefold()]
    return places[0] if len(places) == 1 else None


def _from_tokens(tokens: Sequence[tuple[str, float]], options: Sequence[str]) -> list[float] | None:
    masses = [0.0] * len(options)
    for token, probability in tokens:
        if (place := _option_named(token, options)) is not None:
            masses[place] += probability
    if sum(masses) < _LEAST_MASS:
        return None
    # An option that is not listed is no likelier than the last that is, and shares what is left over.
    listed = [probability for _, probability in tokens]
    unlisted = min(*listed, (1 - sum(listed)) / max(masses.count(0), 1))
    masses = [max(mass or unlisted, _LEAST_PROBABILITY) for mass in masses]
    return [mass / sum(masses) for mass in masses]


def _from_text(text: str, options: Sequence[str]) -> list[float] | None:
    place = _option_named(text, options)
    # A server may ignore the limit of one token, and say "B. no".
    if place is None and (letter := re.match(r"\W*([A-Z])[.):*\n]", text)):
        place = _option_named(letter[1], options)
    if place is None:
        return None
    rest = (1 - _TEXT_CONFIDENCE) / (len(options) - 1)
    return [_TEXT_CONFIDENCE if it == place else rest for it in range(len(options))]


@dataclass(frozen=True)
class _Answer:
    text: str
    tokens: list[tuple[str, float]]
    """The likeliest first tokens with their probabilities, if the server gives them."""
    is_thinking: bool


def _read_answer(body: Any) -> _Answer:
    choice = body["choices"][0]
    message = choice["message"]
    text = message.get("content") or ""
    first = ((choice.get("logprobs") or {}).get("content") or [{}])[0]
    tokens = [
        (it["token"].strip(), math.exp(min(it["logprob"], 0)))
        for it in first.get("top_logprobs") or ()
        if it["logprob"] is not None  # JSON has no minus infinity.
    ]
    hidden = ((body.get("usage") or {}).get("completion_tokens_details") or {}).get("reasoning_tokens")
    is_thinking = (
        _THOUGHT.match(text)
        or _THOUGHT.match(first.get("token", ""))
        or (not text and (message.get("reasoning_content") or message.get("reasoning") or hidden))
        or (not text and not tokens and choice.get("finish_reason") == "length")
    )
    return _Answer(text, tokens, bool(is_thinking))


def _adapted(settings: dict[str, Any], complaint: str) -> dict[str, Any] | None:
    """The settings without one that the server has refused, or None if it names none that can go."""
    rest = dict(settings)
    if "max_completion_tokens" in complaint and "max_tokens" in rest:
        rest["max_completion_tokens"] = rest.pop("max_tokens")
    elif "logprobs" in complaint.lower() and rest.get("top_logprobs", 0) > 5:
        rest["top_logprobs"] = 5
    elif "logprobs" in complaint.lower() and "logprobs" in rest:
        del rest["logprobs"], rest["top_logprobs"]
    else:
        rest = {name: it for name, it in rest.items() if not (name in _NO_THINKING and name in complaint)}
    return None if rest == settings else rest


class _Connection:
    """Shared by the threads of one call. It alone has the key."""

    def __init__(self, url: str) -> None:
        self._url, self._key = url, os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} is not one line of ASCII. Set it to the key alone.")
        base = url.rstrip("/").removesuffix("/chat/completions")
        self._base = base if re.search(r"/v\d\w*(/openai)?$", urlsplit(base).path) else f"{base}/v1"
        credentials = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self.client = JsonClient(None, TIMEOUT_SECONDS, credentials)
        self.stopped = threading.Event()
        # 20 is the most that OpenAI, Ollama and vLLM give.
        self._settings: dict[str, Any] = {"max_tokens": 1, "logprobs": True, "top_logprobs": 20}

    def only_model(self) -> str:
        reply = self._request("GET", "models")
        self._require_success(reply)
        try:
            names = sorted({str(it["id"]) for it in json.loads(reply.body)["data"] or ()})
        except (ValueError, LookupError, TypeError):
            raise self._unreadable() from None
        if not names:
            raise self._stop("it has no model. Load one.")
        if len(names) > 1:
            listed = ", ".join(map(self._scrub, names))
            raise InputError(
                f"reader {self._url} has several models. Name one with --reader-model: {listed}."
            )
        return names[0]

    def ask(self, model: str, prompt: str) -> _Answer | None:
        """None if the server refuses this question alone, for its length or its content."""
        messages = [{"role": "system", "content": _INSTRUCTION}, {"role": "user", "content": prompt}]
        question = {"model": model, "messages": messages, "temperature": 0}
        settings, has_thought = self._settings, False
        # Each turn gives up a setting, but for the one that turns thinking off.
        while True:
            reply = self._request("POST", "chat/completions", json=question | settings)
            if _is_own_fault(reply):
                return None
            if reply.status in (400, 403, 422) and (adapted := _adapted(settings, _complaint(reply))):
                settings = adapted
                continue
            self._require_success(reply)
            try:
                answer = _read_answer(json.loads(reply.body))
            except (ValueError, LookupError, TypeError, AttributeError):
                raise self._unreadable() from None
            if not answer.is_thinking:
                self._settings = settings
                return answer
            if has_thought:
                raise self._stop("its model thinks before it answers. Turn that off, or use another model.")
            settings, has_thought = settings | _NO_THINKING, True

    def _request(self, method: str, path: str, **arguments: Any) -> Reply:
        def attempt() -> Reply:
            if self.stopped.is_set():
                raise CancelledError
            reply = self.client.request(method, f"{self._base}/{path}", **arguments)
            try:
                raise_if_transient(reply.status, reply.headers)
            except TransientFailure as failure:
                detail = "; ".join(filter(None, (failure.detail, _complaint(reply))))
                raise TransientFailure(failure.reason, detail, failure.retry_after) from None
            return reply

        # The client's own advice names options that only search engines have.
        try:
            return with_retries(attempt, ATTEMPTS, BACKOFF_SECONDS, self._pause)
        except RequestFailed as failure:
            detail = self._scrub(str(failure).removesuffix("; see timeout="))
            problem = f"it does not answer ({detail}). Check that it is running, and any quota."
        except EngineUnusable as error:
            detail = self._scrub(str(error).partition(". Name its")[0])
            problem = f"{detail}. Name its authority's file in REQUESTS_CA_BUNDLE."
        raise self._stop(problem)

    def _pause(self, seconds: float) -> None:
        self.stopped.wait(seconds)

    def _require_success(self, reply: Reply) -> None:
        if 300 <= reply.status < 400:
            target = self._scrub(reply.headers.get("Location", "").partition("?")[0])
            raise self._stop(f"it redirects to {target}. Give the address that it has moved to.")
        # Without the server's words, which may quote a part of the key.
        if reply.status in (401, 402, 403, 407):
            raise self._stop(
                f"it refuses access (HTTP status {reply.status}). Check {KEY_VARIABLE} where the workers run."
            )
        if reply.status >= 400:
            detail = f"HTTP status {reply.status}: {self._scrub(_complaint(reply))}"
            raise self._stop(f"it refuses the request ({detail}). Check the address and the model.")

    def _unreadable(self) -> RunError:
        return self._stop("its reply is not that of an OpenAI-compatible API. Check the address.")

    def _scrub(self, text: str) -> str:
        """A server may repeat a request's headers in its complaint."""
        if self._key:
            text = text.replace(self._key, "[key]").replace(json.dumps(self._key)[1:-1], "[key]")
        return "".join(it if it.isprintable() else " " for it in text[:_MAX_DETAIL])

    def _stop(self, message: str) -> RunError:
        return RunError(f"reader {self._url}: {message} The same command goes on from here.")


@contextmanager
def _connect(url: str) -> Iterator[_Connection]:
    connection = _Connection(url)
    try:
        yield connection
    finally:
        connection.client.close()


def _complaint(reply: Reply) -> str:
    text = reply.body.decode(errors="replace")
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        body = json.loads(text)
        error = body.get("error", body)
        return error if isinstance(error, str) else str(error["message"])
    return text


def _is_own_fault(reply: Reply) -> bool:
    """Whether the question is refused, and others would not be."""
    return reply.status == 413 or (reply.status == 400 and bool(_OWN_FAULT.search(_complaint(reply))))
