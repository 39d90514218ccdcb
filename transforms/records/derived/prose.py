"""Names in sentences, each with the few words that say what it is."""

from collections.abc import Iterator

from transforms.language.words import FUNCTION_WORDS
from transforms.records.derived.labels import Labelled, Tie, wording
from transforms.records.page import Span, TokenPage
from transforms.records.view import PageView

_LEAST_TOKENS = 3
_TOKENS_READ = 1_500
_NAME_TOKENS = 10
_LINKS = frozenset(("of", "&", "de", "del", "van", "von", "der", "la"))
_ENDS = frozenset(",.;)")


def names_in_prose(view: PageView) -> list[Labelled]:
    def find() -> Iterator[Labelled]:
        page, left = view.page, _TOKENS_READ
        for start, end in view.lines:
            if end - start >= _LEAST_TOKENS and left > 0:
                for name in _names(page, start, min(end, start + left)):
                    yield from _roles(page, name, start, end)
                left -= end - start

    return view.once("names in prose", lambda: list(find()))


def _names(page: TokenPage, start: int, end: int) -> Iterator[Span]:
    """Words with capitals, with the initials, particles and numbers among them."""
    tokens, first = page.tokens, start
    while first < end:
        last = at = first + 1
        if tokens[first][0].isupper() and tokens[first].lower() not in FUNCTION_WORDS:
            while at < end:
                token, before = tokens[at], tokens[at - 1]
                if token[0].isupper() or (token.isalnum() and (token.isdigit() or not page.gaps[at])):
                    last = at + 1
                elif not (
                    token in _LINKS
                    or (token in "-'’" and not page.gaps[at])
                    or (
                        token == "."
                        and len(before) < 3 + (before == tokens[first]) * 2
                        and before[0].isupper()
                    )
                ):
                    break
                at += 1
            # A town with its state.
            if (
                last + 1 < end
                and tokens[last] == ","
                and len(tokens[last + 1]) == 2
                and tokens[last + 1].isupper()
            ):
                last += 2
            if last - first <= _NAME_TOKENS:
                yield first, last
        first = last


def _roles(page: TokenPage, name: Span, start: int, end: int) -> Iterator[Labelled]:
    tokens, (first, last) = page.tokens, name
    # As in "the editor is X" and "printed in X".
    at = first - 1
    while at > max(start, first - 4) and tokens[at].lower() in FUNCTION_WORDS | {","}:
        at -= 1
    if at >= start and tokens[at].isalpha() and (not tokens[at].istitle() or at == start):
        yield Labelled(wording(page, at, at + 1), Tie.BARE, first, last, (at, first))
    # "Editor Ann Lee".
    if last - first > 2 and tokens[first].isalpha() and tokens[first + 1][0].isupper():
        yield Labelled(tokens[first].lower(), Tie.BARE, first + 1, last, (first, first + 1))
    # "Ann Lee, the editor,".
    at = last + 1 + (tokens[last + 1 : last + 2] in (["the"], ["a"], ["an"], ["our"]))
    if (
        at < end
        and tokens[last] in ",("
        and tokens[at].isalpha()
        and (at + 1 == end or tokens[at + 1] in _ENDS)
    ):
        yield Labelled(tokens[at].lower(), Tie.BARE, first, last, (at, at + 1))
