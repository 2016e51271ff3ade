"""The small local models: downloading one, and whether and how the ONNX runtime runs it."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_MOST_THREADS = 8


def open_session(graph: Path) -> Any:
    """Return a session that runs on one core, so that callers may run several texts at once."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])


def on_all_cores(run: Callable[[T], R], inputs: Sequence[T]) -> list[R]:
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
        return list(threads.map(run, inputs))


def compiled(tokenizer: Any) -> Any:
    """From tokenizers 1.0 on it must be compiled, and faster-whisper holds it below that."""
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def embeddings_lack() -> str | None:
    """Return a sentence on what is not installed, if anything. Nothing is imported."""
    missing = [name for name in ("onnxruntime", "tokenizers") if not find_spec(name)]
    if not missing:
        return None
    return (
        f"Searching by words only, as {' and '.join(missing)} {'are' if missing[1:] else 'is'} not "
        'installed. For search by meaning, set embeddings = "ollama" under [search].'
    )


def download(name: str, files: Sequence[str]) -> Path:
    """Fetch files from the Hugging Face hub, and return the folder that they are then in."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    # With no network a download retries for half a minute. This request fails at once.
    get_hf_file_metadata(hf_hub_url(name, files[0]), timeout=5)
    paths = [hf_hub_download(name, file) for file in files]
    return Path(paths[0].removesuffix(files[0]))
