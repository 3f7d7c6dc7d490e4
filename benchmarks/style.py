"""python -m benchmarks.style FONTS PHOTOS [SEED]: how often italics and colour are measured right.

Rows are drawn on photos (a zip of them), and compressed. FONTS is the folder that
models/fetch_materials.sh fills: it has regular and bold type, each with its italic.
"""

import io
import random
import re
import sys
import time
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import wordfreq
from PIL import Image, ImageColor, ImageDraw, ImageFont

from vidtext.assembly.style import MARGIN, measure_style

_ROWS, _PHOTOS = 1500, 150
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
    stroke = max(1, size // rng.randint(7, 20)) if outline else 0
    left, top, right, bottom = font.getbbox(text)
    margin = round(MARGIN * (bottom - top)) + 1
    width, height = round(right - left) + 2 * margin, round(bottom - top) + 2 * margin
    x, y = rng.randint(0, max(0, 1280 - width)), rng.randint(0, 720 - height)
    across, down = photo.width / 1280, photo.height / 720
    part = x * across, y * down, min(x + width, 1280) * across, (y + height) * down
    row = photo.resize((width, height), box=part)
    if outline and rng.random() < 0.3:  # Sky, snow or a white wall.
        row = row.point(lambda value: 190 + value // 4)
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
    files = {path.name: path for path in sorted(Path(fonts).rglob("*.ttf"))}
    pairs = [
        (upright, path)
        for name, path in files.items()
        if re.search("(Regular|Bold)_Italic", name)
        and (upright := files.get(name.replace("_Italic", "")))
    ]
    names = rng.sample(archive.namelist(), _PHOTOS)
    scenes = [Image.open(archive.open(name)).convert("RGB") for name in names]
    right, tried, seconds = Counter[str](), Counter[str](), 0.0
    for _ in range(_ROWS):
        italic, look = rng.random() < 0.5, rng.choice(list(_LOOKS))
        row, fill = _row(rng, rng.choice(pairs)[italic], rng.choice(scenes), look)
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
    print(f"{len(pairs)} fonts, {1000 * seconds / _ROWS:.2f} ms a row")


if __name__ == "__main__":
    main(*sys.argv[1:])
