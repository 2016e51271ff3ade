"""Downloading a model, with a stand-in for the hub's client."""

import pytest

from brainmail.models.embeddings import EmbeddingsUnavailable, LocalEmbedder
from brainmail.models.runtime import download


def test_a_download_gives_the_folder_of_the_whole_model(monkeypatch, tmp_path):
    asked = []

    def fetched(name, file):
        asked.append(file)
        return str(tmp_path / file)

    monkeypatch.setattr("huggingface_hub.get_hf_file_metadata", lambda url, timeout: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", fetched)
    files = ["onnx/model.onnx", "tokenizer.json"]
    assert download("some/model", files) == tmp_path and asked == files


def test_no_download_is_begun_without_a_network(monkeypatch):
    def unreachable(url, timeout):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.get_hf_file_metadata", unreachable)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_: pytest.fail("It was begun"))
    with pytest.raises(EmbeddingsUnavailable, match=r"downloaded \(ConnectionError\)"):
        LocalEmbedder("some/model").fetch()
