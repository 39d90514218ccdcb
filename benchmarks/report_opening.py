"""How long reports take to open in Chromium: the page's processor time, until the first row is explained.

python -m benchmarks.report_opening [REPORT.html ...]

Without a file, it makes a report of 100,000 invented facts. It needs the test extra, and Chromium.
"""

import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from tests.chromium import chromium
from tests.made_runs import facts_run, knowitall, many_facts

_REPEATS = 5


def page_seconds() -> float:
    commands = ((own, " ".join(own.cmdline())) for own in psutil.Process().children(recursive=True))
    pages = (own for own, line in commands if "--type=renderer" in line and "top-chrome" not in line)
    return sum(sum(own.cpu_times()[:2]) for own in pages)


def measure(reports: list[Path]) -> None:
    seconds: dict[Path, list[float]] = {report: [] for report in reports}
    with chromium() as browser:
        for report in reports * _REPEATS:
            with browser.new_page() as page:
                page.wait_for_timeout(1500)  # For the browser's own start, and the last page's end.
                before = page_seconds()
                page.goto(report.resolve().as_uri())
                page.wait_for_selector("#details h2")
                seconds[report].append(page_seconds() - before)
    for report, own in seconds.items():
        figures = f"median {statistics.median(own):.2f} s, from {min(own):.2f} to {max(own):.2f}"
        print(f"{report.name}: {report.stat().st_size / 1e6:.1f} MB, {figures}")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        if not sys.argv[1:]:
            knowitall("report", facts_run(Path(scratch), many_facts(100_000)))
        measure([*map(Path, sys.argv[1:])] or [Path(scratch, "report.html")])
