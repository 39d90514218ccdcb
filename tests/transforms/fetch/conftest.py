import threading
from dataclasses import dataclass, replace
from itertools import groupby

import pytest

from schemas.fetch import FetchSettings
from tests.loopback_sites import dead_url, serve  # noqa: F401
from transforms.fetch.beam import ROUNDS
from transforms.fetch.jobs import Errand, Failure, Receipt, new_job, visit_host
from transforms.fetch.responses import ResponseCache


@dataclass
class Fetched:
    pages: dict
    """Responses, by the address that each goes by."""
    rejects: list

    @property
    def reasons(self):
        return {reject.source: reject.reason for reject in self.rejects}


@pytest.fixture
def fetch(tmp_path):
    """Runs the rounds of VisitHosts without a pipeline. Calls in one test share a cache."""

    def run(*urls, listed=True, crawl=False, **changes):
        settings = replace(FetchSettings(delay=0, backoff=0.001, attempts=3), **changes)
        mixed = [new_job(url, listed=listed, crawl=crawl) for url in urls]
        for number in range(1, ROUNDS + 1):
            jobs = sorted((job for job in mixed if isinstance(job, Errand)), key=lambda job: job.host)
            mixed = [outcome for outcome in mixed if not isinstance(outcome, Errand)]
            for host, group in groupby(jobs, lambda job: job.host):
                mixed += visit_host(host, group, settings, str(tmp_path), threading.Event(), number == ROUNDS)
        cache = ResponseCache(str(tmp_path))
        return Fetched(
            {done.url: cache.get(done.final_url) for done in mixed if isinstance(done, Receipt)},
            [failed.reject for failed in mixed if isinstance(failed, Failure)],
        )

    return run
