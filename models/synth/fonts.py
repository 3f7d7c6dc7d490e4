"""Finds font files, records what each can draw, and picks one for a text."""

import json
import random
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from fontTools.ttLib import TTFont
from PIL import ImageFont

SCRIPT_SAMPLES = {
    "latin": "AaGgQqZz09.,",
    "latin-extended": "AaGgłčőşė",
    "vietnamese": "Aaệữẳđ",
    "cyrillic": "ЖжЫыяб",
    "arabic": "ابعهيك",
    "persian": "ابپگیک",
    "urdu": "ابٹےںہ",
    "hebrew": "אבשץ",
    "devanagari": "कषि्ो",
    "chinese": "的这们",
    "japanese": "のカ語",
    "korean": "한글",
    "thai": "กขำ",
    "greek": "λΩξά",
    "bengali": "কখ",
    "tamil": "கழ",
    "georgian": "აბ",
    "armenian": "աբ",
    "symbols": "★☎✈✔",
}
# Fonts whose letter slots hold pictures or other letters, or that nobody sets captions in.
_UNUSABLE = re.compile(
    r"(?i)marlett|symbol\.|symbolsps|dings?\b|D050000L|math|initials|keyboard|LinLibertine_I|"
    r"Biolinum_K|small_fonts|fixedsys|system\.|courier\.|ms_sans|hairline|100.?thin|-100-|Cursive|"
    r"-ext-|-vietnamese-|-greek-|Yehuda|KtavYad|Ancient|KacstOffice|Roadgeek.*(arrow|icon)"
)
# What captions, slides and memes are mostly set in, or its closest free kin.
_COMMON = re.compile(
    r"(?i)liberationsans|nimbussans|arimo|dejavusans(?!mono)|roboto(-condensed)?\b|opensans|"
    r"notosans(arabic|hebrew|devanagari)?-|notonaskh|tahoma|carlito|montserrat|liberationserif|"
    r"\banton\b|oswald|freesans|lohit|mukta|poppins|\blato|bebas|passion"
)


@dataclass(frozen=True, eq=False)
class Face:
    path: str
    family: str
    characters: frozenset[str]
    capitals_only: bool

    def covers(self, text: str) -> bool:
        return self.characters.issuperset(text)


@lru_cache(maxsize=4096)
def open_font(path: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)


class FontLibrary:
    """Every usable font below a folder. Families, not files, are equally likely."""

    def __init__(self, folder: Path) -> None:
        faces = _load_faces(folder)
        self._choices: dict[str, tuple[list[Face], list[float]]] = {}
        for script, sample in SCRIPT_SAMPLES.items():
            families = defaultdict(list)
            for face in faces:
                if face.covers(sample):
                    families[face.family].append(face)
            weighted = [pair for family in families.values() for pair in _weigh(family)]
            if weighted:
                self._choices[script] = [f for f, _ in weighted], [w for _, w in weighted]
        if "latin" not in self._choices:
            raise SystemExit(f"No Latin font below {folder}. Run models/fetch_materials.sh first.")

    def has(self, script: str) -> bool:
        return script in self._choices

    def pick(self, script: str, rng: random.Random) -> Face:
        return rng.choices(*self._choices[script])[0]

    def fallback(self, word: str, script: str, rng: random.Random) -> Face | None:
        """Find a face for a word that its row's face lacks, as a text renderer would."""
        for name in (script, "latin"):
            for face in rng.choices(*self._choices[name], k=12):
                if face.covers(word) and not face.capitals_only:
                    return face
        return None


def _weigh(family: list[Face]) -> list[tuple[Face, float]]:
    def style_weight(face: Face) -> float:
        name = Path(face.path).name.lower()
        slanted, thin = re.search("ital|obli", name), re.search("thin|extralight|-200-", name)
        return (0.3 if slanted else 1) * (0.3 if thin else 1)

    total = sum(map(style_weight, family))
    boost = 5 if any(_COMMON.search(Path(f.path).name.replace("_", " ")) for f in family) else 1
    return [(face, boost * style_weight(face) / total) for face in family]


def _load_faces(folder: Path) -> list[Face]:
    paths = sorted(
        str(path)
        for path in folder.rglob("*")
        if path.suffix in (".ttf", ".otf", ".ttc", ".woff")
        and path.is_file()
        and not path.is_symlink()
        and not _UNUSABLE.search(path.name)
    )
    index_file = folder / "index.json"
    index = json.loads(index_file.read_text("utf-8")) if index_file.exists() else {}
    if missing := [path for path in paths if path not in index]:
        index |= {path: _inspect(path) for path in missing}
        index_file.write_text(json.dumps(index), "utf-8")
    shared = {entry[1]: frozenset(entry[1]) for entry in index.values()}
    return [Face(path, index[path][0], shared[index[path][1]], index[path][2]) for path in paths]


def _inspect(path: str) -> tuple[str, str, bool]:
    with TTFont(path, fontNumber=0, lazy=True) as file:
        codes = file.getBestCmap() or {}
    font = ImageFont.truetype(path, 24, layout_engine=ImageFont.Layout.BASIC)

    def has_ink(char: str) -> bool:
        if char == " " or char > "\u20ff":
            return True
        _, top, _, bottom = font.getbbox(char, anchor="ls")
        return bottom - top > 0 or unicodedata.category(char) == "Mn"

    characters = "".join(filter(has_ink, (chr(code) for code in codes if code < 0xD800)))
    ascender, x_height = (-font.getbbox(char, anchor="ls")[1] for char in "hx")
    family = re.sub(
        r"(?i) (thin|(extra|semi)?(light|bold)|medium|black).*", "", font.getname()[0] or ""
    )
    return family, characters, "x" in characters and ascender < 1.1 * x_height
