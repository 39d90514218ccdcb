"""The tests that token patterns make of single tokens, each one bit of a token's symbol."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from schemas.ontology import WordList
from transforms.records.page import ANCHOR, GAP_BITS, TokenPage, tokenize
from transforms.records.regexes import RegexSet

_COMMON_FREQUENCY = 4.5
_CACHED_TOKENS = 200_000


@lru_cache(maxsize=_CACHED_TOKENS)
def frequency(token: str) -> float:
    """The base-10 logarithm of a word's uses in a billion words of English."""
    from wordfreq import zipf_frequency

    return zipf_frequency(token[:50], "en")


SHAPES: dict[str, Callable[[str], bool]] = {
    "any": lambda token: True,
    "word": lambda token: token[0].isalpha(),
    "cap": lambda token: token[0].isupper(),
    "title": lambda token: token[0].isupper() and not token.isupper(),
    "upper": lambda token: token.isupper(),
    "lower": lambda token: token.islower(),
    "initial": lambda token: len(token) == 1 and token.isupper(),
    "number": lambda token: token.isdecimal(),
    "punct": lambda token: not token[0].isalnum(),
    "common": lambda token: token[0].isalpha() and frequency(token) >= _COMMON_FREQUENCY,
}


@dataclass(frozen=True, slots=True)
class ListBits:
    """A token is an entry by itself, or the beginning, middle or end of a longer one."""

    alone: int
    begin: int
    middle: int
    end: int


@dataclass
class Symbols:
    """For each token, the tests that it passes."""

    masks: list[int]
    gaps: list[int]

    @cached_property
    def forward(self) -> list[int]:
        """With the gap before each token, and a last symbol that passes no test."""
        return [*map(int.__or__, self.masks, self.gaps), GAP_BITS]

    @cached_property
    def backward(self) -> list[int]:
        """The same for reading from the end."""
        return [*map(int.__or__, reversed(self.masks), reversed(self.gaps)), GAP_BITS]

    @cached_property
    def positions(self) -> dict[int, list[int]]:
        positions = defaultdict(list)
        for position, symbol in enumerate(self.forward):
            positions[symbol].append(position)
        return positions


class PatternVocabulary:
    """Hands out bits while patterns are compiled, and afterwards gives the symbols of pages."""

    def __init__(self, lists: Mapping[str, WordList]) -> None:
        self.lists = lists
        self.used_lists: dict[str, ListBits] = {}
        self._bits: dict[object, int] = {}
        self._tests: list[tuple[int, Callable[[str], object]]] = []
        # Both by whether case matters. Phrases are found by their first token, then by their length.
        self._words: tuple[dict[str, int], ...] = ({}, {})
        self._phrases: tuple[dict[tuple[str, ...], list[ListBits]], ...] = ({}, {})
        self._lengths: tuple[dict[str, set[int]], ...] = ({}, {})
        self._regexes = RegexSet(whole=True)
        self._hints = RegexSet(whole=False, ignore_case=True)
        self.hint_mask = lru_cache(maxsize=_CACHED_TOKENS)(self._hints.matches)
        self._opens_phrase = self.bit("opens a phrase")
        self._mask = lru_cache(maxsize=_CACHED_TOKENS)(self._test_token)

    def bit(self, key: object) -> int:
        return self._bits.setdefault(key, (GAP_BITS + 1) << len(self._bits))

    def words(self, words: frozenset[str]) -> int:
        bit = self.bit(words)
        for word in words:
            self._add_word(word.casefold(), bit, False)
        return bit

    def shape(self, name: str) -> int:
        return self._test(("shape", name), SHAPES[name])

    def regex(self, source: str) -> int:
        return self._regexes.add(source, self.bit(("regex", source)))

    def hint(self, source: str) -> int:
        """Its bit in `hint_mask`, which tests the names of elements."""
        return self._hints.add(source, 1 << len(self._hints))

    def word_list(self, name: str) -> ListBits:
        if name not in self.used_lists:
            self.used_lists[name] = bits = ListBits(*(self.bit((name, part)) for part in range(4)))
            exact = self.lists[name].case_sensitive
            for entry in self.lists[name].words:
                tokens = tuple(token if exact else token.casefold() for token in tokenize(entry))
                if len(tokens) > 1:
                    self._phrases[exact].setdefault(tokens, []).append(bits)
                    self._lengths[exact].setdefault(tokens[0], set()).add(len(tokens))
                if tokens:
                    self._add_word(tokens[0], bits.alone if len(tokens) == 1 else self._opens_phrase, exact)
        return self.used_lists[name]

    def symbols(self, page: TokenPage) -> Symbols:
        masks, opens = list(map(self._mask, page.tokens)), self._opens_phrase
        if openings := [position for position, mask in enumerate(masks) if mask & opens]:
            for exact, tokens in enumerate((list(map(str.casefold, page.tokens)), page.tokens)):
                for start in openings:
                    for length in self._lengths[exact].get(tokens[start], ()):
                        phrase = tuple(tokens[start : start + length])
                        for bits in self._phrases[exact].get(phrase, ()):
                            masks[start] |= bits.begin
                            masks[start + len(phrase) - 1] |= bits.end
                            for position in range(start + 1, start + len(phrase) - 1):
                                masks[position] |= bits.middle
        return Symbols(masks, page.gaps)

    def _add_word(self, word: str, bit: int, exact: bool) -> None:
        self._words[exact][word] = self._words[exact].get(word, 0) | bit

    def _test(self, key: object, test: Callable[[str], object]) -> int:
        if key not in self._bits:
            self._tests.append((self.bit(key), test))
        return self._bits[key]

    def _test_token(self, token: str) -> int:
        mask = self._words[False].get(token.casefold(), 0) | self._words[True].get(token, 0)
        if token == ANCHOR:
            return self._bits.get(("shape", "any"), 0) | self._bits.get(("shape", "punct"), 0)
        for bit, test in self._tests:
            if test(token):
                mask |= bit
        return mask | self._regexes.matches(token)
