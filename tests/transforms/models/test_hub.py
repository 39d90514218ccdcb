from transforms.models.encoder import embed
from transforms.models.hub import find_embedder


def test_a_model_is_converted_whole_beside_a_folder_of_the_users_weights(models, tmp_path, monkeypatch):
    (tmp_path / "weights").mkdir()
    monkeypatch.chdir(tmp_path)
    made = find_embedder("models", print)
    assert (embed(["red apple"], made) == embed(["red apple"], models.embedder)).all()
    assert len({file.stat().st_mode for file in (tmp_path / made).iterdir()}) == 1
