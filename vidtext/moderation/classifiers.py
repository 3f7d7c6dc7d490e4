"""What a policy asks of a classifier, and which of its scores count."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from vidtext.errors import OptionError
from vidtext.moderation.text_classifier import TextClassifier

if TYPE_CHECKING:
    from PIL.Image import Image

Classifier = Callable[[str, "Image"], Mapping[str, float]]
"""Takes a passage's text and the whole frame, in RGB. Returns a score for each label."""

_HARMLESS = re.compile(
    r"no[nt][-_ ]?(hate|toxic|off|spam).*|neutral|normal|safe|clean|benign|ok|ham"
)


class Classifiers:
    def __init__(
        self, classifiers: Iterable[Classifier], threshold: float | Mapping[str, float]
    ) -> None:
        self.all, self._threshold = list(classifiers), threshold
        if not all(map(callable, self.all)):
            raise OptionError("classifiers must be callable; for a model, use TextClassifier(name)")
        limits = list(threshold.values()) if isinstance(threshold, Mapping) else [threshold]
        if not limits or not all(0 <= limit < 1 for limit in limits):
            raise OptionError(f"a threshold must be at least 0 and below 1, not {threshold}")

    def load(self) -> None:
        """Load the models, and refuse thresholds with which nothing, or everything, is flagged."""
        models = [each for each in self.all if isinstance(each, TextClassifier)]
        labels = [label for model in models for label in model.labels]
        if isinstance(self._threshold, Mapping):
            unknown = [label for label in self._threshold if label not in labels]
            if unknown and len(models) == len(self.all):
                raise OptionError(f"no label is called {unknown[0]!r}: choose from {labels}")
            return
        for model in models:
            if model.picks_one and not any(map(_is_harmless, model.labels)):
                raise OptionError(
                    f"{model.name} gives every text one of the labels {model.labels}: name those "
                    f"to flag, as in --threshold {model.labels[-1]}=0.5"
                )

    def over_threshold(self, text: str, picture: Image) -> Iterator[tuple[str, float]]:
        for classifier in self.all:
            for label, score in classifier(text, picture).items():
                if math.isnan(score):
                    raise OptionError(f"a classifier's score for {label!r} is not a number")
                if score > self._limit(str(label)):
                    yield str(label), float(score)

    def _limit(self, label: str) -> float:
        if isinstance(self._threshold, Mapping):
            return self._threshold.get(label, math.inf)
        return math.inf if _is_harmless(label) else self._threshold


def _is_harmless(label: str) -> bool:
    return bool(_HARMLESS.fullmatch(label.lower()))
