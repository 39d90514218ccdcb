"""From --urls and --sites to the run's WARC files. Every address is that of a test's own server."""

import argparse
from dataclasses import replace

import pytest

from beam_pipelines.run.directory import start_run
from beam_pipelines.run.inputs import Inputs
from beam_pipelines.run.progress import Progress
from beam_pipelines.sources.crawl import check_fetch_settings, fetch_corpus
from knowitall.fetch_options import add_fetch_options, fetch_settings
from runners.launcher import open_launcher
from runners.settings import RunnerSettings
from schemas.corpus import Page, ReadOptions
from schemas.errors import InputError, RunError
from tests.loopback_sites import Reply, links, redirect, serve  # noqa: F401
from transforms.corpus.formats import FileSlice, read_slice
from transforms.corpus.listing import list_corpus

# ruff: noqa: F811


@pytest.fixture
def settings_of(tmp_path):
    """Parses flags. Each keyword is a flag whose file has those lines."""

    def parse(*flags, **lists):
        for name, lines in lists.items():
            (tmp_path / name).write_text("\n".join(lines))
            flags += (f"--{name}", str(tmp_path / name))
        add_fetch_options(parser := argparse.ArgumentParser())
        settings = fetch_settings(parser.parse_args(["--delay", "0", *flags]))
        check_fetch_settings(settings)
        return replace(settings, attempts=2, backoff=0)

    return parse


def crawl(out, launcher, settings):
    with start_run(str(out), "extract", settings.identity(), Inputs(), launcher, Progress()) as run:
        fetched = fetch_corpus(run, settings)
    assert [file.path for file in fetched.files] == [file.path for file in list_corpus(str(out / "pages"))]
    read = [item for file in fetched.files for item in read_slice(FileSlice(file), ReadOptions())]
    reasons = sorted(reject.reason for dataset in fetched.rejects for reject in dataset)
    return {page.url: page.html for page in read if isinstance(page, Page)}, reasons


def test_pages_are_saved_as_warc_and_never_asked_for_again(serve, settings_of, launcher, tmp_path):
    shell = '<div id="root"></div><script src="a.js"></script>'
    shop = serve({"/": links("/contact", "/news"), "/contact": "Call us", "/news": "News"})
    other = serve({"/old": redirect("/app"), "/app": shell})
    urls = [other.url + "/old", other.url + "/gone", "ask Bob"]
    settings = settings_of("--follow", "contact", sites=[shop.url], urls=urls)
    first = crawl(tmp_path / "run", launcher, settings)
    assert first == (
        {shop.url + "/": shop.pages["/"], shop.url + "/contact": "Call us", other.url + "/old": shell},
        ["HTTP status 404", "bad address", "page seems to need JavaScript"],
    )
    asked = shop.paths + other.paths
    assert crawl(tmp_path / "run", launcher, settings) == first
    replay = replace(settings, offline=True, cache=str(tmp_path / "run" / "cache"))
    assert crawl(tmp_path / "replay", launcher, replay) == first
    assert shop.paths + other.paths == asked


def test_worker_processes_share_one_hosts_pace(serve, settings_of, tmp_path):
    target = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 0.05"} | {f"/{n}": f"N{n}" for n in range(8)})
    urls = [serve({"/": redirect(f"{target.url}/{number}")}).url for number in range(6)]
    settings = settings_of("--allow-private", urls=[*urls, target.url + "/6", target.url + "/7"])
    with open_launcher(RunnerSettings(workers=2)) as launcher:
        pages, reasons = crawl(tmp_path / "run", launcher, settings)
    assert (len(set(pages.values())), reasons) == (8, [])
    assert len(target.log) == 9 and min(target.gaps) >= 0.05


def test_a_run_that_got_nothing_stops_and_can_be_resumed(serve, settings_of, launcher, tmp_path):
    site = serve({"/": [Reply(status=503), Reply(status=503), "Back"]})
    settings = settings_of(urls=[site.url])
    with pytest.raises(RunError, match=r"HTTP status 503.*tries again"):
        crawl(tmp_path / "run", launcher, settings)
    assert crawl(tmp_path / "run", launcher, settings) == ({site.url: "Back"}, [])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--follow", "contact"], "--sites FILE"),
        (["--max-pages-per-site", "3"], "--sites FILE"),
        (["--urls", "missing.txt"], "missing.txt: No such file"),
        (["--offline", "--cache", "missing"], "--cache missing: no such folder"),
    ],
)
def test_wrong_flags(settings_of, flags, message):
    with pytest.raises(InputError, match=message):
        settings_of(*flags)
