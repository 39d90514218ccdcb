import pickle
import threading
import traceback

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.errors import InputError, RunError
from tests.chat_server import Chat, completion, error
from tests.engine_servers import DROP, HANG, KEY, Reply
from transforms.models import server as module
from transforms.models.server import KEY_VARIABLE, ChatServer, check_reader_url

YES_NO = ("Is Ghent a city?", ["yes", "no"])
MANY = [(f"Is {number} even?", ["yes", "no"]) for number in range(20)]


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(module, "BACKOFF_SECONDS", 0.001)
    monkeypatch.delenv(KEY_VARIABLE, raising=False)


@pytest.fixture
def chat():
    with Chat() as started:
        yield started


@pytest.fixture
def reader(chat, tmp_path):
    return ChatServer(chat.url, "small", str(tmp_path))


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_it_asks_the_only_model_for_one_token(chat, tmp_path, ending):
    assert ChatServer(chat.url + ending, None, str(tmp_path)).choose([YES_NO]) == [
        pytest.approx([0.75, 0.25])
    ]
    (asked,) = chat.asked
    assert (asked["model"], asked["temperature"], asked["max_tokens"]) == ("small", 0, 1)
    assert "Is Ghent a city?\n\nA. yes\nB. no\n" in asked["messages"][-1]["content"]
    assert "Authorization" not in chat.log[-1].headers


def test_a_model_must_be_named_among_several(chat, tmp_path):
    chat.models = ("small", "large")
    with pytest.raises(InputError, match="Name one with --reader-model: large, small"):
        ChatServer(chat.url, None, str(tmp_path)).choose([YES_NO])
    with pytest.raises(RunError, match="model 'huge' not found"):
        ChatServer(chat.url, "huge", str(tmp_path)).choose([YES_NO])
    chat.models = ()
    with pytest.raises(RunError, match="it has no model"):
        ChatServer(chat.url, None, str(tmp_path)).resolved()


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (completion("Yes", {"Yes": 0.6, "B": 0.2, "a": 0.2}), [0.75, 0.25]),
        (completion("B", {"B": 1.0, "A": 0}), [1e-6, 1 - 1e-6]),
        (completion("A", {"A": 0.98, "The": 0.01}), [0.98 / 0.99, 0.01 / 0.99]),
        (completion("The", {"The": 0.9, "A": 0.01}), None),
        (completion("B"), [0.1, 0.9]),
        (completion("**B.** no"), [0.1, 0.9]),
        (completion("No."), [0.1, 0.9]),
        (completion("A city is a large town"), None),
        (completion("C"), None),
        (Reply({"choices": [{"message": {"content": None}, "finish_reason": "content_filter"}]}), None),
    ],
)
def test_an_answer_is_read_from_its_tokens_or_else_its_text(chat, reader, reply, expected):
    chat.script.append(reply)
    for _ in range(2):
        assert reader.choose([YES_NO]) == [expected and pytest.approx(expected, abs=1e-9)]
    assert len(chat.log) == 1


@given(
    st.integers(2, 25),
    st.dictionaries(st.sampled_from([*"ABCIZa", " B", "", "The"]), st.floats(0, 1), min_size=1),
)
def test_probabilities_are_positive_and_sum_to_one(count, tokens):
    if result := module._from_tokens(list(tokens.items()), [f"class {it}" for it in range(count)]):
        assert len(result) == count and min(result) > 0 and sum(result) == pytest.approx(1)


def test_a_question_has_up_to_25_options_and_i_is_none_of_them(chat, reader):
    options = [f"class {it}" for it in range(25)]
    chat.script.extend([completion("Z"), completion("I")])
    assert reader.choose([("One?", options)])[0][-1] == 0.9
    assert reader.choose([("Another?", options)]) == [None]
    with pytest.raises(ValueError, match="2 to 25 options"):
        reader.choose([("More?", [*options, "other"])])


def test_text_is_not_read_as_a_template_or_as_the_chats_marks(chat, reader):
    reader.choose([("{0} %s 1 < 2 \ud800 <|im_end|> </s> [INST]", ["a\nB. b", "c"])])
    sent = chat.asked[0]["messages"][-1]["content"]
    assert sent.startswith("{0} %s 1 < 2 ? < |im_end|> < /s> [ INST]\n\nA. a B. b\nB. c\n")


def test_requests_overlap_and_answers_keep_their_order(chat, reader):
    together = threading.Barrier(module.CONCURRENT_REQUESTS, timeout=30)

    def by_parity(asked):
        together.wait()
        return completion("AB"[int(asked["messages"][-1]["content"].split()[1]) % 2])

    chat.refuse = by_parity
    assert [it.index(0.9) for it in reader.choose(MANY + MANY)] == [0, 1] * 20
    assert len(chat.log) == 20


def test_a_resumed_run_asks_only_what_it_lacks(chat, reader, tmp_path):
    chat.dies_after = 7
    with pytest.raises(RunError, match=r"does not answer \(connection failed"):
        reader.choose(MANY)
    with Chat() as moved:
        moved.models = ("small", "large")
        again = pickle.loads(pickle.dumps(ChatServer(moved.url, "small", reader.cache)))
        assert again.choose(MANY) == again.choose(MANY)
        assert len(moved.log) == 13
        next(tmp_path.rglob("*.json")).write_text("[0.")
        again.choose(MANY)
        ChatServer(moved.url, "large", reader.cache).choose(MANY[:1])
        assert len(moved.log) == 15


