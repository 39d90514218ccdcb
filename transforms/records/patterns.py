"""The syntax of token patterns."""

import re
from collections.abc import Collection, Mapping

from schemas.ontology import MAX_VALUE_TOKENS, OntologyError
from schemas.user_files import did_you_mean
from transforms.records.automaton import Choice, Concatenation, Node, Repeat, TokenTest
from transforms.records.page import LINE, SPACE, TAG, tokenize
from transforms.records.vocabulary import SHAPES, PatternVocabulary

MAX_DEPTH = 30

_LEXEME = re.compile(
    r"""\s*( "[^"]+" | “[^”]+” | '[^']+' | /(?:\\.|[^/\\\s])+/ | <\w+> | [@$][^\W\d]\w* | \{\d*,?\d*\}
    | \.\.\. | [()|?*+!&^$~%] | [^\s()|?*+!&^$~%"“<{@]+ | \S )""",
    re.VERBOSE,
)
_COUNTS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_GAPS = {
    "^": TokenTest(LINE, consumes=False),
    "$": TokenTest(LINE, consumes=False),
    "%": TokenTest(TAG, consumes=False),
    "~": TokenTest(0, SPACE, consumes=False),
}


class PatternParser:
    """Turns patterns into trees, with their tests entered in the vocabulary."""

    def __init__(self, vocabulary: PatternVocabulary, named: Mapping[str, str]) -> None:
        self.vocabulary = vocabulary
        self._named = named
        self._parsed: dict[str, Node | None] = {}

    def parse(self, source: str, attributes: Collection[str] = (), depth: int = 0) -> Node:
        """`attributes` are the names that may follow $."""
        pending = _LEXEME.findall(source.strip())[::-1]
        node = self._choice(pending, attributes, depth)
        if pending:
            raise OntologyError("a ) has no ( before it. To match a bracket, put it in quotes.")
        return node

    def named(self, name: str, depth: int = 0) -> Node:
        if name not in self._parsed:
            self._parsed[name] = None
            try:
                self._parsed[name] = self.parse(self._named[name], depth=depth + 1)
            except OntologyError as error:
                raise OntologyError(str(error), error.location or ("patterns", name)) from error
        if (node := self._parsed[name]) is None:
            raise OntologyError(f"@{name} is defined by itself. Use * or + to repeat.")
        return node

    def _choice(self, pending: list[str], attributes: Collection[str], depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise OntologyError(f"the pattern is nested more than {MAX_DEPTH} deep. Flatten it.")
        options: list[list[Node]] = [[]]
        words = set()
        while pending and pending[-1] != ")":
            if pending[-1] == "|":
                pending.pop()
                options.append([])
                continue
            if not options[-1] and pending[-1].isalpha() and pending[-2:-1] == ["|"] and len(pending) > 2:
                # A choice of plain words needs only one test.
                words.update(tokenize(pending.pop()))
                pending.pop()
                continue
            options[-1].append(self._counted(self._conjunction(pending, attributes, depth), pending))
        if not all(options):
            raise OntologyError("the pattern, or a choice in it, is empty. Use ? for what may be absent.")
        nodes = [parts[0] if len(parts) == 1 else Concatenation(tuple(parts)) for parts in options]
        if words:
            nodes.append(TokenTest(self.vocabulary.words(frozenset(words))))
        return nodes[0] if len(nodes) == 1 else Choice(tuple(nodes))

    def _counted(self, node: Node, pending: list[str]) -> Node:
        if pending and pending[-1] in _COUNTS:
            return Repeat(node, *_COUNTS[pending.pop()])
        if pending and re.fullmatch(r"\{\d*,?\d*\}", pending[-1]):
            written = pending.pop()
            low, comma, high = written[1:-1].partition(",")
            least = int(low[:9] or 0)
            most = int(high[:9]) if high else None if comma else least
            if max(least, most or 0) > MAX_VALUE_TOKENS or (most is not None and most < max(least, 1)):
                raise OntologyError(f"{written} is no count. Write {{least,most}}, up to {MAX_VALUE_TOKENS}.")
            return Repeat(node, least, most)
        return node

    def _conjunction(self, pending: list[str], attributes: Collection[str], depth: int) -> Node:
        negated = pending[-1] == "!" and bool(pending.pop())
        if not pending:
            raise OntologyError("the pattern ends with !. To match that sign, put it in quotes.")
        node = self._atom(pending, attributes, depth)
        if negated and isinstance(node, TokenTest) and not node.consumes:
            node = TokenTest(node.forbid, node.need, consumes=False)
        elif negated:
            node = TokenTest(0, _any_of(node))
        if pending[-1:] == ["&"]:
            pending.pop()
            if not pending or depth > MAX_DEPTH:
                raise OntologyError("& needs one test on each side. To match that sign, put it in quotes.")
            other = self._conjunction(pending, attributes, depth + 1)
            if not (isinstance(other, TokenTest) and other.consumes):
                raise OntologyError(
                    "what follows & must test one token. Put a list or a choice before the &."
                )
            node = _restrict(node, other)
        return node

    def _atom(self, pending: list[str], attributes: Collection[str], depth: int) -> Node:
        lexeme, vocabulary = pending.pop(), self.vocabulary
        mark, name = lexeme[0], lexeme[1:]
        if lexeme == "(":
            node = self._choice(pending, attributes, depth + 1)
            if not pending:
                raise OntologyError("a ( is never closed. To match a bracket, put it in quotes.")
            pending.pop()
            return node
        if lexeme in _GAPS:
            return _GAPS[lexeme]
        if lexeme == "...":
            return Repeat(TokenTest(vocabulary.shape("any")), 0, None)
        if lexeme in (*'?*+!&|)"“<{@',) or mark == "{":
            raise OntologyError(f"{lexeme} cannot stand here. To match that sign, put it in quotes.")
        if mark == "<":
            if name[:-1] not in SHAPES:
                raise OntologyError(f"{lexeme} is no kind of token. {did_you_mean(name[:-1], SHAPES)}")
            return TokenTest(vocabulary.shape(name[:-1]))
        if mark == "$":
            if name not in attributes:
                raise OntologyError(f"{lexeme} is no attribute here. {did_you_mean(name, attributes)}")
            return TokenTest(vocabulary.bit(("attribute", name)))
        if mark == "@":
            return self.named(name, depth) if name in self._named else self._word_list(name)
        if len(lexeme) > 2 and mark == lexeme[-1] == "/":
            return TokenTest(vocabulary.regex(lexeme[1:-1]))
        if len(lexeme) > 2 and mark + lexeme[-1] in ('""', "''", "“”"):
            lexeme = lexeme[1:-1]
        steps = tuple(TokenTest(vocabulary.words(frozenset([token]))) for token in tokenize(lexeme))
        if not steps:
            raise OntologyError("there is only space between the quotes. Space needs no pattern.")
        return steps[0] if len(steps) == 1 else Concatenation(steps)

    def _word_list(self, name: str) -> Node:
        if name not in self.vocabulary.lists:
            known = [*self.vocabulary.lists, *self._named]
            raise OntologyError(f"@{name} is in neither 'lists' nor 'patterns'. {did_you_mean(name, known)}")
        bits = self.vocabulary.word_list(name)
        phrase = Concatenation(
            (TokenTest(bits.begin), Repeat(TokenTest(bits.middle), 0, None), TokenTest(bits.end))
        )
        return _Listed((TokenTest(bits.alone), phrase), bits.alone | bits.begin | bits.middle | bits.end)


class _Listed(Choice):
    """A word list, which can be negated: the token is part of no entry."""

    bits: int

    def __init__(self, parts: tuple[Node, ...], bits: int) -> None:
        super().__init__(parts)
        object.__setattr__(self, "bits", bits)


def _any_of(node: Node) -> int:
    """The bits of which a token that matches `node` has at least one."""
    if isinstance(node, _Listed):
        return node.bits
    if isinstance(node, TokenTest) and node.consumes and not node.forbid and node.need.bit_count() == 1:
        return node.need
    if isinstance(node, Choice) and not any(type(part) is Choice for part in node.parts):
        bits = 0
        for part in node.parts:
            bits |= _any_of(part)
        return bits
    raise OntologyError("! must be followed by one token's test, a word list, or a flat choice of these.")


def _restrict(node: Node, test: TokenTest) -> Node:
    """`node`, with each of its tokens passing `test` too."""
    if isinstance(node, TokenTest) and node.consumes:
        return TokenTest(node.need | test.need, node.forbid | test.forbid)
    if isinstance(node, _Listed):
        bits = node.parts[0].need  # type: ignore[union-attr]
        alone, begin, middle, end = (TokenTest(bits << i | test.need, test.forbid) for i in range(4))
        return Choice((alone, Concatenation((begin, Repeat(middle, 0, None), end))))
    if isinstance(node, Choice) and not any(type(part) is Choice for part in node.parts):
        return Choice(tuple(_restrict(part, test) for part in node.parts))
    raise OntologyError("& must follow one token's test, a word list, or a flat choice of these.")
