"""What a page is about, by its headings and its title; and the parts that only frame it."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache

from transforms.records.derived.clues import Clues, FieldClue, total
from transforms.records.derived.meaning import ramp
from transforms.records.derived.pieces import head, headings, runs_within
from transforms.records.page import Span
from transforms.records.template import Template
from transforms.records.values import squeezed
from transforms.records.view import PageView

_TITLE_BREAK = re.compile(r"(\s+[-–—|·•»«<>/~]+\s+|\s*\|\s*|\s*::?\s+)")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_FRAME_TAGS = frozenset(("nav", "footer", "aside", "select", "dialog"))
_FRAME_NAME = re.compile(
    r"(?i)comment|related|recommend|similar|sponsor|sidebar|footer|breadcrumb|carousel|popup|modal|newsletter"
    r"|(?:^|[^a-z])(?:nav|navbar|navigation|menu|ads?|reviews)(?![a-z])"
)
_LONGEST_SUBJECT = 80


def title_parts(view: PageView) -> list[str]:
    """With the separators between them."""
    return _TITLE_BREAK.split(view.page.title[:1_000])


def site_names(template: Template) -> set[str]:
    """The parts of the title that most pages share, if the titles differ at all."""
    titles = {view.page.title: title_parts(view)[::2] for view in template.sample}
    counts = Counter(part for parts in titles.values() for part in set(parts[:1] + parts[-2:]))
    return {part for part, count in counts.items() if count >= max(2, 0.8 * len(titles))}


class Subject:
    def __init__(self, view: PageView, shared_names: set[str]) -> None:
        self._view, self._shared_names = view, shared_names
        self._frames: dict[int, bool] = {}
        meta = view.markup.meta
        self._own_names = [squeezed(name) for name in meta.get("og:site_name", ())]
        social = [_TITLE_BREAK.split(title[:1_000]) for title in meta.get("og:title", ())[:1]]
        self.titles = [title for title in map(self._without_site, [*social, title_parts(view)]) if title]
        self._title_words = [_WORD.findall(title.casefold()) for title in self.titles]

    def _is_site(self, text: str) -> bool:
        key, host = squeezed(text), squeezed(self._view.page.site)
        is_host = key in host and len(key) > len(host) / 2
        names_host = bool(host) and (is_host or squeezed(text.rpartition(".")[0]) == host)
        return text in self._shared_names or key in self._own_names or names_host

    def _without_site(self, parts: list[str]) -> str:
        while parts and self._is_site(parts[-1]):
            parts = parts[:-2]
        while parts and self._is_site(parts[0]):
            parts = parts[2:]
        return "".join(parts).strip()

    @property
    def title(self) -> str:
        """For a page that prints no subject. What follows a bar is taken for the site's name."""
        return self.titles[0].partition("|")[0].strip() if self.titles else ""

    def names(self, text: str) -> bool:
        key = squeezed(text)
        return len(key) > 2 and any(key in squeezed(title) for title in self.titles)

    def is_called(self, text: str, least_share: float = 0.5) -> bool:
        """Whether the text is most of the subject, and no mere part such as a maker's name."""
        key, printed = squeezed(text), [self._view.page.printed(*self.place)] if self.place else []
        return any(
            key in whole and len(key) > least_share * len(whole)
            for whole in map(squeezed, (*printed, self.title))
        )

    @cached_property
    def spans(self) -> dict[Span, Clues]:
        """The texts that may be the subject."""
        view, page, found = self._view, self._view.page, dict[Span, Clues]()
        own = [each for each in headings(view) if not self._is_banner(*each[:2])]
        mains = sum(level == 1 for *_, level in own)
        for start, end, level in own:
            whole = (
                head(view, start, end) if page.lines[start] == page.lines[end - 1] else page.trim(start, end)
            )
            if not 0 < whole[1] - whole[0] <= _LONGEST_SUBJECT:
                continue
            rank = (
                {FieldClue.MAIN_HEADING: 1.0 if mains < 3 else 0.7}
                if level == 1
                else {FieldClue.HEADING: 1.0}
            )
            for span in dict.fromkeys((whole, *runs_within(view, *whole)[:4])):
                clues = self._in_title(*span)
                if clues or (span == whole and (level == 1 or not (mains or found))):
                    found[span] = rank | clues | ({FieldClue.PART: 1.0} if span != whole else {})
        for span in self._like_the_title():
            if span not in found and (clues := self._in_title(*span)):
                found[span] = clues
        return {span: clues for span, clues in found.items() if not self._is_site(page.printed(*span))}

    def _is_banner(self, start: int, end: int) -> bool:
        view = self._view
        return view.template.share(view, start, end) == 1 or self._is_site(view.page.printed(start, end))

    def _like_the_title(self) -> Iterator[Span]:
        tokens, openings = self._view.page.tokens, {word for words in self._title_words for word in words[:3]}
        for start, end in (*self._view.runs, *self._view.lines):
            if tokens[start].casefold() in openings and end - start <= _LONGEST_SUBJECT:
                yield start, end

    def _in_title(self, start: int, end: int) -> Clues:
        words, best = _WORD.findall(self._view.page.printed(start, end).casefold()), Clues()
        for title in self._title_words if words else ():
            known = set(title)
            inside = sum(word in known for word in words) / len(words)
            fills = len(known.intersection(words)) / max(len(known), 1)
            if inside > 0.6 or fills > 0.8:
                shared = min(len(words), len(title), 4)
                clues = {
                    FieldClue.IN_TITLE: ramp(inside, 0.5, 1),
                    FieldClue.OPENS_TITLE: (words[:shared] == title[:shared]) * max(ramp(fills, 0, 0.3), 0.5),
                    FieldClue.FILLS_TITLE: ramp(fills, 0.1, 0.9),
                }
                best = max(best, clues, key=total)
        return best

    @cached_property
    def place(self) -> Span | None:
        """Where the subject most likely stands."""
        view = self._view
        links = view.layout.around("a[href]")

        def rank(span: Span) -> tuple[float, int]:
            fixed = view.template.share(view, *span)
            return total(self.spans[span]) - 8 * fixed - 1.2 * bool(links[span[0]]), -span[0]

        best = max(self.spans, key=rank, default=None)
        return best if best and rank(best)[0] > 2 else None

    def nearness(self, position: int) -> float:
        if not self.place:
            return 0.3
        after, before = position - self.place[1], self.place[0] - position
        return (
            1 - ramp(after, 10, 250) if before <= 0 else max(0.7 * (1 - ramp(before, 5, 80)), 1 - before / 20)
        )

    @cached_property
    def content_tokens(self) -> int:
        """How many there are from the subject on, less menus and the like."""
        page, since = self._view.page, self.place[0] if self.place else 0
        runs = (run for run in self._view.runs if run[0] >= since)
        return sum(end - start for start, end in runs if not self.is_frame(page.owners[start])) or 1

    def is_frame(self, element: int) -> bool:
        """Whether it lies in a menu or the like. One that holds the subject or half the page is none."""
        return self._view.page.within(element, self._frames_the_page, self._frames)

    def _frames_the_page(self, element: int) -> bool:
        page = self._view.page
        if page.tags[element] not in _FRAME_TAGS and not _names_frame(self._view.layout.hint(element)):
            return False
        first, last = page.firsts[element], page.lasts[element]
        return not first <= self.place[0] < last if self.place else last - first < len(page.tokens) / 2


@lru_cache(maxsize=20_000)
def _names_frame(hint: str) -> bool:
    return bool(_FRAME_NAME.search(hint))
