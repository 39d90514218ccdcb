"""What a sentence's dependency parse says of a statement."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from transforms.language.model import load_model
from transforms.relations.statements import Statement, near_arguments

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_HEDGE = re.compile(
    r"not|never|neither|nor|n[’']t|if|whether|unless|would|could|might|may|should|will|almost|false(?:ly)?|untrue"
    r"|reportedly|allege\w+|supposedly|propos(?:ed?|es|al|ing)|plan(?:s|ned|ning)?|pending|possible|potential"
    r"|attempt(?:s|ed|ing)?|tr(?:y|ies|ied|ying)|fail(?:s|ed)|abort(?:ed|ive)|abandoned|blocked|rumou?r(?:s|ed)?"
    r"|den(?:y|ied|ies)|intend(?:s|ed)|speculat\w+|prospective|unsuccessful(?:ly)?|cancell?ed|rejected|refus(?:es|ed)"
    r"|hop(?:es?|ed|ing)|want(?:s|ed)?|seek(?:s|ing)?|sought|expect(?:s|ed)|talks|considering|considers|scrapped"
)
_PLANNED = re.compile(
    r"agree[sd]?|agreement|offer(?:s|ed)?|bid|deal|declined|set|about|aim(?:s|ed)?|mov(?:es|ed)"
)
_SAYING = re.compile(
    r"(?:report|claim|rumou?r|suggestion|allegation|speculation|idea|belief)s?|stor(?:y|ies)|news"
)
_QUALIFYING = ("aux", "auxpass", "neg", "mark", "advmod", "amod", "acomp")
_DEPENDENT = ("xcomp", "ccomp", "acl", "pcomp", "prep", "dobj", "nsubj", "nsubjpass", "pobj")
_SHARED = ("conj", "appos")


class Grammar(NamedTuple):
    distance: int
    """The steps from one argument to the farthest other, not counting those along a list."""
    path: list[str]
    """The words on the way, in lower case."""
    is_hedged: bool


def parse(statements: Sequence[Statement], tagger: str) -> Iterator[Grammar]:
    nlp = load_model(tagger, "tok2vec", "parser")
    with nlp.memory_zone():
        # One at a time, so that a parse does not depend on its batch.
        parsed = {premise: nlp(premise) for premise in {statement.premise for statement in statements}}
        grammars = [_grammar(parsed[statement.premise], statement.spans) for statement in statements]
    return iter(grammars)


def _grammar(doc: "Doc", spans: Sequence[int]) -> Grammar:
    found = [
        doc.char_span(spans[at], spans[at + 1], alignment_mode="expand") for at in range(0, len(spans), 2)
    ]
    roots = [span.root if span else doc[0] for span in found]
    lines = [[root, *root.ancestors] for root in roots]
    shared = [token for token in lines[0] if all(token in line for line in lines)]
    path = list({token.i: token for line in lines for token in line if token not in shared[1:]}.values())
    between = [
        token for token in path if not any(span and span.start <= token.i < span.end for span in found)
    ]
    distance = sum(token.dep_ not in _SHARED for token in path) - 1 if shared else len(path) + 3
    return Grammar(distance, [token.lower_ for token in between], any(map(_is_hedged, between)))


def _is_hedged(token: "Token") -> bool:
    """Whether it, or what it is the content of, is denied, supposed or planned."""
    while True:
        words = (token, *(child for child in token.children if child.dep_ in _QUALIFYING))
        if any(_HEDGE.fullmatch(w.text if w.i else w.lower_) and not _is_not_only(w) for w in words):
            return True
        is_infinitive = any(child.lower_ == "to" and child.dep_ == "aux" for child in token.children)
        if is_infinitive and _PLANNED.fullmatch(token.head.lower_):
            return True
        # The parser takes the clause in "reports that A bought B" for a relative one.
        is_content = token.dep_ == "relcl" and _SAYING.fullmatch(token.head.lower_)
        if not (token.dep_ in _DEPENDENT or is_infinitive or is_content) or token.head == token:
            return False
        token = token.head


def _is_not_only(token: "Token") -> bool:
    return token.doc[token.i + 1 : token.i + 2].text == "only"


def seems_hedged(statement: Statement) -> bool:
    """For a sentence that is not parsed."""
    words = near_arguments(statement.skeleton).replace("n ' t", " not")
    words = re.sub(
        r"\bnot only\b|\b(?:in|of|on|last|since|until|by|early|late|mid|\d+) may\b|\bmay \d", "", words
    )
    return any(map(_HEDGE.fullmatch, words.split())) or bool(
        re.search(r"\b(?:agree[sd]?|offered) to\b", words)
    )
