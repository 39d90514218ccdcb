"""What a rule's literals give: search queries and discriminator phrases."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise, product

from schemas.search import Query
from transforms.language.words import article
from transforms.rules.model import TOPIC, Context, Rule

_MAX_WORDINGS = 32
_GAP = "\0"
_WORD = re.compile(r"[^\W_]")


def queries_for(rule: Rule, loose: bool) -> list[Query]:
    """Queries for the pages where a rule may match.

    The paper's query is one phrase, "is a film". A loose one also finds "is a French film".
    """
    if rule.keywords:
        return [Query(rule.keywords)]
    wordings = _wordings(rule, placeholders=False, loose=loose)
    phrases = (
        tuple(part.strip(" ,") for part in text.split(_GAP) if _WORD.search(part)) for text in wordings
    )
    return [Query(query) for query in dict.fromkeys(phrases) if query]


def discriminators_of(rule: Rule) -> list[str]:
    """The rule's wordings with its arguments as X and Y, such as "cities such as X"."""
    slots = [phrase.slot for phrase in rule.target.arguments]
    if TOPIC in slots or any(map(rule.required_text, slots)):
        return []
    if Context((":",)) in rule.pattern:  # Engines ignore the colon, so it would repeat another rule's.
        return []
    wordings = (text.strip(f"{_GAP} ") for text in _wordings(rule, placeholders=True, loose=False))
    return [text.replace(" 's", "'s").replace(" ,", ",") for text in wordings if _GAP not in text]


def _wordings(rule: Rule, placeholders: bool, loose: bool) -> Iterator[str]:
    choices: list[tuple[str, ...]] = []
    for element in rule.pattern:
        if isinstance(element, Context):
            # Engines ignore punctuation, but an optional word breaks a phrase.
            if not element.optional:
                choices.append(element.options)
            elif any(map(_WORD.search, element.options)):
                choices.append((_GAP,) if loose else element.options[-1:])
        elif text := rule.required_text(element.name):
            if rule.placeholder(element.name):
                text = _GAP + text + _GAP
            elif loose:  # Modifiers may come before a head, and a list's other items after it.
                text = _GAP + text + (_GAP if element.kind == "NPList" else "")
            choices.append((text,))
        else:
            choices.append(((placeholders and rule.placeholder(element.name)) or _GAP,))
    for words in islice(product(*choices), _MAX_WORDINGS):
        pairs = pairwise(words)
        if not any(a in ("a", "an") and b[0] not in f"{_GAP}XYZ" and article(b) != a for a, b in pairs):
            yield " ".join(words)
