"""knowitall's transforms in a pipeline of your own.

    knowitall index --corpus examples/sample/corpus --out runs/sample-index
    python examples/own_pipeline.py runs/sample-index

It finds the pages that say "cities such as", takes the names after those words, and scores each by how
often the corpus says "city of X". Further arguments go to Beam.
"""

import sys
import tempfile
from collections.abc import Iterator
from typing import Any

import apache_beam as beam

from knowitall import beam as knowitall

CUE = "cities such as"
DISCRIMINATOR = "city of X"


def sentences_with_cue(document: knowitall.Document) -> list[str]:
    return [sentence for sentence in document.text.split(". ") if CUE in sentence]


def names_after_cue(tagged: Any) -> Iterator[str]:
    cue = tagged.sentence.text.index(CUE)
    for phrase in tagged.noun_phrases():
        if phrase.kind == "proper" and tagged.tokens[phrase.head].start > cue:
            yield tagged.text(phrase.head, phrase.end)


def request_for(name: str) -> knowitall.CountRequest:
    return knowitall.CountRequest(key=name, names=(name,), phrases=(DISCRIMINATOR.replace("X", name),))


def to_candidate(answer: knowitall.HitCounts) -> tuple[knowitall.Candidate, knowitall.Counts]:
    name, (together,) = answer.key, answer.phrase_hits.values()
    candidate = knowitall.Candidate(name, "City", (name,), rules={CUE: 1}, documents=1, support=1)
    return candidate, knowitall.Counts(name, name, answer.hits, {DISCRIMINATOR: together})


def main(index_path: str, *beam_flags: str) -> None:
    index = knowitall.open_index(index_path)
    # For each example: the pages that have the phrase, and those that have the name.
    cities, others = [(2, 5), (1, 4), (3, 6), (1, 3)], [(0, 5), (0, 3), (0, 8), (0, 2)]
    feature = knowitall.train_feature(DISCRIMINATOR, "pmi-threshold", cities, others)
    assessor = knowitall.Assessor(precisions={CUE: 0.7}, features=(feature,))
    # Beam's default runner would download Prism, which takes jobs from the whole network.
    flags = ["--runner=FnApiRunner", *beam_flags]
    with tempfile.TemporaryDirectory() as scratch, beam.Pipeline(argv=flags) as pipeline:
        slices = pipeline | beam.Create([knowitall.QuerySlice(knowitall.Query((CUE,)))])
        hits = (slices | knowitall.FanOutQueries(index, scratch)).hits
        requests = (
            (hits | knowitall.LoadDocuments(index, scratch)).results
            | beam.FlatMap(sentences_with_cue)
            | knowitall.ChunkNounPhrases()
            | beam.FlatMap(names_after_cue)
            | beam.Distinct()
            | beam.Map(request_for)
        )
        _ = (
            (requests | knowitall.LookUpHitCounts(index, scratch)).results
            | beam.Map(to_candidate)
            | knowitall.ScoreNaiveBayes({"City": assessor})
            | beam.Map(lambda fact: print(f"{fact.probability:.2f} {fact.arguments[0]}"))
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
