from tests.made_runs import knowitall
from tests.manual import ROOT


def test_the_examples_are_copied_but_never_over_the_users_changes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    focus = tmp_path / "examples/sample/focus.yaml"
    assert knowitall("examples").out == "The examples are in examples\n"
    assert focus.read_bytes() == (ROOT / "examples/sample/focus.yaml").read_bytes()
    focus.write_text("mine")
    assert knowitall("examples").out.startswith("Kept your own examples/sample/focus.yaml\nThe examples")
    assert focus.read_text() == "mine"
    assert "Name a file you can write to" in knowitall("examples", "--out", focus, status=2).err
