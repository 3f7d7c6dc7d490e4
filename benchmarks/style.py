"""python -m benchmarks.style FONTS PHOTOS [SEED]: how often italics and colour are measured right.

Rows are drawn on photos (a zip of them), in the fonts below a folder, and compressed.
"""

import io
import random
import sys
import time
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import wordfreq
from PIL import Image, ImageColor, ImageDraw, ImageFont

from vidtext.assembly.style import MARGIN, measure_style

_ROWS = 1500
_WORDS = wordfreq.top_n_list("en", 500)
_LOOKS = {  # Fills, outline, panel.
    "outlined": (["white", "white", "yellow", "cyan", "lime", "red"], "black", None),
    "on a panel": (["white", "yellow", "#40c0ff"], None, "#101018"),
    "on a slide": (["black", "#203080", "#b01010"], None, "#f8f8f0"),
    "dark, outlined": (["black", "#203080"], "white", None),
    "bare": (["white", "yellow"], None, None),
}


def _row(rng: random.Random, path: Path, photo: Image.Image, look: str) -> tuple[Image.Image, str]:
    fills, outline, panel = _LOOKS[look]
    size, fill = rng.randint(18, 56), rng.choice(fills)
    font, text = ImageFont.truetype(path, size), " ".join(rng.choices(_WORDS, k=rng.randint(1, 7)))
    text = text.upper() if rng.random() < 0.2 else text.capitalize()
    stroke = max(1, size // rng.randint(10, 20)) if outline else 0
    left, top, right, bottom = font.getbbox(text)
    margin = round(MARGIN * (bottom - top)) + 1
    width, height = round(right - left) + 2 * margin, round(bottom - top) + 2 * margin
    x, y = rng.randint(0, max(0, 1280 - width)), rng.randint(0, 720 - height)
    across, down = photo.width / 1280, photo.height / 720
    part = x * across, y * down, min(x + width, 1280) * across, (y + height) * down
    row = photo.resize((width, height), box=part)
    if panel:
        row.paste(panel, (0, 0, width, height))
    elif not outline:
        row = row.point(lambda value: 0.6 * value)  # Nobody sets bare white text on white.
    place = margin - left, margin - top
    ImageDraw.Draw(row).text(place, text, fill, font, stroke_width=stroke, stroke_fill=outline)
    row.save(compressed := io.BytesIO(), "JPEG", quality=rng.randint(60, 90))
    return Image.open(compressed).convert("RGB"), fill


def main(fonts: str, photos: str, seed: str = "0") -> None:
    rng, archive = random.Random(seed), zipfile.ZipFile(photos)
    italics = sorted(Path(fonts).rglob("*-Italic.ttf"))
    pairs = [(path.with_name(path.name.replace("Italic", "Regular")), path) for path in italics]
    pairs = [pair for pair in pairs if pair[0].exists()]
    right, tried, seconds = Counter[str](), Counter[str](), 0.0
    for _ in range(_ROWS):
        italic, look = rng.random() < 0.5, rng.choice(list(_LOOKS))
        photo = Image.open(archive.open(rng.choice(archive.namelist()))).convert("RGB")
        row, fill = _row(rng, rng.choice(pairs)[italic], photo, look)
        began = time.process_time()
        style = measure_style(row)
        seconds += time.process_time() - began
        error = np.abs(np.subtract(ImageColor.getrgb(style.colour), ImageColor.getrgb(fill))).max()
        for name, good in (
            ("italic" if italic else "upright", style.italic == italic),
            (f"colour, {look}", error <= 80),
        ):
            right[name] += bool(good)
            tried[name] += 1
    for name in sorted(tried):
        print(f"{name}: {right[name]} of {tried[name]}")
    print(f"{len(pairs)} families, {1000 * seconds / _ROWS:.2f} ms a row")


if __name__ == "__main__":
    main(*sys.argv[1:])