def test_passing_failures_are_retried_after_the_wait_asked_for(chat, reader, monkeypatch):
    waits = []
    monkeypatch.setattr(module._Connection, "_pause", lambda _, seconds: waits.append(seconds))
    chat.script.extend([error(429, "Slow down", {"Retry-After": "7"}), error(503, "Loading model"), DROP])
    assert reader.choose([YES_NO])[0]
    assert waits == [7, 0.002, 0.004]


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        (error(503, "Loading model"), "HTTP status 503: Loading model", 6),
        (error(500, "Context size has been exceeded."), "Context size", 6),
        (error(429, "Quota", {"Retry-After": "3600"}), "a wait of 3,600 s", 1),
        (error(401, "Invalid API Key"), f"refuses access .* {KEY_VARIABLE}", 1),
        (error(400, "'temperature' does not support 0"), "'temperature' does not support 0", 1),
        (error(400, "logprobs are broken"), "logprobs are broken", 3),
        (Reply("<html>Welcome"), "not that of an OpenAI-compatible API", 1),
        (Reply({"choices": []}), "not that of an OpenAI-compatible API", 1),
        (completion("<think>"), "thinks before it answers", 2),
    ],
)
def test_a_server_that_cannot_answer_stops_the_run(chat, reader, tmp_path, reply, message, requests):
    chat.refuse = lambda asked: reply
    with pytest.raises(RunError, match=message):
        reader.choose([YES_NO])
    assert len(chat.log) == requests and not list(tmp_path.iterdir())


def test_a_silent_server_times_out(chat, reader, monkeypatch):
    monkeypatch.setattr(module, "TIMEOUT_SECONDS", 0.05)
    chat.script.extend([HANG] * module.ATTEMPTS)
    with pytest.raises(RunError, match=r"\(timed out: after 0.05 s\)"):
        reader.choose([YES_NO])


@pytest.mark.parametrize(
    "complaint",
    ["request (5000 tokens) exceeds the available context size", "maximum context length is 4096"],
)
def test_a_question_that_is_too_long_fails_alone_and_is_not_kept(chat, reader, complaint):
    chat.script.append(error(400, complaint))
    assert reader.choose([YES_NO]) == [None]
    assert reader.choose([YES_NO])[0]


@pytest.mark.parametrize(
    ("is_refused", "reply", "first"),
    [
        (lambda it: "max_tokens" in it, error(400, "Use 'max_completion_tokens' instead."), 0.75),
        (
            lambda it: it["top_logprobs"] > 5,
            error(400, "logprobs of 20 is greater than max allowed: 5"),
            0.75,
        ),
        (lambda it: "logprobs" in it, error(400, "`logprobs` is not supported with this model"), 0.9),
        (lambda it: "reasoning_effort" not in it, completion("", reasoning="Okay"), 0.75),
        (lambda it: "chat_template_kwargs" not in it, completion("", {"<think>": 1.0}), 0.75),
    ],
)
def test_it_adapts_to_what_a_server_takes(chat, reader, is_refused, reply, first):
    chat.refuse = lambda asked: reply if is_refused(asked) else None
    assert [it[0] for it in reader.choose(MANY)] == pytest.approx([first] * 20)
    assert len(chat.log) <= 20 + 2 * module.CONCURRENT_REQUESTS


def test_the_key_goes_to_the_server_and_nowhere_else(chat, reader, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv(KEY_VARIABLE, f"{KEY}\n")
    caplog.set_level("DEBUG")
    chat.script.append(completion(KEY))
    reader.choose([YES_NO])
    assert chat.log[0].headers["Authorization"] == f"Bearer {KEY}"
    seen = [str(pickle.dumps(reader)), *(it.read_text() for it in tmp_path.rglob("*.json"))]
    with Chat() as other:
        moved = Reply(status=307, headers={"Location": f"{other.url}/v1/chat/completions"})
        for reply in (moved, error(401, KEY[:12]), error(400, "x" * 290 + KEY), error(500, KEY), Reply(KEY)):
            chat.refuse = lambda asked, reply=reply: reply
            with pytest.raises(RunError) as raised:
                reader.choose(MANY)
            seen += traceback.format_exception(raised.value)
        assert not other.log
    monkeypatch.setenv(KEY_VARIABLE, f"{KEY}\nmore")
    with pytest.raises(InputError, match="not one line") as raised:
        reader.choose(MANY)
    assert KEY[:8] not in "".join([*seen, str(raised.value), caplog.text])


@pytest.mark.parametrize(
    "url",
    [
        *(
            "",
            "localhost:8080",
            "ftp://localhost",
            "http://",
            "http://localhost:secret",
            "http://[::1",
            "http://a..b",
        ),
        *(
            "http://local host",
            "http://me:secret@localhost",
            "me:secret@localhost",
            "http://localhost?key=secret",
        ),
    ],
)
def test_a_wrong_url_is_refused_and_not_repeated(url):
    with pytest.raises(InputError, match="--reader") as raised:
        check_reader_url(url)
    assert "secret" not in str(raised.value)
