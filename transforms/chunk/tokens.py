"""A sentence as tokens. A title is one token, and asides in brackets are left out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from schemas.corpus import TITLE_CLOSE, TITLE_OPEN, Document
from transforms.chunk.lines import BULLET
from transforms.language.sentences import ABBREVIATIONS, OFFICES

MAX_TITLE_WORDS = 14
NEW_LINE = "\n"
"""The token before each item of a list that has one a line."""
# Words that a title leaves in lower case.
MINOR_WORDS = frozenset(
    "a an and as at but by for from in into nor of off on or over the to up upon vs with 's &".split()  # noqa: SIM905
)

_TOKEN = re.compile(
    rf"(?:[A-Za-z]\.){{2,}}|(?:{'|'.join(ABBREVIATIONS + OFFICES)}|Inc|Ltd|Co|Corp)\.(?! *$)"
    r"|[A-Z]\.(?= ?[A-Z])|['’]s\b"
    rf"|\n(?:{BULLET})?"
    r"|\d+(?:[.,]\d+)+|\w+(?:(?:[-&]|\.(?=[a-z]{2,3}\b)|['’](?!s\b))\w+)*(?:\+\+|#(?!\w))?|\S"
)
_QUOTED = re.compile(
    rf"{TITLE_OPEN}([^{TITLE_CLOSE}]+){TITLE_CLOSE}|(?<![\w.,!?])[\"“]([^\s\"“”][^\"“”]*)(?<!\s)[\"”]"
    r"|(?<!\S)‘([^‘]+?)’(?!\w)"
)
_QUALIFIED = re.compile(r"[^,]+(?:, [A-Z]\w+(?: [A-Z]\w+)?)+")
"""A place with its region: "Austin, Texas"."""
_UNSPOKEN = frozenset(f'"“”‘{TITLE_OPEN}{TITLE_CLOSE}')
_BRACKETS = {"(": ")", "[": "]"}
_REACH = 45


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    spans: tuple[tuple[int, int], ...] = ()
    """Where rules' keywords stand. With none, all of the sentence is of interest."""
    document: Document | None = None
    start: int = 0
    """Its offset in the document."""


@dataclass(slots=True)  # Freezing would triple the time to make one.
class Token:
    text: str
    start: int
    end: int
    is_title: bool = False


def words_of(text: str) -> list[str]:
    return _TOKEN.findall(text.replace("’", "'"))


def tokenize_sentence(sentence: Sentence, known_title: str = "") -> list[Token]:
    """`known_title` is kept whole where the sentence opens with it, though nothing marks it."""
    text = sentence.text
    tokens: list[Token] = []
    position = 0
    is_qualified = _QUALIFIED.fullmatch(known_title)
    if " " in known_title and not is_qualified and re.match(rf"{re.escape(known_title)}(?= [(a-z]|,)", text):
        tokens.append(Token(known_title, 0, position := len(known_title), is_title=True))
    for quoted in _QUOTED.finditer(text, position):
        start, end = quoted.span(quoted.lastindex or 0)
        title = text[start:end].strip(TITLE_OPEN + TITLE_CLOSE)
        start += text[start:end].index(title) if title else 0
        if not re.search(r"\b[A-Z]\.$", title):
            title = title.rstrip(",.;: ")
        if is_title(title):
            tokens += _plain_tokens(text, position, start)
            tokens.append(Token(title, start, position := start + len(title), is_title=True))
    tokens += _plain_tokens(text, position, len(text))
    return _near(_without_asides(tokens, sentence.spans), sentence.spans)


def is_title(text: str) -> bool:
    """Whether quoted words are a name rather than speech: most of those that matter have capitals."""
    words = text.split()
    if not 0 < len(words) <= MAX_TITLE_WORDS or not (text[0].isupper() or text[0].isdigit()):
        return False
    plain = sum(word[0].islower() and word not in MINOR_WORDS for word in words)
    return plain == 0 or (len(words) <= 4 and plain < 3) or plain <= len(words) // 4


def _plain_tokens(text: str, start: int, end: int) -> list[Token]:
    matches = _TOKEN.finditer(text, start, end)
    return [
        Token(NEW_LINE if word[0] == NEW_LINE else word.replace("’", "'"), *match.span())
        for match in matches
        if (word := match[0]) not in _UNSPOKEN
    ]


def _without_asides(tokens: list[Token], spans: Sequence[tuple[int, int]]) -> list[Token]:
    """Drop what is in brackets. Where keywords are among it, keep it between commas."""
    kept: list[Token] = []
    opened: list[int] = []
    for token in tokens:
        if token.text in _BRACKETS:
            opened.append(len(kept))
        elif opened and token.text == _BRACKETS[kept[opened[-1]].text]:
            first = opened.pop()
            opening = kept[first]
            if not any(start < token.start and opening.end < end for start, end in spans):
                del kept[first:]
                continue
            kept[first], token = Token(",", opening.start, opening.end), Token(";", token.start, token.end)
        kept.append(token)
    return kept


def _near(tokens: list[Token], spans: Sequence[tuple[int, int]]) -> list[Token]:
    """Tagging is the cost of a run, so a long sentence is cut where no list could still go on."""
    if not spans or len(tokens) <= _REACH or any(token.text == NEW_LINE for token in tokens):
        return tokens
    last = max(end for _, end in spans)
    plain = 0
    for index, token in enumerate(tokens):
        if token.start > last and token.text.islower() and token.text not in MINOR_WORDS:
            sides = tokens[max(0, index - 3) : index], tokens[index + 1 : index + 4]
            plain += not all(any(near.text in ",;" for near in side) for side in sides)
        if plain > _REACH // 2:
            return tokens[:index]
    return tokens
