"""Finding names in Arrow columns, whatever their case, accents and punctuation."""

import re
from collections.abc import Collection, Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from knowitall.results.text import ARGUMENT_SEPARATOR
from schemas.errors import InputError
from schemas.identity import name_key

NameKey = tuple[str, ...]
_TELEPHONE = re.compile(r"[+(]*(?:[0-9][ ()./-]*){7,}")
# Unicode does not take these apart into a plain letter and an accent.
_PLAIN = {
    "‘’ʼ": "'",
    "“”„": '"',
    "‐‑–—": "-",
    "ø": "o",
    "ß": "ss",
    "æ": "ae",
    "œ": "oe",
    "ł": "l",
    "đð": "d",
    "ı": "i",
}


def resolve_names(wanted: Sequence[str], known: Iterable[str]) -> list[str]:
    """The predicates or classes that were asked for, as the run spells them; all, if none was."""
    known = list(known)
    spellings = {name.casefold(): name for name in known}
    for name in wanted:
        if name.casefold() not in spellings:
            from schemas.user_files import did_you_mean  # Slow to import.

            raise InputError(f"this run has no class or relation '{name}'. {did_you_mean(name, known)}")
    chosen = (name if name in known else spellings[name.casefold()] for name in wanted)
    return list(dict.fromkeys(chosen)) or known


def split_name(name: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in name.split(ARGUMENT_SEPARATOR.strip()))


def search_key(name: str) -> NameKey:
    return tuple(map(name_key, split_name(name)))


def fact_names(facts: pa.Table) -> pa.Array:
    return pc.binary_join(facts["arguments"].combine_chunks(), ARGUMENT_SEPARATOR)


def spelled_as(facts: pa.Table, keys: Collection[NameKey]) -> list[tuple[int, NameKey]]:
    """Each row that has one of the keys: first those that have it as their name, then as an alias."""
    # Normalising every name in Python would take most of a second, so Arrow rules out nearly all first.
    squashed = {"".join(key).replace(" ", "").replace("the", "") for key in keys}
    squashed_keys = pa.array(sorted(squashed), pa.string())
    aliases = facts["aliases"].combine_chunks()
    found = []
    for names, rows in ((fact_names(facts), None), (aliases.flatten(), pc.list_parent_indices(aliases))):
        plain = pc.replace_substring(
            pc.replace_substring_regex(pc.ascii_lower(names), "[^a-z0-9+#]+", ""), "the", ""
        )
        possible = pc.indices_nonzero(
            pc.or_(pc.is_in(plain, squashed_keys), pc.invert(pc.string_is_ascii(names)))
        )
        positions = (possible if rows is None else rows.take(possible)).to_pylist()
        for row, name in zip(positions, names.take(possible).to_pylist(), strict=True):
            if (key := search_key(name)) in keys:
                found.append((row, key))
    return found


def has_text(column: pa.Array, text: str) -> pa.Array:
    """Whatever the case, accents and kind of quotation marks, or a telephone number's punctuation."""
    found = pc.match_substring(_folded(column), _folded(pa.array([text]))[0].as_py())
    if _TELEPHONE.fullmatch(text):
        digits = pc.replace_substring_regex(column, r"[ ().+/-]", "")
        return pc.or_(found, pc.match_substring(digits, re.sub(r"\D", "", text)))
    return found


def _folded(texts: pa.Array) -> pa.Array:
    texts = pc.utf8_lower(pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKD"), r"\p{Mn}+", ""))
    for letters, plain in _PLAIN.items():
        texts = pc.replace_substring_regex(texts, f"[{letters}]", plain)
    return texts


def any_item(lists: pa.Array, items_passing: pa.Array) -> pa.Array:
    """For each list, whether one of its items passes."""
    rows = pc.list_parent_indices(lists).filter(items_passing)
    return pc.is_in(pa.array(range(len(lists)), pa.int64()), rows)
