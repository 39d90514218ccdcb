"""The PTransforms, and the types that they take and give, for pipelines of your own.

examples/own_pipeline.py uses them.
"""

import os

from beam_pipelines.run.state import shards_of
from beam_pipelines.sources import index
from knowitall.jobs.paths import PathLike
from schemas.corpus import Document, Page, Reject
from schemas.facts import Contribution, Fact
from schemas.focus import Focus, focus_of_classes, load_focus
from schemas.mentions import Candidate
from schemas.search import CountRequest, HitCounts, Query, QuerySlice, SearchHit
from transforms.assess.assessor import Assessor
from transforms.assess.discriminators import Counts
from transforms.assess.features import train_feature
from transforms.chunk.beam import ChunkNounPhrases
from transforms.evidence.beam import ScoreNaiveBayes
from transforms.fetch.beam import FetchPages
from transforms.index.beam import EmbeddedEngine
from transforms.rules.beam import InstantiateRules
from transforms.search.beam import FanOutQueries, LoadDocuments, LookUpHitCounts

__all__ = [
    "Assessor",
    "Candidate",
    "ChunkNounPhrases",
    "Contribution",
    "CountRequest",
    "Counts",
    "Document",
    "Fact",
    "FanOutQueries",
    "FetchPages",
    "Focus",
    "HitCounts",
    "InstantiateRules",
    "LoadDocuments",
    "LookUpHitCounts",
    "Page",
    "Query",
    "QuerySlice",
    "Reject",
    "ScoreNaiveBayes",
    "SearchHit",
    "focus_of_classes",
    "load_focus",
    "open_index",
    "train_feature",
]


def open_index(path: PathLike) -> EmbeddedEngine:
    """What `knowitall index` stored, for FanOutQueries, LoadDocuments and LookUpHitCounts to ask."""
    return EmbeddedEngine(tuple(shards_of(index.state_of_index(os.fspath(path)).indexed, "")))
