"""A row of any table or JSON file as a Page, and which of a table's columns has the text."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from schemas.corpus import Page, ReadOptions, Reject
from transforms.corpus.payloads import HTML, STAGE, TEXT, page_from_payload, too_large
from transforms.corpus.sites import site_of

SAMPLE_ROWS = 200
"""How many rows the text column is chosen by."""

_SURROGATE = re.compile("[\ud800-\udfff]")
_TAG = re.compile(r"</[a-zA-Z]\w*>|<(p|br)\b")
# Chinese and Japanese have no spaces, and about two characters to a word.
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|\S*[^\W\d]\S*")
_SAMPLE_CHARACTERS = 2_000
_WORDS_IN_PROSE = 5
_WORDS_IN_A_PHRASE = 2.5


class NoTextColumn(Exception):
    """Its arguments are a Reject's reason and detail."""


def scrubbed(text: str) -> str:
    """Half a surrogate pair cannot be stored."""
    return _SURROGATE.sub("\ufffd", text)


def columns_for(names: Collection[str], *fields: str) -> list[str]:
    """Those of a table's columns that `page_from_row` would look in for `fields`."""
    wanted = {name.lower() for field in fields for name in (field, field.partition(".")[0])}
    return [name for name in names if name.lower() in wanted]


def count_words(value: object) -> int:
    return len(_WORD.findall(value[:_SAMPLE_CHARACTERS])) if isinstance(value, str) else 0


def is_prose(value: object) -> bool:
    return count_words(value) >= _WORDS_IN_PROSE


def with_text_column(sample: Mapping[str, Sequence[object]], options: ReadOptions) -> ReadOptions:
    """`options`, made to name the one column that has running text if they name none of the table's."""
    if columns_for(sample, options.text_field, options.html_field):
        return options
    if (options.text_field, options.html_field) != (ReadOptions().text_field, ReadOptions().html_field):
        raise no_text(sample, options)
    taken = columns_for(sample, *options.fields)
    texts = {
        name: [value for value in values if isinstance(value, str) and value.strip()]
        for name, values in sample.items()
    }
    words = {name: sum(map(count_words, own)) / len(own) for name, own in texts.items() if own}
    free = [name for name in words if name not in taken]
    likely = (
        [name for name in free if words[name] >= _WORDS_IN_PROSE]
        or [name for name in words if words[name] >= _WORDS_IN_PROSE]
        or [name for name in free if words[name] >= _WORDS_IN_A_PHRASE]
    )
    if not likely:
        raise no_text(sample, options)
    if len(likely) > 1:
        raise NoTextColumn(
            f"several text columns ({_listed(likely)})", "name the one to read with --text-field"
        )
    (name,) = likely
    if 2 * sum(bool(_TAG.search(text, 0, _SAMPLE_CHARACTERS)) for text in texts[name]) > len(texts[name]):
        return replace(options, html_field=name)
    return replace(options, text_field=name)


def no_text(fields: Collection[str], options: ReadOptions) -> NoTextColumn:
    detail = f"no text in '{options.text_field}' or '{options.html_field}'; see --text-field"
    return NoTextColumn("no text field", f"{detail}. The fields are: {_listed(fields)}")


def _listed(names: Collection[str]) -> str:
    return scrubbed(", ".join(list(names)[:20])[:300])


def field_of(row: Mapping[str, object], name: str) -> object:
    """By its exact name, else in any case, else as a dotted path into nested objects."""
    if name in row:
        return row[name]
    if (key := _keys_in_lower_case(tuple(row)).get(name.lower())) is not None:
        return row[key]
    outer, dot, inner = name.partition(".")
    nested = field_of(row, outer) if dot else None
    return field_of(nested, inner) if isinstance(nested, dict) else None


@lru_cache(maxsize=64)
def _keys_in_lower_case(keys: tuple[str, ...]) -> dict[str, str]:
    return {key.lower(): key for key in reversed(keys)}


@lru_cache(maxsize=64)
def _keys_for(keys: tuple[str, ...], fields: tuple[str, ...]) -> list[str | None]:
    """None for each field that a row with these keys cannot have. A file's rows mostly share their keys."""
    return [name if columns_for(keys, name) else None for name in fields]


def page_from_row(
    row: Mapping[str, object], source: str, default_url: str, options: ReadOptions, scrub: bool = False
) -> Page | Reject:
    text, html, url, title, site, row_id = [
        key and field_of(row, key) for key in _keys_for(tuple(row), options.fields)
    ]
    content = html or (html if text is None else text)
    if isinstance(content, bytes):
        page = page_from_payload(source, content, HTML if html else TEXT, options)
        if isinstance(page, Reject):
            return page
        content = page.html or page.text
    elif isinstance(content, list) and all(isinstance(paragraph, str) for paragraph in content):
        content = "\n\n".join(content)
    if not isinstance(content, str):
        if content is None and not columns_for(row, *(n for n in options.fields[:2] if "." not in n)):
            return Reject(source, STAGE, *no_text(row, options).args)
        held = "nothing" if content is None else scrubbed(repr(content)[:60])
        return Reject(source, STAGE, "no text field", f"in place of text it holds {held}; see --text-field")
    url, title, site = _label(url), _label(title), _label(site)
    if scrub:
        content, url, title, site = map(scrubbed, (content, url, title, site))
    limit = options.max_document_bytes
    if len(content) * 4 > limit and len(content.encode()) > limit:
        return too_large(source, options)
    url = url or default_url
    site = site or site_of(url)
    return Page(url, title, site, "" if html else content, content if html else None, row_id=_id_text(row_id))


def _label(value: object) -> str:
    return "" if not value or isinstance(value, list | dict) else str(value).strip()


def _id_text(value: object) -> str | None:
    """Spreadsheets, and pandas where a value is missing, hold whole numbers as floats."""
    if isinstance(value, float):
        value = int(value) if value.is_integer() else None if math.isnan(value) else value
    return None if value is None else scrubbed(str(value)).strip() or None
