"""From rule files to Rules, with errors by line and column."""

import re
from functools import cache
from importlib.resources import files
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedInput, UnexpectedToken, v_args
from lark.exceptions import VisitError
from lark.tree import Meta

from schemas.errors import InputError
from transforms.rules.model import (
    DEFAULT_PRECISION,
    TOPIC,
    Binding,
    Constraint,
    Context,
    PatternSlot,
    Phrase,
    Rule,
    Variable,
)

MAX_PATTERN_ELEMENTS = 20

_STRING = re.compile(r'["“]((?:\\.|[^"“”\\])*)["”]')
_DESCRIPTIONS = {
    "SLOT": "a slot (NP1, NPList1 or P1)",
    "STRING": "text in double quotes",
    "TEST": "a test such as properNoun(...)",
    "NAME": "a class or relation",
    "NUMBER": "a number",
    "KEYWORDS": "'keywords:'",
    "_PRECISION": "'precision:'",
}


@cache
def _parser() -> Lark:
    grammar = files(__package__).joinpath("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", propagate_positions=True)


def shipped_text(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


@cache
def shipped_templates(name: str) -> tuple[Rule, ...]:
    return tuple(parse_rules(shipped_text(name), name))


def parse_rules(text: str, source: str = "rules") -> list[Rule]:
    try:
        rules: list[Rule] = _Build(source).transform(_parser().parse(text))
    except UnexpectedInput as error:
        raise InputError(f"{source}:{error.line}:{error.column}: {_explain(error)}") from error
    except VisitError as error:
        raise error.orig_exc from None
    return rules


def _explain(error: UnexpectedInput) -> str:
    if isinstance(error, UnexpectedCharacters):
        if error.char in '"“':
            return "this quote is not closed on its line. Add the closing quote."
        found, expected = f"'{error.char}'", error.allowed
    else:
        assert isinstance(error, UnexpectedToken)
        found = "the end of the file" if error.token.type == "$END" else f"'{error.token[:40]}'"
        expected = error.accepts or error.expected
    shown = set(expected) - {"$END", "_LABEL", "VARIABLE", "<END-OF-FILE>"}
    choices = (_DESCRIPTIONS.get(name) or f"'{_parser().get_terminal(name).pattern.value}'" for name in shown)
    return f"found {found}, but expected {' or '.join(sorted(choices))}."


def _unquote(inside: str) -> str:
    return " ".join(re.sub(r"\\(.)", r"\1", inside).split())


@v_args(inline=True)
class _Build(Transformer[Token, Any]):
    def __init__(self, source: str) -> None:
        super().__init__()
        self._source = source
        self._slots: set[str] = set()

    def _error(self, at: Token | Meta, message: str) -> InputError:
        return InputError(f"{self._source}:{at.line}:{at.column}: {message}")

    def start(self, *rules: Rule) -> list[Rule]:
        return list(rules)

    def text(self, token: Token) -> str:
        return Variable(re.sub(r"\s", "", token)) if token.type == "VARIABLE" else _unquote(token[1:-1])

    def context(self, *options: str) -> Context:
        return Context(tuple(filter(None, options)), optional=not all(options))

    def optional(self, *options: str) -> Context:
        return Context(tuple(filter(None, options)), optional=True)

    def slot(self, token: Token) -> PatternSlot:
        if token in self._slots:
            raise self._error(token, f"{token} is in the pattern twice. Give this slot another number.")
        self._slots.add(str(token))
        return PatternSlot(str(token))

    def pattern(self, *elements: Context | PatternSlot) -> tuple[Context | PatternSlot, ...]:
        return tuple(element for element in elements if isinstance(element, PatternSlot) or element.options)

    def single(self, token: Token) -> str:
        if PatternSlot(token).kind == "NPList":
            raise self._error(token, f"{token} is a list. Write each({token}).")
        return self._known(token)

    def each(self, token: Token) -> str:
        if PatternSlot(token).kind != "NPList":
            raise self._error(token, f"each() takes an NPList. Write {token} alone.")
        return self._known(token)

    def _known(self, token: Token) -> str:
        if token not in self._slots:
            slots = ", ".join(sorted(self._slots)) or "none"
            raise self._error(token, f"{token} is not in this rule's pattern. Its slots are: {slots}.")
        return str(token)

    def whole(self, slot: str) -> Phrase:
        return Phrase(slot)

    def head(self, slot: str) -> Phrase:
        return Phrase(slot, head=True)

    def topic(self) -> Phrase:
        return Phrase(TOPIC)

    @v_args(inline=True, meta=True)
    def equals(self, meta: Meta, phrase: Phrase, value: str) -> Constraint:
        if not value:
            raise self._error(meta, "the text to compare with is empty.")
        return Constraint("equals", phrase, value)

    def test(self, name: Token, phrase: Phrase) -> Constraint:
        return Constraint(str(name), phrase)

    def constraints(self, *parts: Constraint | Binding) -> tuple[Constraint | Binding, ...]:
        return parts

    bindings = constraints

    def instance(self, name: Token, *arguments: Phrase) -> Binding:
        return Binding(str(name), arguments)

    relation = instance

    def precision(self, number: Token) -> float:
        if not 0 < float(number) < 1:
            raise self._error(number, "a precision lies between 0 and 1, such as 0.8.")
        return float(number)

    @v_args(inline=True, meta=True)
    def rule(
        self,
        meta: Meta,
        pattern: tuple[Context | PatternSlot, ...],
        constraints: tuple[Constraint, ...],
        bindings: tuple[Binding, ...],
        *extras: Token | float,
    ) -> Rule:
        self._slots = set()
        if not any(isinstance(element, Context) and not element.optional for element in pattern):
            raise self._error(meta, 'the pattern has no text to look for. Add some, such as "such as".')
        if len(pattern) > MAX_PATTERN_ELEMENTS:
            raise self._error(meta, f"the pattern has more than {MAX_PATTERN_ELEMENTS} parts. Shorten it.")
        keywords: tuple[str, ...] = ()
        precision = DEFAULT_PRECISION
        for extra in extras:
            if isinstance(extra, float):
                precision = extra
                continue
            listed = extra.partition(":")[2]
            if _STRING.sub("", listed).partition("#")[0].strip(", \t"):
                raise self._error(extra, "put each keyword in double quotes, on this line.")
            keywords = tuple(filter(None, map(_unquote, _STRING.findall(listed))))
        ordered = tuple(sorted(bindings, key=lambda binding: len(binding.arguments)))
        return Rule(
            pattern, constraints, ordered, keywords, precision, f"{self._source}:{meta.line}:{meta.column}"
        )
