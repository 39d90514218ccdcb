"""What the driver decides between two cycles."""

from collections import Counter
from types import SimpleNamespace

from beam_pipelines.driver import _bind_instances, _steer, schedule_for, summarise
from beam_pipelines.settling import Settled
from schemas.focus import Focus
from schemas.manifest import CycleSummary
from transforms.rules.instantiate import rules_for
from transforms.rules.parser import shipped_templates

FOCUS = Focus(
    classes=["City", "Country"],
    relations={"capitalOf": {"arguments": ["City", "Country"], "names": "capital"}},
)
STUDY = SimpleNamespace(focus=FOCUS, rules=rules_for(FOCUS, list(shipped_templates("paper.rules"))))


def test_a_predicate_is_cut_off_once_a_hundred_facts_are_mostly_noise():
    noise = [0.95] + [0.01] * 99
    totals = Counter({"facts City": 300, "facts Country": 300, "facts capitalOf": 99, "2 sure Country": 30})
    recent = {
        "recent City": noise,
        "recent Country": [0.95] * 10 + [0.01] * 90,
        "recent capitalOf": noise[:99],
    }
    settled, schedule = Settled(None, totals, recent), schedule_for(STUDY, loose=False)
    summaries = [summarise(settled, CycleSummary(2, name, 60, 0, 0, 0, None)) for name in FOCUS.predicates]
    _steer(schedule, settled, summaries, cutoff=None)
    assert not schedule.stopped and schedule.yields == {"City": 0, "Country": 0.5, "capitalOf": 0}
    _steer(schedule, settled, summaries, cutoff=0.05)
    assert schedule.stopped == {"City": "its signal-to-noise ratio fell to 0.01"}
    assert schedule.open_queries().keys() == {"Country", "capitalOf"}


def test_a_relation_s_queries_are_aimed_at_the_instances_found_so_far():
    schedule = schedule_for(STUDY, loose=False)
    before = set(schedule.open_queries()["capitalOf"])
    _bind_instances(
        STUDY, schedule, Settled(None, Counter(), {"best Country": [(["Peru"], 9)]}), False, set()
    )
    added = [" ".join(query.phrases) for query in set(schedule.open_queries()["capitalOf"]) - before]
    assert all("Peru" in text for text in added) and any("capital of Peru" in text for text in added)
