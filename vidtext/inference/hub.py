"""Finds a PP-OCR model: on disk, or on Hugging Face, from where it is fetched once."""

import os
import re
from pathlib import Path

from vidtext.errors import ModelError
from vidtext.files import is_missing

SHORT_NAMES = {"ppocr": "PaddlePaddle/PP-OCRv6_small_rec_onnx"}
GRAPH, SETTINGS = "inference.onnx", "inference.yml"
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*(?<!\.onnx)")


def find_model(name: str | os.PathLike[str]) -> Path:
    """Return the ONNX file for a short name, a Hugging Face id, or a path to it or its folder."""
    path = Path(name)
    try:
        if not is_missing(path):
            return path / GRAPH if path.is_dir() else path
    except OSError as error:
        raise ModelError(f"{name}: {error.strerror}") from None
    repository = SHORT_NAMES.get(name, name) if isinstance(name, str) else ""
    if not _HUB_ID.fullmatch(repository):
        raise ModelError(
            f"{name}: no such file; give a path, a Hugging Face id or {' or '.join(SHORT_NAMES)}"
        )
    return _fetch(repository)


def model_name(name: str | os.PathLike[str]) -> str:
    """Return what transcripts call the model: never a folder of the machine that read them."""
    if os.path.exists(name):
        return Path(name).resolve().name
    return SHORT_NAMES.get(str(name), str(name))


def _fetch(repository: str) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub as hub  # Slow to import, and seldom needed.

    def file(name: str) -> str:
        # Once it is cached, no connection is opened and the model never changes unasked.
        cached = hub.try_to_load_from_cache(repository, name)
        return cached if isinstance(cached, str) else hub.hf_hub_download(repository, name)

    try:
        file(SETTINGS)
        return Path(file(GRAPH))
    except Exception as error:  # Those of the hub and of its HTTP client share no base class.
        raise ModelError(
            f"cannot fetch {repository} ({type(error).__name__}). Download {GRAPH} and {SETTINGS} "
            f"from https://huggingface.co/{repository} into a folder, and give that folder's path"
        ) from None
