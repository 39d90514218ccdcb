"""The manual agrees with the product. .ci/jobs/manual runs its examples."""

import dataclasses
import inspect
import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import takewhile
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import knowitall
from knowitall.cli import build_parser
from tests.manual import PAGES, ROOT, fences_of, first_missing_line, tokens_of

_PROGRAMS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}
_SHELL_OPERATORS = ("|", ">", "<", "&&", "||", "&")
WITH_EXAMPLES = [page for page in PAGES if any(fence.mark == "run" for fence in fences_of(page))]


class Desk:
    """A folder with a copy of examples/, made new for each page.

    Pages that begin with the same example share its result, since a job takes many seconds.
    """

    def __init__(self, home):
        self._home, self._folder, self._openings = home, home / "desk", {}

    def clear(self):
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir()
        subprocess.run([sys.executable, "-m", "knowitall", "examples"], cwd=self._folder, check=True)
        self._is_new = True

    def write(self, name, text):
        (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self._folder / name).write_text(text, encoding="utf-8")
        self._is_new = False

    def run(self, fence):
        is_new, self._is_new = self._is_new, False
        if not is_new:
            return self._execute(fence)
        if fence.text not in self._openings:
            printed = self._execute(fence)
            kept = shutil.copytree(self._folder, self._home / str(len(self._openings)))
            self._openings[fence.text] = kept, printed
        kept, printed = self._openings[fence.text]
        shutil.copytree(kept, self._folder, dirs_exist_ok=True)
        return printed

    def _execute(self, fence):
        done = subprocess.run(
            [*_PROGRAMS[fence.language], fence.text],
            cwd=self._folder,
            env=os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=600,
        )
        assert done.returncode == 0 and "Traceback" not in done.stdout, f"{fence.place}:\n{done.stdout}"
        return done.stdout


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """On one core a job starts no workers, which would take longer than these small examples do."""
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[:1])
    yield Desk(tmp_path_factory.mktemp("manual"))
    os.sched_setaffinity(0, cores)


@pytest.mark.service
@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_do_what_the_page_says(page, desk):
    desk.clear()
    printed = ""
    for fence in fences_of(page):
        if fence.mark == "run":
            printed = desk.run(fence)
        elif fence.mark == "output":
            missing = first_missing_line(fence.text, printed)
            assert missing is None, f"{fence.place}: this line was not printed:\n{missing}\nin:\n{printed}"
        elif fence.mark:
            assert fence.mark.startswith("file="), f"{fence.place}: unknown mark"
            desk.write(fence.mark.removeprefix("file="), fence.text)


@pytest.mark.parametrize(
    ("expected", "missing"),
    [
        ("City: ... facts\n...\n0.50  Oslo", None),
        ("0.91 Oslo\n0.98 Paris", "0.98 Paris"),
        ("City: 3 facts", "City: 3 facts"),
        ("price 19.99", "price 19.99"),
        ("Paris", "Paris"),
    ],
)
def test_how_output_is_compared(expected, missing):
    assert (
        first_missing_line(expected, "City: 2 facts\n  0.980  Paris\n  0.912  Oslo\nprice 18.99") == missing
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_that_are_not_run_are_at_least_understood(page):
    parser = build_parser()
    for fence in fences_of(page):
        lines = fence.text.replace("\\\n", " ").splitlines() if fence.language == "sh" else ()
        for line in (line for line in lines if line.startswith("knowitall ") and "--help" not in line):
            words = takewhile(lambda word: word not in _SHELL_OPERATORS, shlex.split(line, comments=True))
            arguments, unknown = parser.parse_known_args(list(words)[1:])
            # Beam spells its options with underscores, and ours have hyphens.
            flags = [word.partition("=")[0] for word in unknown if word.startswith("--")]
            misspelt = [flag for flag in flags if "beam_args" not in arguments or "-" in flag[2:]]
            assert not misspelt, f"{fence.place}: {line}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for token in (child for block in tokens_of(page) for child in block.children or ()):
        link = urlsplit(token.attrs.get("href") or token.attrs.get("src") or "")
        target = page.parent / link.path if link.path else page
        if not link.scheme and not (target.exists() and link.fragment in _anchors(target, link.fragment)):
            broken.append(link.geturl())
    assert not broken


def _anchors(page, wanted):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE) if wanted else [""]
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def _unmentioned(names, page):
    code = " ".join(re.findall("`([^`\n]+)`", (ROOT / "docs" / page).read_text(encoding="utf-8")))
    return set(names) - set(re.findall(r"\w+", code))


def test_the_python_page_has_the_whole_public_surface():
    from knowitall import beam

    names = [*knowitall.__all__, *beam.__all__]
    for public in (getattr(knowitall, name) for name in knowitall.__all__):
        if inspect.isfunction(public) or dataclasses.is_dataclass(public):
            names += inspect.signature(public).parameters
    assert not _unmentioned(names, "python.md")


def test_the_tables_page_has_every_column():
    from knowitall.export.tables import METADATA
    from schemas import corpus, facts, manifest, records

    stored = (facts.Fact, facts.Contribution, facts.Evidence, records.Record, records.Attribute)
    stored += (records.PageText, corpus.Reject, manifest.Manifest, manifest.PredicateSummary)
    names = [field.name.removesuffix("_") for kind in stored for field in dataclasses.fields(kind)]
    names += [column.name for table in METADATA.tables.values() for column in table.columns]
    assert not _unmentioned(names, "tables.md")


def test_the_architecture_page_names_only_what_exists():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    packages = ("knowitall", "beam_pipelines", "runners", "transforms", "schemas", "tests")
    paths = [path for package in packages for path in (ROOT / package).rglob("*")]
    endings = "\n".join(path.as_posix() + "/" * path.is_dir() for path in paths) + "\n"
    named = re.findall(r"`([\w/]+(?:/|\.py|\.lark|\.rules))`", page)
    assert [path for path in named if f"/{path}\n" not in endings] == []
    code = "".join(path.read_text(encoding="utf-8") for path in paths if path.suffix == ".py")
    drawn = re.findall(r" ▶ ([A-Z]\w+)", page)
    assert len(drawn) > 15 and [name for name in drawn if f"\nclass {name}(" not in code] == []
