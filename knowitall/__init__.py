"""Facts and records with probabilities and evidence, from text and web pages.

These names and the PTransforms in `knowitall.beam` are the public API. Each is imported on first use.
"""

import importlib
from typing import TYPE_CHECKING

from runners.garbage import collecting_seldom

if TYPE_CHECKING:
    from beam_pipelines.run.progress import Progress
    from knowitall.drafting.sources import draft
    from knowitall.jobs.discover import add, discover, rescore
    from knowitall.jobs.extract import extract, train
    from knowitall.jobs.index import index
    from knowitall.results import RunResult, open_run
    from runners.settings import RunnerSettings
    from schemas.corpus import ReadOptions
    from schemas.discover import DiscoverSettings
    from schemas.engines import EngineSettings
    from schemas.errors import InputError, RunError
    from schemas.fetch import FetchSettings

__all__ = [
    "DiscoverSettings",
    "EngineSettings",
    "FetchSettings",
    "InputError",
    "Progress",
    "ReadOptions",
    "RunError",
    "RunResult",
    "RunnerSettings",
    "add",
    "discover",
    "draft",
    "extract",
    "index",
    "open_run",
    "rescore",
    "train",
]

_EXPORTS = {
    "beam_pipelines.run.progress": ("Progress",),
    "knowitall.drafting.sources": ("draft",),
    "knowitall.jobs.discover": ("add", "discover", "rescore"),
    "knowitall.jobs.extract": ("extract", "train"),
    "knowitall.jobs.index": ("index",),
    "knowitall.results": ("RunResult", "open_run"),
    "runners.settings": ("RunnerSettings",),
    "schemas.corpus": ("ReadOptions",),
    "schemas.discover": ("DiscoverSettings",),
    "schemas.engines": ("EngineSettings",),
    "schemas.errors": ("InputError", "RunError"),
    "schemas.fetch": ("FetchSettings",),
}

# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name):
        for module, names in _EXPORTS.items():
            if name in names:
                with collecting_seldom():
                    return getattr(importlib.import_module(module), name)
        raise AttributeError(f"module 'knowitall' has no attribute '{name}'")


def __dir__() -> list[str]:
    return list(__all__)
