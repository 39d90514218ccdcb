"""Whether the work of counting, for each megabyte, stays the same as shards are added.

    python -m benchmarks.counting CORPUS FOCUS [--shards 4 16 64] [--keep FOLDER]

The corpus is cut into shards of equal size. Each row takes the first few of them as its corpus, and counts
the candidates that the paper's rules find there, with five discriminators each, in one process. The rows take
turns, and times are the median of five. "found" is the lookups that had hits, which no routing can spare.
"routed" is the requests that shards got, and "unrouted" what they would get without keys.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import apache_beam as beam
import yaml
from apache_beam.metrics import MetricsFilter
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from runners.garbage import collecting_seldom
from runners.launcher import open_launcher
from runners.settings import RunnerSettings
from schemas.corpus import ReadOptions
from schemas.focus import Focus
from schemas.search import CountRequest
from transforms.chunk.tagger import tag_sentences
from transforms.corpus.beam import ConvertToDocuments, ReadPages
from transforms.corpus.listing import list_corpus
from transforms.index import phrases
from transforms.index.beam import METRICS, BuildShards, EmbeddedEngine
from transforms.index.store import Shard, shards_in
from transforms.language.model import find_model
from transforms.language.words import plurals
from transforms.rules.extractor import RuleExtractor
from transforms.rules.instantiate import rules_for
from transforms.rules.parser import shipped_templates
from transforms.rules.screen import Screen
from transforms.search.beam import LookUpHitCounts
from transforms.storage.beam import Spread

_REPEATS = 5
_DISCRIMINATORS = ("{many} such as {x}", "{many} like {x}", "{one} of {x}", "{x} {one}", "{x} is a {one}")


def prepare(corpus: str, focus: Focus, shards: Sequence[Shard]) -> None:
    """Indexes the corpus, and leaves each shard's size and candidates in its folder."""
    rules, model = rules_for(focus, shipped_templates("paper.rules")), find_model()

    def survey(shard: Shard) -> None:
        screen, extractor, documents = Screen(rules), RuleExtractor(rules), list(shard.documents())
        tagged = tag_sentences([s for document in documents for s in screen.sentences(document)], model)
        found = {(m.predicate, m.printed[0]) for s in tagged for m in extractor.mentions(s)}
        megabytes = sum(len(document.text.encode()) for document in documents) / 1e6
        Path(shard.folder, "survey.json").write_text(json.dumps([megabytes, sorted(found)]))

    with open_launcher(RunnerSettings()) as launcher:
        with launcher.pipeline("index") as pipeline:
            pages = pipeline | ReadPages(list_corpus(corpus), ReadOptions(), launcher.workers)
            _ = (pages.results | ConvertToDocuments()).results | BuildShards(shards)
        with launcher.pipeline("survey") as pipeline:
            _ = pipeline | Spread(shards) | beam.Map(survey)


def count(shards: Sequence[Shard], requests: Sequence[CountRequest]) -> tuple[float, dict[str, int]]:
    """CPU seconds, and the counters."""
    phrases._lookup.cache_clear()  # A run starts without.
    with tempfile.TemporaryDirectory() as scratch, collecting_seldom():
        started, pipeline = time.process_time(), beam.Pipeline(FnApiRunner())
        asked = pipeline | beam.Impulse() | beam.FlatMap(lambda _: requests)
        _ = asked | LookUpHitCounts(EmbeddedEngine(tuple(shards)), scratch)
        counters = pipeline.run().metrics().query(MetricsFilter().with_namespace(METRICS))["counters"]
        return time.process_time() - started, {c.key.metric.name: c.committed for c in counters}


def task_for(focus: Focus, shards: Sequence[Shard]) -> tuple[float, list[CountRequest]]:
    """The megabytes, and the requests."""
    surveys = [json.loads(Path(shard.folder, "survey.json").read_text()) for shard in shards]
    size = sum(megabytes for megabytes, _ in surveys)
    nouns = {name: (c.names[0], plurals(c.names[0])[0]) for name, c in focus.classes.items()}
    requests = [
        CountRequest(
            f"{predicate} {name}",
            (name,),
            tuple(
                d.format(x=name, one=nouns[predicate][0], many=nouns[predicate][1]) for d in _DISCRIMINATORS
            ),
        )
        for predicate, name in sorted({(p, name) for _, found in surveys for p, name in found if p in nouns})
    ]
    return size, requests


def report(focus: Focus, corpora: Sequence[Sequence[Shard]]) -> None:
    tasks = [(shards, *task_for(focus, shards)) for shards in corpora]
    # A pipeline costs something to start, which would flatter the larger corpora.
    tasks.append((corpora[0][:2], 0, []))
    turns = [[count(shards, requests) for shards, _, requests in tasks] for _ in range(_REPEATS)]
    *typical, (start_up, _) = (
        sorted(runs, key=lambda run: run[0])[_REPEATS // 2] for runs in zip(*turns, strict=True)
    )
    print("shards     MB candidates  CPU s/MB less start-up  lookups/MB  found/MB  routed/MB  unrouted/MB")
    for (shards, size, requests), (seconds, counters) in zip(tasks, typical, strict=False):
        print(
            f"{len(shards):6} {size:6.0f} {len(requests):10} {seconds / size:9.4f}"
            f" {(seconds - start_up) / size:13.4f} {counters['lookups'] / size:11.0f}"
            f" {counters['found'] / size:9.0f} {counters['routed'] / size:10.0f}"
            f" {len(requests) * len(shards) / size:12.0f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("focus", type=Path)
    parser.add_argument("--shards", type=int, nargs="+", default=[4, 16, 64])
    parser.add_argument("--keep", help="a folder for the shards, which a later call uses again")
    args = parser.parse_args()
    focus = Focus.model_validate(yaml.safe_load(args.focus.read_text()))
    with tempfile.TemporaryDirectory() as scratch:
        shards = shards_in(str(Path(args.keep or scratch).absolute()), max(args.shards))
        if not all(Path(shard.folder, "survey.json").exists() for shard in shards):
            prepare(args.corpus, focus, shards)
        report(focus, [shards[:number] for number in args.shards])


if __name__ == "__main__":
    main()
