"""Matching of token patterns: an NFA whose DFA is built as it is needed, so nothing backtracks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from schemas.ontology import OntologyError
from transforms.records.budget import Budget
from transforms.records.page import GAP_BITS, Span
from transforms.records.vocabulary import Symbols

MAX_STATES = 5_000
_MAX_CACHED_STATES = 10_000


@dataclass(frozen=True, slots=True)
class TokenTest:
    """One token that has all the bits of `need` and none of `forbid`; or, if not `consumes`, such a gap."""

    need: int
    forbid: int = 0
    consumes: bool = True


@dataclass(frozen=True, slots=True)
class Concatenation:
    parts: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Choice:
    parts: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Repeat:
    part: "Node"
    least: int
    most: int | None


Node = TokenTest | Concatenation | Choice | Repeat


class _State:
    __slots__ = ("members", "moves")

    def __init__(self, members: frozenset[int]) -> None:
        self.members = members
        # By symbol: whether a match ends before its token, and the state after that token.
        self.moves: dict[int, tuple[bool, _State | None]] = {}


class Automaton:
    def __init__(self, node: Node, *, backward: bool = False) -> None:
        self._backward = backward
        self._edges: list[list[tuple[TokenTest | None, int]]] = [[]]
        self._relevant = GAP_BITS
        self._final = self._build(node, 0)
        self._states: dict[frozenset[int], _State] = {}
        self._start = _State(frozenset([0]))

    def ends(self, symbols: Sequence[int], start: int, stop: int) -> Iterator[int]:
        """Where the matches that begin at `start` end, up to `stop`, which must have a symbol."""
        state: _State | None = self._start
        relevant = self._relevant
        while state is not None and start <= stop:
            symbol = symbols[start] & relevant
            matched, state = state.moves.get(symbol) or self._move(state, symbol)
            if matched:
                yield start
            start += 1

    def matches(self, symbols: Sequence[int], start: int, end: int) -> bool:
        return end in self.ends(symbols, start, end)

    def begins(self, symbols: Sequence[int], start: int, longest: int) -> bool:
        return next(self.ends(symbols, start, min(start + longest, len(symbols) - 1)), None) is not None

    def openings(self, symbols: Symbols) -> list[int]:
        """The tokens that can begin a match."""
        first, relevant = self._start, self._relevant
        return sorted(
            position
            for symbol, positions in symbols.positions.items()
            if (first.moves.get(symbol & relevant) or self._move(first, symbol & relevant))[1]
            for position in positions
        )

    def find(self, symbols: Symbols, longest: int, budget: Budget, *, shortest: bool = False) -> list[Span]:
        """Every match that is not empty, overlapping ones too; or the shortest from each token."""
        forward, size, relevant = symbols.forward, len(symbols.masks), self._relevant
        found = []
        for start in self.openings(symbols):
            state: _State | None = self._start
            position, stop, work = start, min(start + longest, size), 0
            while state is not None and position <= stop:
                symbol = forward[position] & relevant
                if (move := state.moves.get(symbol)) is None:
                    move = self._move(state, symbol)
                work += len(state.members)
                matched, state = move
                if matched and position > start:
                    found.append((start, position))
                    if shortest:
                        break
                position += 1
            if not budget.spend(work):
                break
        return found

    def _move(self, state: _State, symbol: int) -> tuple[bool, _State | None]:
        reached, pending, after = set(state.members), list(state.members), set()
        while pending:
            for step, target in self._edges[pending.pop()]:
                if step is None or (symbol & step.need == step.need and not symbol & step.forbid):
                    if step is not None and step.consumes:
                        after.add(target)
                    elif target not in reached:
                        reached.add(target)
                        pending.append(target)
        if len(self._states) > _MAX_CACHED_STATES:
            self._states.clear()
            self._start.moves.clear()
        members = frozenset(after)
        following = self._states.setdefault(members, _State(members)) if members else None
        state.moves[symbol] = move = (self._final in reached, following)
        return move

    def _link(self, source: int, step: TokenTest | None = None) -> int:
        if len(self._edges) > MAX_STATES:
            raise OntologyError(
                f"the pattern has more than {MAX_STATES:,} parts once it is written out. "
                "Use smaller counts, and a word list for many words."
            )
        self._edges[source].append((step, len(self._edges)))
        self._edges.append([])
        return len(self._edges) - 1

    def _build(self, node: Node, at: int) -> int:
        """Add the states of `node` after the state `at`, and give the last of them."""
        if isinstance(node, TokenTest):
            self._relevant |= node.need | node.forbid
            return self._link(at, node)
        if isinstance(node, Concatenation):
            for part in reversed(node.parts) if self._backward else node.parts:
                at = self._build(part, at)
            return at
        if isinstance(node, Choice):
            exits = [self._build(part, at) for part in node.parts]
        else:
            for _ in range(node.least):
                at = self._build(node.part, at)
            exits = [at]
            if node.most is None:
                exits = [self._link(at)]
                self._edges[self._build(node.part, exits[0])].append((None, exits[0]))
            for _ in range((node.most or 0) - node.least):
                exits.append(self._build(node.part, exits[-1]))
        last = self._link(exits[0])
        for source in exits[1:]:
            self._edges[source].append((None, last))
        return last
