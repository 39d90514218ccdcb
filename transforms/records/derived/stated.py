"""Values in markup and embedded JSON whose keys mean an attribute."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from transforms.records.derived.clues import Clues, FieldClue
from transforms.records.derived.fields import SUBJECT_KEYS, Field, Match
from transforms.records.derived.meaning import stems_of, words_of
from transforms.records.derived.subject import Subject
from transforms.records.markup import MAX_ITEMS, Item, Markup, Stated
from transforms.records.view import PageView

# schema.org's types for the page around a record.
_FURNITURE = frozenset(
    """breadcrumblist listitem website webpage searchaction entrypoint imageobject sitenavigationelement
    wpheader wpfooter wpsidebar comment review readaction commentaction""".split()  # noqa: SIM905
)
_ITEMS_READ = 400


def _wording(key: str) -> str:
    return " ".join(words_of(key))


def _meta_wording(name: str) -> str:
    parts = [part for part in name.replace(".", ":").split(":") if part != "amount"]
    return _wording(parts[-1]) if parts else ""


def markup_keys(view: PageView) -> set[str]:
    markup = view.markup
    items = islice((*markup.items, *markup.embedded), _ITEMS_READ)
    spelt = {key for _, item in items for key in item.spelt.values() if key[:1].isalpha() and len(key) < 30}
    return {*map(_wording, spelt), *map(_meta_wording, markup.meta)}


def _is_about(view: PageView, item: Item, subject: Subject) -> bool:
    names = (
        each.text for key in SUBJECT_KEYS for each in islice(view.markup.stated(item, key, -1, "text"), 1)
    )
    return any(map(subject.is_called, names))


class StatedValues:
    def __init__(self, fields: Sequence[Field], match: Callable[[str], Sequence[Match]]) -> None:
        self._fields, self._match = fields, match
        self._of_class: dict[frozenset[str], float] = {}

    def find(self, view: PageView, subject: Subject, *, is_list: bool) -> Iterator[tuple[int, Stated, Clues]]:
        """Each with the number of its attribute."""
        markup = view.markup
        for name, texts in markup.meta.items():
            for number, match in self._fitting(_meta_wording(name)):
                if not self._fields[number].subject and (match.words == 1 or match.meaning > 0.8):
                    clues = {FieldClue.KEY_WORDS: 0.5 * match.words, FieldClue.KEY_MEANING: match.meaning}
                    yield from (
                        (number, Stated(text, -1, markup.currency), clues) for text in texts[:50] if text
                    )
        parts: set[int] = set()
        every = [*markup.items, *markup.embedded]
        subjects = {at for at, (_, item) in enumerate(every[:_ITEMS_READ]) if _is_about(view, item, subject)}
        own_types = {every[at][0] for at in subjects if at < len(markup.items)} - {frozenset()}
        for at, (types, item) in enumerate(every):
            is_another = (
                types in own_types and at not in subjects and not item.keys().isdisjoint(SUBJECT_KEYS)
            )
            if id(item) in parts or (types and types <= _FURNITURE) or (is_another and not is_list):
                continue
            # A site may give the record another type than its class, as a shop does a book.
            of_class = self._is_of_class(types) or 0.7 * (at in subjects)
            found = list(self._of_item(markup, item, at, of_class, parts))
            # A script's JSON holds much else, so one key alone says little.
            is_sure = at < len(markup.items) or of_class or len({number for number, _, _ in found}) > 1
            trust = 1.0 if is_sure else 0.55
            for number, stated, match in found:
                is_name = bool(self._fields[number].subject) and not of_class
                # Everything has a name.
                scale = trust * (0.5 if is_name and len({n for n, _, _ in found}) < 2 else 1)
                clues = {
                    FieldClue.KEY_WORDS: scale * match.words,
                    FieldClue.KEY_MEANING: scale * match.meaning,
                }
                yield number, stated, clues | {FieldClue.KEY_OF_CLASS: of_class * min(match.strength, 1)}

    def _of_item(
        self, markup: Markup, item: Item, at: int, of_class: float, parts: set[int]
    ) -> Iterator[tuple[int, Stated, Match]]:
        """Its own properties and, for a record of the class, those of its parts, such as its offers."""
        holders = [(item, 0)]
        for holder, depth in holders:
            for key, spelt in holder.spelt.items():
                for number, match in self._fitting(_wording(spelt)) if key[:1] != "@" else ():
                    field = self._fields[number]
                    if not (depth and (field.subject or field.spec.type in ("url", "image"))):
                        yield from (
                            (number, s, match) for s in markup.stated(holder, key, at, field.spec.type)
                        )
                if of_class and depth < 2 and len(holders) < MAX_ITEMS // 100:
                    inner = [each for each in markup.values(holder, key) if isinstance(each, Item)]
                    for each in inner[:1] if len(inner) == 1 or key == "offers" else ():
                        if key not in _FURNITURE and not self._is_of_class(frozenset([key])):
                            parts.add(id(each))
                            holders.append((each, depth + 1))

    def _fitting(self, key: str) -> Iterator[tuple[int, Match]]:
        matches = self._match(key)
        best = max((match.strength for match in matches), default=0)
        for number, field in enumerate(self._fields):
            if (field.subject and key in SUBJECT_KEYS) or (
                field.spec.type == "url" and key == "url" and field.is_own_link
            ):
                yield number, Match(1.0, 1.0)
            elif matches and matches[number].strength == best > 0.45 and key not in SUBJECT_KEYS:
                yield number, matches[number]

    def _is_of_class(self, types: frozenset[str]) -> float:
        if types not in self._of_class:
            field = self._fields[0]
            own = "".join(stems_of(field.class_phrase))
            near = float(any(len(own) > 2 and own in name for name in types))
            if not near and field.meaning and len(self._of_class) < _ITEMS_READ and any(types):
                vectors = field.meaning.vectors([field.class_phrase, *sorted(filter(None, types))])
                near = 0.7 * bool((vectors[1:] @ vectors[0]).max() > 0.45)
            self._of_class[types] = near
        return self._of_class[types]
