"""Downloading a small model from the Hugging Face hub."""

from collections.abc import Sequence
from pathlib import Path


def download(name: str, files: Sequence[str]) -> Path:
    """Return the folder that the files are then in."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    # With no network a download retries for half a minute. This request fails at once.
    get_hf_file_metadata(hf_hub_url(name, files[0]), timeout=5)
    paths = [hf_hub_download(name, file) for file in files]
    return Path(paths[0].removesuffix(files[0]))
