"""What the driver decides between two cycles."""

from collections import Counter

from beam_pipelines.discover.cycles import bind_instances, schedule_for, steer, with_figures
from beam_pipelines.discover.score import Scored
from knowitall.jobs.discover_plan import plan_for
from schemas.discover import DiscoverSettings
from schemas.focus import Focus
from schemas.manifest import CycleSummary

FOCUS = Focus(
    classes=["City", "Country"],
    relations={"capitalOf": {"arguments": ["City", "Country"], "names": "capital"}},
)
PLAN = plan_for(FOCUS, DiscoverSettings(method="paper"), {})


def test_a_predicate_is_cut_off_once_a_hundred_facts_are_mostly_noise():
    noise = [0.95] + [0.01] * 99
    totals = Counter({"facts City": 300, "facts Country": 300, "facts capitalOf": 99, "2 sure Country": 30})
    recent = {
        "recent City": noise,
        "recent Country": [0.95] * 10 + [0.01] * 90,
        "recent capitalOf": noise[:99],
    }
    scored, schedule = Scored(None, totals, recent), schedule_for(PLAN, loose=False)
    summaries = [with_figures(CycleSummary(2, name, 60, 0, 0, 0, None), scored) for name in FOCUS.predicates]
    steer(schedule, scored, summaries, cutoff=None)
    assert not schedule.stopped and schedule.yields == {"City": 0, "Country": 0.5, "capitalOf": 0}
    steer(schedule, scored, summaries, cutoff=0.05)
    assert schedule.stopped == {"City": "its signal-to-noise ratio fell to 0.01"}
    assert schedule.open_queries().keys() == {"Country", "capitalOf"}


def test_a_relation_s_queries_are_aimed_at_the_instances_found_so_far():
    schedule = schedule_for(PLAN, loose=False)
    before = set(schedule.open_queries()["capitalOf"])
    bind_instances(PLAN, schedule, Scored(None, Counter(), {"best Country": [["Peru"]]}), False, set())
    added = [" ".join(query.phrases) for query in set(schedule.open_queries()["capitalOf"]) - before]
    assert all("Peru" in text for text in added) and any("capital of Peru" in text for text in added)
