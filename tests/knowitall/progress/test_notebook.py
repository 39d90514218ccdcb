"""The README's example, in a real Jupyter kernel."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

from tests.made_runs import knowitall
from tests.manual import ROOT, fences_of

pytestmark = pytest.mark.service
# The quicker method. The manual's own job runs the example as it stands.
SETTINGS = "settings=knowitall.DiscoverSettings(method='paper'), runner=knowitall.RunnerSettings(workers=1)"
JOINING = """
joined = run.to_pandas(evidence=True).merge(articles, left_on="row_id", right_index=True)
assert len(joined) >= len(cities) and all(row.sentence in row.text for row in joined.itertuples())
print(type(cities).__name__, *cities["name"])
"""
FAILING = """
from knowitall.progress import default_progress
import contextlib
with contextlib.suppress(KeyboardInterrupt), default_progress().step("<b>"):
    raise KeyboardInterrupt
"""


def test_five_lines_go_from_a_dataframe_to_a_dataframe_under_a_bar(tmp_path):
    (example,) = (fence.text for fence in fences_of(ROOT / "README.md") if fence.language == "python")
    assert len(list(filter(None, example.splitlines()))) == 5
    knowitall("examples", "--out", tmp_path / "examples")
    sources = example.replace("out=", f"{SETTINGS}, out="), JOINING, FAILING
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    client, drawn = NotebookClient(notebook, resources={"metadata": {"path": str(tmp_path)}}), []
    process = client.process_message

    def record(message, *rest):
        drawn.extend(filter(None, [message["content"].get("data", {}).get("text/html")]))
        return process(message, *rest)

    client.process_message = record
    client.execute()
    (bar,), (printed,), (stopped,) = (cell.outputs for cell in notebook.cells)
    assert re.fullmatch(r'<progress value="1.000"></progress> Done: .+ s', bar.data["text/html"])
    assert any(
        re.fullmatch(r'<progress value="0\.\d+"></progress> Finding .+: about .+ left', html)
        for html in drawn
    )
    assert printed.text.startswith("DataFrame ") and "Lisbon" in printed.text
    assert stopped.data["text/plain"].startswith("Stopped") and not any("<b>" in html for html in drawn)
