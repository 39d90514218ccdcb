"""The reader tests a sample of statements against their claims, and a student learns their phrasing."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy import sparse, special

from schemas.corpus import Reject
from schemas.focus import Focus
from schemas.identity import fact_id, hash64
from schemas.mentions import BY_READER, BY_RELATION, Mention
from transforms.assess.assessor import logit, sigmoid
from transforms.evidence.statements import belief
from transforms.learn.linear import Folds
from transforms.learn.reader import UNANSWERED
from transforms.models.encoder import Floats, Integers, entailment
from transforms.models.hub import Models
from transforms.models.server import ChatServer
from transforms.names.profiles import hashed
from transforms.relations.claims import Claim
from transforms.relations.grammar import parse, seems_hedged
from transforms.relations.statements import UNDERSTOOD, Statement

POOL_STATEMENTS = 40_000
"""Of all relations together: those that the reader's are chosen from."""

_PENALTY = 1.0
_LEAST_BELIEF, _LEAST_UNREAD_CHANCE = 0.02, 0.15
"""What a statement needs to be kept. A large corpus has millions that were not read."""
_ARGUMENT_BELIEF = 0.5
_MAX_LOG_ODDS = 6.0
_SURELY = 3.0
"""Up to these log odds the reader often agrees with what is only plausible. Past them it is seldom wrong."""
_NO_LEAD, _CLEAR_LEAD = 0.5, 2.0
_ANSWERS_FOR_HALF_TRUST = 100


@dataclass(frozen=True, slots=True)
class Answer:
    """What the reader made of a statement."""

    stated: float
    """The log odds that the sentence says so."""
    distance: int
    cue: float
    """How near to the claim's words one on the way between the arguments comes."""
    is_hedged: bool


Names = tuple[str, ...]
Answers = Mapping[int, Answer]
"""By `key_of` their statement."""


def key_of(statement: Statement) -> int:
    """The same for copies of a sentence, and for a rule's statement and the finder's."""
    return hash64(statement.mention.fact_id, statement.premise) >> 1


def priority(statement: Statement) -> float:
    """Whether it is worth reading, before anything is learned."""
    tokens = statement.skeleton.split()
    places = [number for number, token in enumerate(tokens) if token in ("<0>", "<1>")] or [0]
    lot = (key_of(statement) + 0.5) / 2**63
    nearness = -math.log1p(places[-1] - places[0]) * 0.7
    return (
        3 * statement.cue + math.log(statement.chance) + nearness - math.log(-math.log(min(lot, 1 - 1e-12)))
    )


def rank(statement: Statement) -> tuple[object, ...]:
    return -priority(statement), key_of(statement), statement.mention.url, statement.skeleton


def ranked(pool: Iterable[Statement]) -> dict[str, list[Statement]]:
    """By relation, from the highest priority down."""
    relations: dict[str, list[Statement]] = {}
    for statement in sorted(pool, key=lambda each: (each.mention.predicate, rank(each))):
        relations.setdefault(statement.mention.predicate, []).append(statement)
    return relations


def read(
    statements: Sequence[Statement],
    claims: Mapping[str, Sequence[Claim]],
    models: Models,
    server: ChatServer | None,
    focus: Focus,
) -> Iterator[tuple[int, Answer] | Reject]:
    chosen = [claims[s.mention.predicate][s.claim] for s in statements]

    def ask(rows: Iterable[int], order: Callable[[Names], Names]) -> list[float | None]:
        asked = [(statements[n], chosen[n].about(order(statements[n].mention.arguments))) for n in rows]
        return _ask_server(asked, server, focus) if server else _ask_checker(asked, models.checker)

    answers = ask(range(len(statements)), tuple)
    # A reader half believes "B bought A" too. The direction that it clearly prefers is the one stated.
    doubted = [
        n
        for n, (s, answer) in enumerate(zip(statements, answers, strict=True))
        if answer and answer > 0 and len(set(focus.relations[s.mention.predicate].arguments[:2])) == 1
    ]
    for n, other in zip(doubted, ask(doubted, lambda names: (*names[1::-1], *names[2:])), strict=True):
        if other and (own := answers[n]):
            answers[n] = float(np.interp(other - own, (_NO_LEAD, _CLEAR_LEAD), (own, -other)))
    for s, claim, stated, grammar in zip(
        statements, chosen, answers, parse(statements, models.tagger), strict=True
    ):
        if isinstance(stated, float):
            cue = max((claim.cues.get(word, 0) for word in grammar.path), default=0)
            yield key_of(s), Answer(round(stated, 2), grammar.distance, cue, grammar.is_hedged)
        else:
            yield Reject(s.mention.url, "reader", UNANSWERED, s.premise)


