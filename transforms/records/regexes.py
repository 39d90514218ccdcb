"""Users' regular expressions, on RE2, which takes time linear in the text."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import re2

from schemas.ontology import OntologyError

# Each search is linear, but one search for every match need not be, so long texts are cut up.
_CHUNK = 4_000

Regex = Any


def _options(ignore_case: bool) -> Any:
    options = re2.Options()
    options.log_errors, options.never_nl, options.case_sensitive = False, True, not ignore_case
    return options


def compile_regex(source: str) -> Regex:
    try:
        return re2.compile(source, _options(False))
    except re2.error as error:
        reason = error.args[0].decode() if isinstance(error.args[0], bytes) else error
        raise OntologyError(
            f"bad regular expression: {reason}. The syntax is RE2's, with no look-around or back-references."
        ) from error


class RegexSet:
    """Tells which of several expressions a text matches, in one pass and far sooner than they would."""

    def __init__(self, *, whole: bool, ignore_case: bool = False) -> None:
        self._whole, self._ignore_case = whole, ignore_case
        self._bits: dict[str, int] = {}

    def add(self, source: str, bit: int) -> int:
        """Gives the bit that stands for it, which is an earlier one if it was added before."""
        compile_regex(source)
        self._compile([source])
        self.__dict__.pop("_sets", None)
        return self._bits.setdefault(source, bit)

    def matches(self, text: str) -> int:
        found, encoded = 0, text.encode(errors="replace")
        for together, bits in self._sets:
            for number in together.Match(encoded) or ():
                found |= bits[number]
        return found

    def __len__(self) -> int:
        return len(self._bits)

    @cached_property
    def _sets(self) -> list[tuple[Any, list[int]]]:
        try:
            return [(self._compile(list(self._bits)), list(self._bits.values()))] if self._bits else []
        except OntologyError:  # They are too large together.
            return [(self._compile([source]), [bit]) for source, bit in self._bits.items()]

    def _compile(self, sources: list[str]) -> Any:
        together = (re2.Set.FullMatchSet if self._whole else re2.Set.SearchSet)(_options(self._ignore_case))
        try:
            for source in sources:
                together.Add(source)
            together.Compile()
        except re2.error as error:
            raise OntologyError("the regular expression is too large. Use smaller counts.") from error
        return together


def find_all(regex: Regex, text: str) -> Iterator[tuple[int, int]]:
    """The offsets of each match, or of its first group. No match crosses a line."""
    begin, group = 0, min(regex.groups, 1)
    while begin < len(text):
        end = begin + _CHUNK
        if end < len(text):
            cuts = (text.rfind(mark, begin + 1, end) for mark in "\n ")
            end = next((cut for cut in cuts if cut > 0), end)
        for match in regex.finditer(text[begin:end]):
            first, last = match.span(group)
            if first < last:
                yield begin + first, begin + last
        begin = end
