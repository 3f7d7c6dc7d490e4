"""Runs a Hugging Face text classification model as a policy's classifier."""

import os
import threading
from functools import lru_cache
from typing import Any

from vidtext.errors import ModelError

_MOST_TOKENS, _OVERLAP = 512, 32


class TextClassifier:
    """name: a model's id on the hub, or its folder. It is loaded on first use."""

    def __init__(self, name: str | os.PathLike[str]) -> None:
        self.name = os.fspath(name)
        self._lock = threading.Lock()  # A tokenizer cannot serve two threads at once.
        self._loaded: tuple[Any, Any] | None = None
        self._remembered = lru_cache(maxsize=1024)(self._scores)

    def __reduce__(self) -> tuple[Any, ...]:
        return TextClassifier, (self.name,)

    def __call__(self, text: str, picture: object = None) -> dict[str, float]:
        return dict(zip(self.labels, self._remembered(text), strict=True))

    @property
    def labels(self) -> list[str]:
        return [label for _, label in sorted(self._load()[1].config.id2label.items())]

    @property
    def picks_one(self) -> bool:
        """Whether the scores add up to one."""
        config = self._load()[1].config
        return config.num_labels > 1 and config.problem_type != "multi_label_classification"

    def _scores(self, text: str) -> list[float]:
        tokenizer, model = self._load()
        import torch

        with self._lock:
            # A long text is scored in windows, so that its end counts too.
            windows = tokenizer(
                text,
                truncation=True,
                max_length=min(tokenizer.model_max_length, _MOST_TOKENS),
                stride=_OVERLAP,
                return_overflowing_tokens=True,
            )["input_ids"]
        with torch.inference_mode():
            logits = torch.cat([model(torch.tensor([ids])).logits for ids in windows])
        return (logits.softmax(1) if self.picks_one else logits.sigmoid()).amax(0).tolist()

    def _load(self) -> tuple[Any, Any]:
        with self._lock:
            self._loaded = self._loaded or _load(self.name)
        return self._loaded


def _load(name: str) -> tuple[Any, Any]:
    try:
        import transformers
        from transformers import AutoModelForSequenceClassification, AutoTokenizer
    except ImportError:
        raise ModelError("text classifiers need: pip install '.[classifiers]'") from None
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model, loading = AutoModelForSequenceClassification.from_pretrained(
            name, trust_remote_code=False, output_loading_info=True
        )
    except Exception as error:  # The hub, JSON and each format of weights raise their own.
        cause = str(error).strip().partition("\n")[0]
        if name.startswith((".", os.sep)) and not os.path.isdir(name):
            cause = "there is no such folder"
        raise ModelError(f"{name}: cannot load the classifier: {cause}") from None
    if loading["missing_keys"]:
        raise ModelError(
            f"{name}: it is not trained to classify text, so its scores would be random"
        )
    return tokenizer, model.eval()
