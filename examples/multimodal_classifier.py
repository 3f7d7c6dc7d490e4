"""Fits a classifier on text and picture together, and plugs it into a policy.

    python examples/multimodal_classifier.py FOLDER LABELS.json [UPLOAD...]

LABELS.json maps the name of each picture in FOLDER to a list of its labels. The program prints each
label's cross-validated AUC, then scans the uploads. It needs vidtext[classifiers] and scikit-learn.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from transformers import pipeline

import vidtext

TEXT_MODEL, PICTURE_MODEL = "sentence-transformers/all-MiniLM-L6-v2", "facebook/dinov2-small"
FEWEST_EXAMPLES = 20  # With a label, and without it.


class Embeddings:
    def __init__(self) -> None:
        self._text = pipeline("feature-extraction", TEXT_MODEL)
        self._picture = pipeline("image-feature-extraction", PICTURE_MODEL)

    def __call__(self, text: str, picture: Image.Image) -> tuple[np.ndarray, np.ndarray]:
        tokens = self._text(text, truncation=True)[0]
        return np.mean(tokens, 0), np.array(self._picture(picture, pool=True)[0])


def new_model() -> Any:
    # With hundreds of features and few examples, only a strong penalty generalises.
    return make_pipeline(StandardScaler(), LogisticRegression(C=0.01, max_iter=1000))


def main(folder: Path, labels: dict[str, list[str]], uploads: list[str]) -> None:
    extractor, embed = vidtext.Extractor(), Embeddings()
    pairs = []
    for name in labels:
        with Image.open(folder / name) as stored:
            picture = ImageOps.exif_transpose(stored).convert("RGB")
        pairs.append(embed(" ".join(extractor.extract(folder / name).text.split()), picture))
    texts, pictures = map(np.array, zip(*pairs, strict=True))
    both = np.hstack([texts, pictures])

    models, folds = {}, RepeatedStratifiedKFold(n_splits=5, n_repeats=5, random_state=0)
    print("picture  text  both  examples  label")
    for label, count in Counter(x for own in labels.values() for x in set(own)).most_common():
        if FEWEST_EXAMPLES <= count <= len(labels) - FEWEST_EXAMPLES:
            truth = [label in own for own in labels.values()]
            areas = [
                cross_val_score(new_model(), features, truth, cv=folds, scoring="roc_auc").mean()
                for features in (pictures, texts, both)
            ]
            print("{:7.2f} {:5.2f} {:5.2f}".format(*areas), f"{count:9}  {label}")
            models[label] = new_model().fit(both, truth)
    if not models:
        sys.exit(f"no label has {FEWEST_EXAMPLES} examples with it and as many without")

    def classifier(text: str, picture: Image.Image) -> dict[str, float]:
        features = np.hstack(embed(text, picture))[None]
        return {label: model.predict_proba(features)[0, 1] for label, model in models.items()}

    policy = vidtext.Policy(classifiers=[classifier], threshold=0.5)
    for upload in uploads:
        report = extractor.scan(upload, policy)
        print(upload, report.verdict, [(f.rule, f.score) for f in report.findings])


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), json.loads(Path(sys.argv[2]).read_bytes()), sys.argv[3:])
