"""Queries for engines that take one string, in which a name cannot act as an operator."""

import re
import unicodedata

from schemas.search import Query
from transforms.fetch.retry import RequestFailed

_JOINERS = ".'&+#-"
# A word begins with a letter or digit, since engines read marks such as - and ! there as operators.
_WORD = re.compile(r"[^ .'&+#-]+(?:[.'&-][^ .'&+#-]+)*[+#]*")


def plain_words(phrase: str) -> str:
    """The words of a phrase, with no punctuation but that of "O'Hare", "AT&T" and "C++"."""
    text = unicodedata.normalize("NFKC", phrase).replace("’", "'")
    text = "".join(c if c in _JOINERS or unicodedata.category(c)[0] in "LMN" else " " for c in text)
    if not (words := _WORD.findall(text)):
        raise RequestFailed("phrase has no words", phrase)
    return " ".join(words)


def query_string(query: Query, *, bare_exclusions: bool = False) -> str:
    """Each phrase in quotes. `bare_exclusions` is for engines that only know a minus before a word."""
    parts = [f'"{plain_words(phrase)}"' for phrase in query.phrases]
    for words in map(plain_words, query.excluded):
        parts.append(f"-{words.lower()}" if bare_exclusions and words.isalpha() else f'-"{words}"')
    return " ".join(parts)


def describe_query(query: Query) -> str:
    """The query as rejects name it."""
    return " ".join([*(f'"{phrase}"' for phrase in query.phrases), *(f'-"{it}"' for it in query.excluded)])