def _ask_checker(asked: Sequence[tuple[Statement, str]], checker: str) -> list[float | None]:
    """The log odds that each statement says what its claim does."""
    return list(entailment([(s.premise, claim) for s, claim in asked], checker).tolist()) if asked else []


def _ask_server(
    asked: Sequence[tuple[Statement, str]], server: ChatServer, focus: Focus
) -> list[float | None]:
    questions = [
        (
            f"Text: {s.premise}\nDoes the text state this as a fact? {claim}{f' ({note})' if note else ''}",
            ["yes", "no"],
        )
        for s, claim in asked
        for note in [focus.relations[s.mention.predicate].description]
    ]
    return [logit(min(max(each[0], 1e-3), 1 - 1e-3)) if each else None for each in server.choose(questions)]


def phrasing(statement: Statement) -> list[str]:
    """The features of how its arguments are joined."""
    tokens = ["0" if token.isdigit() else token for token in statement.skeleton.split()]
    places = [number for number, token in enumerate(tokens) if token[0] == "<" and token[1:-1].isdigit()]
    order = "".join(tokens[place][1:-1] for place in places)
    features = [order, f"referred {statement.is_referred}", f"cue {round(statement.cue * 4)} {order}"]
    for left, right in pairwise(places):
        between = tokens[left + 1 : right]
        # A list is as good as its first item.
        bare = [token for token in between if token[0] != "<" and token not in (",", "and", "(", ")", "0")]
        features += [f"apart {min(len(between), 40).bit_length()}", f"words {min(len(bare), 9)} {order}"]
        features += [
            f"{order} all {' '.join(bare)}",
            f"{order} last {bare[-1:]}",
            f"{order} last {bare[-2:]}",
        ]
        features += [
            f"{order} first {bare[:1]}",
            f"{order} first {bare[:2]}",
            *(f"{order} {t}" for t in set(between)),
        ]
    for place in places:
        before, after = tokens[max(0, place - 2) : place], tokens[place + 1 : place + 3]
        features += [f"{side} {tokens[place]}" for side in (before[-1:], before)]
        features += [f"{tokens[place]} {side}" for side in (after[:1], after)]
    return features + [f"before {token}" for token in set(tokens[: min(places, default=0)][-6:])]


@dataclass(frozen=True)
class Phrasings:
    """One relation's student."""

    model: Folds
    trust: float
    """From 0 to 1. A few dozen answers teach more noise than phrasing."""

    @classmethod
    def learn(cls, statements: Sequence[Statement], answers: Answers) -> "Phrasings":
        known = [statement for statement in statements if key_of(statement) in answers]
        targets = np.array([truth(answers[key_of(statement)]) for statement in known], np.float32)
        model = Folds.fit(*_rows(known), targets[:, None], _PENALTY, least_rows=2)
        return cls(model, len(known) / (len(known) + _ANSWERS_FOR_HALF_TRUST))

    def log_odds(self, statements: Sequence[Statement]) -> Floats:
        return (self.model.log_odds(*_rows(statements))[:, 0] * np.float32(self.trust)).round(3)


def truth(answer: Answer) -> float:
    return 0.0 if answer.is_hedged else float(special.expit(answer.stated - 1))


def _rows(statements: Sequence[Statement]) -> tuple[sparse.csr_array, Integers]:
    """Their features, and what puts all statements of a sentence in one fold."""
    hashes = [hash64(statement.mention.sentence) >> 1 for statement in statements]
    return hashed(list(map(phrasing, statements))).minimum(1), np.array(hashes, np.int64)


