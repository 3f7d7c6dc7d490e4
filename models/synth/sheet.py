"""python -m models.synth.sheet OUT.png: draws a contact sheet of the engine's scenes and strips."""

import argparse
import math
import random
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from models.synth.materials import Materials
from models.synth.scenes import SceneMaker
from models.synth.strips import synthetic_strip

_COLUMNS, _SCENE_ROWS, _STRIP_ROWS = 4, 3, 14
_WIDTH, _HEIGHT, _STRIP_PITCH = 320, 192, 36


def contact_sheet(materials: Materials, rng: random.Random) -> Image.Image:
    sheet = Image.new(
        "RGB", (_COLUMNS * _WIDTH, _SCENE_ROWS * _HEIGHT + _STRIP_ROWS * _STRIP_PITCH)
    )
    maker = SceneMaker(materials.typesetter, materials.backgrounds, reuse=0)
    for row, column in np.ndindex(_SCENE_ROWS, _COLUMNS):
        scene = maker.scene(_WIDTH, _HEIGHT, rng, blocks=4, smallest=8)
        for x, y, length, height, angle in scene.words.tolist():
            corners = cv2.boxPoints(((x, y), (length, height), math.degrees(angle)))
            cv2.polylines(scene.pixels, [corners.round().astype(np.int32)], True, (0, 255, 0))
        sheet.paste(Image.fromarray(scene.pixels), (column * _WIDTH, row * _HEIGHT))
    for row, column in np.ndindex(_STRIP_ROWS, _COLUMNS):
        strip = synthetic_strip(
            materials.typesetter, materials.backgrounds, rng.randint(4, 16), rng
        )
        place = column * _WIDTH, _SCENE_ROWS * _HEIGHT + row * _STRIP_PITCH + 4
        sheet.paste(Image.fromarray(strip.pixels[:, : _WIDTH - 4]), place)
    return sheet


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--data", type=Path, default=Path("data"))
    parser.add_argument("--photos", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)
    contact_sheet(Materials(options.data, options.photos), random.Random(options.seed)).save(
        options.out
    )


if __name__ == "__main__":
    main()
