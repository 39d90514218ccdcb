"""Conditions on what a page states for machines: links, markup, scripts and its URL."""

from collections.abc import Iterator
from itertools import islice

from schemas.ontology import Test
from transforms.records.conditions.base import Condition, Scope, for_values, typed_spans
from transforms.records.markup import MAX_ITEMS, check_place
from transforms.records.page import ANCHOR, Span
from transforms.records.regexes import compile_regex, find_all
from transforms.records.view import NOWHERE, Occurrence, PageView


def linked(test: Test, scope: Scope) -> Condition:
    def find(view: PageView) -> Iterator[Occurrence]:
        page = view.page
        for link in page.links:
            if link.scheme == test.link and (value := scope.reader.read(link.target, page)):
                at = page.lasts[link.element]
                if link.printed:
                    yield Occurrence(
                        *page.trim(page.firsts[link.element], at), link.target, value, link.element
                    )
                elif page.tokens[at : at + 1] == [ANCHOR]:
                    yield Occurrence(at, at + 1, link.target, value, link.element)

    stated = for_values(scope, find)

    def proposals(view: PageView) -> Iterator[Span | Occurrence]:
        for mention in stated.find(view) if stated.find else ():
            assert isinstance(mention, Occurrence)
            is_anchor = view.page.tokens[mention.start : mention.end] == [ANCHOR]
            yield mention if is_anchor else (mention.start, mention.end)
        if scope.spec.type != "text":
            yield from typed_spans(scope, view)

    return Condition(stated.judge, proposals, needs_place=False)


def in_markup(test: Test, scope: Scope) -> Condition:
    places = [check_place(place) for place in test.markup]

    def find(view: PageView) -> Iterator[Occurrence]:
        for place in places:
            for stated in view.markup.at(place, scope.spec.type):
                if value := scope.reader.read_stated(stated.text, stated.currency, view.page):
                    yield Occurrence(NOWHERE, NOWHERE, stated.text, value, item=stated.item)

    return for_values(scope, find)


def in_url(test: Test, scope: Scope) -> Condition:
    regex = compile_regex(str(test.url))

    def find(view: PageView) -> Iterator[Occurrence]:
        url = view.page.url
        for start, end in find_all(regex, url):
            if value := scope.reader.read(url[start:end], view.page):
                yield Occurrence(NOWHERE, NOWHERE, url[start:end], value)

    return for_values(scope, find)


def in_source(test: Test, scope: Scope) -> Condition:
    regex = compile_regex(str(test.source))

    def find(view: PageView) -> Iterator[Occurrence]:
        source = view.page.source
        for text in dict.fromkeys(source[a:b] for a, b in islice(find_all(regex, source), MAX_ITEMS)):
            if value := scope.reader.read_stated(text, None, view.page):
                yield Occurrence(NOWHERE, NOWHERE, text, value)

    return for_values(scope, find)