def next_statements(pool: Iterable[Statement], answers: Answers, count: int) -> list[Statement]:
    """Each relation takes in turn its most promising unread statement."""
    turns = []
    for statements in ranked(pool).values():
        # A rule and the finder may give one sentence. Of two answers for one key, either could win.
        distinct: dict[int, Statement] = {}
        for statement in statements:
            distinct.setdefault(key_of(statement), statement)
        unread = [statement for key, statement in distinct.items() if key not in answers]
        if len(unread) < len(distinct) and unread:
            # A fact that is believed already gains little from another sentence.
            believed = {
                s.mention.fact_id for s in statements if (a := answers.get(key_of(s))) and truth(a) > 0.9
            }
            promise = special.log_expit(Phrasings.learn(statements, answers).log_odds(unread))
            merits = promise + [
                priority(s) / 4 + math.log(s.chance) / 2 - (s.mention.fact_id in believed) for s in unread
            ]
            unread = [unread[number] for number in np.argsort(-merits, kind="stable")]
        turns += list(enumerate(unread[:count]))
    return [statement for _, statement in sorted(turns, key=lambda entry: entry[0])[:count]]


def weighed(
    statements: Sequence[Statement],
    answers: Answers,
    student: Phrasings | None,
    classes: Sequence[str],
    backlog: float,
) -> Iterator[Mention]:
    """The mentions of one relation's statements that may hold, and those of their arguments' classes.

    `backlog` goes from 0, where only poor statements are left unread, to 1, where nearly all are.
    """
    phrased = student.log_odds(statements).tolist() if student else [0.0] * len(statements)
    for statement, log_odds in zip(statements, phrased, strict=True):
        answer, is_ruled = answers.get(key_of(statement)), statement.mention.rule != BY_READER
        promise = sigmoid(log_odds + statement.cue - statement.other_sense) * statement.chance
        if not (answer or is_ruled or promise >= _LEAST_UNREAD_CHANCE):
            continue
        if answer.is_hedged if answer else seems_hedged(statement):
            continue
        mention = replace(
            statement.mention, clues=_clues(statement, log_odds, answer, backlog) if student else {}
        )
        chance = belief(mention) if student else 1.0
        if is_ruled or chance * statement.chance**0.5 >= _LEAST_BELIEF:
            yield mention
            if is_ruled or chance >= _ARGUMENT_BELIEF:
                yield from (_of_argument(mention, n, kind, chance) for n, kind in enumerate(classes))


def _clues(statement: Statement, phrased: float, answer: Answer | None, backlog: float) -> dict[str, float]:
    understood = float(UNDERSTOOD in statement.skeleton)
    clues = {
        "phrased": phrased,
        "referred": float(statement.is_referred),
        "understood": understood,
        "other_sense": statement.other_sense,
        "piece": statement.pieces,
        "among_many": backlog,
    }
    if answer:
        clues["stated"] = max(-_MAX_LOG_ODDS, min(answer.stated, _MAX_LOG_ODDS))
        clues["surely"] = max(0, clues["stated"] - _SURELY)
        clues |= {"distance": math.log1p(max(0, answer.distance - 1)), "cue": answer.cue}
    else:
        alone = {"unread": 1, "cue_alone": statement.cue, "understood_alone": understood}
        clues |= {source: value * backlog for source, value in alone.items()} | {"passed_over": 1 - backlog}
    return {source: round(value, 3) for source, value in clues.items() if value or source == "phrased"}


def _of_argument(mention: Mention, number: int, kind: str, chance: float) -> Mention:
    """What is acquired is likely a company."""
    name, printed, value = (
        mention.arguments[number],
        mention.printed[number],
        mention.values[number : number + 1],
    )
    at = mention.sentence.find(printed, mention.start)
    start, end = (at, at + len(printed)) if at >= 0 else (mention.start, mention.end)
    return replace(
        mention,
        fact_id=fact_id(kind, [name]),
        predicate=kind,
        arguments=(name,),
        printed=(printed,),
        rule=BY_RELATION,
        start=start,
        end=end,
        clues={"value": 1.0} if any(value) else {"related": round(chance, 3)},
        values=value * any(value),
        units=mention.units[number : number + 1] * any(value),
    )
