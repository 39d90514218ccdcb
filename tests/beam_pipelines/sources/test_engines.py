"""Outside engines inside real pipelines."""

from contextlib import contextmanager
from itertools import pairwise

import pytest
from apache_beam.internal.cloudpickle import cloudpickle

from beam_pipelines.run.directory import start_run
from beam_pipelines.run.inputs import Inputs
from beam_pipelines.run.progress import Progress
from beam_pipelines.sources.engines import remote_sources
from runners.launcher import open_launcher
from runners.settings import RunnerSettings
from schemas.engines import EngineSettings
from schemas.fetch import FetchSettings
from schemas.search import CountRequest, HitCounts, Query, QuerySlice
from tests.engine_servers import KEY, Brave, InfiniGram, Searxng, Wiki
from transforms.search.beam import FanOutQueries, LookUpHitCounts
from transforms.storage.beam import Spread, WriteDataset
from transforms.storage.dataset import Dataset

TEXTS = [f"Cities such as Town{n} are old." for n in range(8)]


@contextmanager
def opened(folder, launcher, *engines, counter=None, **fetch):
    with start_run(str(folder), "discover", {}, Inputs(), launcher, Progress()) as run:
        yield remote_sources(EngineSettings(engines, counter, FetchSettings(**fetch)), run)


def test_a_rate_holds_across_workers_and_pipelines(tmp_path):
    slices = [QuerySlice(Query((f"such as Town{n}",))) for n in range(8)]
    requests = [CountRequest(str(n), (f"Town{n}",)) for n in range(8)]
    counts = Dataset(str(tmp_path / "counts"), HitCounts, 1)
    with (
        Wiki(TEXTS) as wiki,
        open_launcher(RunnerSettings(workers=2)) as launcher,
        opened(tmp_path / "run", launcher, wiki.spec("rate=20/s")) as sources,
    ):
        with launcher.pipeline("search") as pipeline:
            _ = pipeline | Spread(slices) | FanOutQueries(sources.finder, str(tmp_path))
        with launcher.pipeline("count") as pipeline:
            answers = pipeline | Spread(requests) | LookUpHitCounts(sources.counter, str(tmp_path))
            _ = answers.results | WriteDataset(counts)
    assert [it.hits for it in counts.read(0)] == [1] * 8
    gaps = [later.time - earlier.time for earlier, later in pairwise(wiki.log)]
    assert len(gaps) == 16 and min(gaps) >= 0.05


def test_what_is_sent_to_workers_has_no_key(tmp_path, launcher, monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", KEY)
    with Brave() as brave, opened(tmp_path, launcher, brave.spec()) as sources:
        pickled = cloudpickle.dumps(sources)
    assert brave.log[0].headers["X-Subscription-Token"] == KEY
    assert brave.url.encode() in pickled and KEY.encode() not in pickled


def test_the_cost_of_a_run_is_told_for_each_engine(tmp_path, launcher):
    with Wiki() as wiki, Searxng() as web, InfiniGram() as counter:
        engines = wiki.spec("rate=100/s"), web.spec()
        with opened(tmp_path, launcher, *engines, counter=counter.spec("rate=50/s")) as sources:
            cost = sources.describe_cost(queries=20, pages=2000, counts=9000)
    assert f"about 62 to mediawiki={wiki.url}/w/api.php (at least 1 s at 100 a second)" in cost
    assert f"about 110 to searxng={web.url};" in cost
    assert f"about 9,000 to infini-gram={counter.url} (at least 3 minutes" in cost
    assert "about 1,000 to the pages found" in cost
    assert (sources.default_max_pages, sources.default_max_counts) == (300, 500)


@pytest.mark.parametrize(("kinds", "counts"), [((Searxng,), False), ((Searxng, Wiki), True)])
def test_the_first_engine_that_can_count_is_the_counter(tmp_path, launcher, kinds, counts):
    with Searxng() as web, Wiki() as wiki:
        specs = [server.spec() for server in (web, wiki) if isinstance(server, kinds)]
        with opened(tmp_path, launcher, *specs) as sources:
            assert (sources.counter is not None) == counts
