"""Finds the few sentences where a rule may match, so that only they are tagged."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from schemas.corpus import Document
from transforms.chunk.lines import end_of_list
from transforms.chunk.tokens import Sentence, words_of
from transforms.language.sentences import sentence_around
from transforms.rules.model import Context, Rule

_BETWEEN_WORDS = r"[ \"“”\x02\x03]*"
_NOT_MODIFIERS = "of|in|on|by|to|for|from|with|at|as|that|which|who|is|was"
_NAME_AHEAD = r"(?=\W{0,3}(?:[a-z]+ ){0,4}\W?(?:[^\Wa-z]|[a-z]{1,3}[-']?[A-Z]))"
_WINDOW = 260


class _Gap(NamedTuple):
    """Expressions for what stands between literals: in the text, and in the text reversed."""

    ahead: str
    behind: str


_MODIFIERS = _Gap(
    rf"(?:(?!(?:{_NOT_MODIFIERS}) )[^\s(]+ ){{0,12}}?",
    rf"(?: (?!(?:{_NOT_MODIFIERS[::-1]}) )[^\s(]+){{0,12}}?",
)
_MORE_ITEMS = _Gap(f",? ?{_MODIFIERS.ahead}", f"{_MODIFIERS.behind} ?,?")
_ANY_PHRASE = _Gap(r"[^\n]{1,200}?", r"[^\n]{1,200}?")


class Screen:
    """One automaton holds a keyword of every rule. A rule's other literals are checked outward from it.

    What precedes the keyword is matched in reverse, which is far cheaper than searching for its start.
    """

    def __init__(self, rules: Sequence[Rule]) -> None:
        checks: dict[str, dict[tuple[str, str], None]] = defaultdict(dict)
        for rule in rules:
            for keyword, behind, ahead in _checks(rule):
                for form in (keyword, keyword[0].upper() + keyword[1:], keyword.replace("'", "’")):
                    checks[form][behind, ahead] = None
        self._automaton = AhoCorasick(list(checks))
        self._checks = [[(re.compile(b), re.compile(a)) for b, a in pairs] for pairs in checks.values()]

    def sentences(self, document: Document) -> Iterator[Sentence]:
        text = document.text
        found: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)
        for keyword, start, end in self._automaton.find_matches_as_indexes(text, overlapping=True):
            if text[end : end + 1].isalnum() and text[end - 1].isalnum():
                continue
            if text[start - 1 : start].isalnum() and text[start].isalnum():
                continue
            reverse = text[max(0, start - _WINDOW) : start][::-1]
            for behind, ahead in self._checks[keyword]:
                if (after := ahead.match(text, end, end + _WINDOW)) and (before := behind.match(reverse)):
                    span = start - before.end(), after.end()
                    found[_extent(document, start, before, after)].append(span)
        # One that was read on past its end takes in those that it covers.
        kept: list[tuple[int, int]] = []
        for first, last in sorted(found, key=lambda extent: (extent[0], -extent[1])):
            if kept and last <= kept[-1][1]:
                found[kept[-1]] += found[first, last]
            else:
                kept.append((first, last))
        for first, last in kept:
            spans = dict.fromkeys((start - first, end - first) for start, end in found[first, last])
            yield Sentence(text[first:last], tuple(spans), document, first)


def _extent(document: Document, keyword: int, before: re.Match[str], after: re.Match[str]) -> tuple[int, int]:
    """The keyword's sentence. It goes on over a rule's own full stop, and from its colon into a list."""
    text = document.text
    first, last = sentence_around(text, keyword)
    if keyword - before.end() < first and r"\." in before.re.pattern:
        first = sentence_around(text, keyword - before.end())[0]
    if after.end() > last and r"\." in after.re.pattern:
        last = sentence_around(text, after.end())[1]
    if text.startswith(":\n", after.end() - 1):
        last = end_of_list(document, after.end())
    return first, last


def _checks(rule: Rule) -> Iterator[tuple[str, str, str]]:
    """Keywords, with expressions that hold behind and ahead of them wherever the rule does."""
    parts = _parts(rule)
    literals = [part for part in parts if isinstance(part, Context) and not part.optional]
    # A required head if there is one, since class names are rarer than "is a"; else the longest literal.
    heads = [Context((c.value,)) for c in rule.constraints if c.test == "equals"]
    pivot = max(
        [head for head in heads if head in literals] or literals,
        key=lambda literal: min(len(_unbroken(option)) for option in literal.options),
    )
    at, last = parts.index(pivot), rule.pattern[-1]
    wants_name = any(c.test == "properNoun" and c.phrase.slot == str(last) for c in rule.constraints)
    name = _NAME_AHEAD if wants_name and parts[-1] is _ANY_PHRASE else ""
    for option in pivot.options:
        before, keyword, after = (piece.strip() for piece in option.partition(_unbroken(option)))
        behind = [*parts[:at], *[Context((before,))] * bool(before)]
        ahead = [*[Context((after,))] * bool(after), *parts[at + 1 :]]
        yield keyword, _expression(behind[::-1], reverse=True), _expression(ahead, reverse=False) + name


def _unbroken(text: str) -> str:
    """The longest stretch that punctuation, with its uncertain spacing, does not interrupt."""
    stretches: list[str] = re.findall(r"\w+(?: \w+)*", text) or words_of(text)
    return max(stretches, key=len)


def _parts(rule: Rule) -> list[Context | _Gap]:
    parts: list[Context | _Gap] = []
    for element in rule.pattern:
        if isinstance(element, Context):
            parts.append(element)
        elif head := rule.required_text(element.name):
            parts += [_MODIFIERS, Context((head,)), *[_MORE_ITEMS] * (element.kind == "NPList")]
        else:
            while parts and parts[-1] in (_ANY_PHRASE, _MORE_ITEMS):
                parts.pop()
            parts.append(_ANY_PHRASE)
    return parts


def _expression(parts: Sequence[Context | _Gap], reverse: bool) -> str:
    """For parts in their order away from the keyword, as far as the last literal that is required."""
    expression = pending = ""
    for part in parts:
        if isinstance(part, _Gap):
            pending += part.behind if reverse else part.ahead
            continue
        options = f"(?:{'|'.join(_literal(option, reverse) for option in part.options)})"
        literal = _BETWEEN_WORDS + options if reverse else options + _BETWEEN_WORDS
        if part.optional:
            pending += f"(?:{literal})?"
        else:
            expression, pending = expression + pending + literal, ""
    if reverse:
        return expression
    expression = _BETWEEN_WORDS + expression
    if not parts or isinstance(parts[-1], Context):  # Nothing of the next sentence is wanted.
        return expression.removesuffix(_BETWEEN_WORDS)
    # An optional colon may open a list.
    return expression + ":?" * any(
        isinstance(p, Context) and p.optional and ":" in p.options for p in parts[-2:]
    )


def _literal(text: str, reverse: bool) -> str:
    words = [
        ["[,(]"]
        if word == ","
        else ["['’]" if c == "'" else re.escape(c) for c in word] + [r"\b"] * word[-1].isalnum()
        for word in words_of(text)
    ]
    if text[0].islower():
        words[0][0] = f"[{text[0]}{text[0].upper()}]"
    step = -1 if reverse else 1
    return _BETWEEN_WORDS.join("".join(word[::step]) for word in words[::step])
