"""Finds font files, records what each can draw, and picks one for a text."""

import json
import random
import re
import sys
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path

from fontTools.ttLib import TTCollection, TTFont
from PIL import ImageFont

from models.held_out import falls_out
from models.synth.languages import UNKNOWN_SCRIPTS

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
    "simplified": "的这们",
    "traditional": "們這說嗎",
    "japanese": "のカ語働込",
    "korean": "한글",
    "thai": "กขำ",
    "greek": "λΩξά",
    "symbols": "★☎✈✔",
    "segments": "08:.",
    "screen": "Aa0_{|",
    **UNKNOWN_SCRIPTS,
}
# Pan-CJK families hold every character, but draw each in the form of one region.
_REGIONS = {"SC": "simplified", "TC": "traditional", "HK": "traditional", "JP": "japanese"}
_REGIONS["KR"] = "korean"
_ONE_HELD_OUT_IN = 14
# Fonts whose letter slots hold pictures or other letters, or that nobody sets captions in.
_UNUSABLE = re.compile(
    r"(?i)marlett|symbol\.|symbolsps|dings?\b|D050000L|math|initials|keyboard|LinLibertine_I|"
    r"Biolinum_K|small_fonts|fixedsys|system\.|courier\.|ms_sans|hairline|100.?thin|-100-|Cursive|"
    r"-ext-|-vietnamese-|-greek-|Emoji|DSEGWeather|SEGG|Yehuda|KtavYad|Ancient|KacstOffice|Roadgeek.*(arrow|icon)"
)
# What captions, slides and memes are mostly set in, or its closest free kin.
_COMMON = re.compile(
    r"(?i)liberationsans|nimbussans|arimo|dejavusans(?!mono)|roboto(-condensed)?\b|opensans|"
    r"notosans(arabic|hebrew|devanagari)?-|notonaskh|tahoma|carlito|montserrat|liberationserif|"
    r"\banton\b|oswald|freesans|lohit|mukta|poppins|\blato|bebas|passion|"
    r"notosanscjk|notoserifcjk|wqy|nanum(barun)?gothic\b|ipaexg|mplusrounded|sarabun|kanit|garuda"
)
_SCREEN = re.compile(
    r"(?i)mono(?!t)|code|cour|consol|hack|terminus|proggy|pixel|vt323|silkscreen|pressstart|jersey|"
    r"tiny5|monaspace|sono"
)


@dataclass(frozen=True, eq=False)
class Face:
    path: str
    index: int  # Within a collection.
    family: str
    characters: frozenset[str]
    capitals_only: bool

    def covers(self, text: str) -> bool:
        return self.characters.issuperset(text)

    @property
    def is_common(self) -> bool:
        return bool(_COMMON.search(Path(self.path).name.replace("_", " ")))

    def suits(self, kind: str) -> bool:
        """Whether it may set a script, or the kinds "screen" and "segments"."""
        if self.family.startswith("DSEG"):
            return kind == "segments"
        if kind == "screen" and not _SCREEN.search(Path(self.path).name):
            return False
        if kind == "thai" and self.covers("กิ") and _misplaces_marks(self):
            return False
        if self.covers("、") and kind not in _REGIONS.values():
            return False  # Its other scripts are borrowed, or drawn at full width.
        korean_only = self.covers("한") and not self.covers("们") and "cwTeX" not in self.family
        region = _REGIONS.get(self.family.rpartition(" ")[2], "korean" if korean_only else kind)
        return kind != "segments" and region == kind and self.covers(SCRIPT_SAMPLES[kind])


@lru_cache(maxsize=4000)
def open_font(face: Face, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(face.path, size, face.index)


def _misplaces_marks(face: Face) -> bool:
    """Some terminal fonts draw a Thai vowel over the next letter, which spells another word."""
    font = open_font(face, 24)
    return font.getbbox("กิ")[2] > 1.5 * font.getbbox("ก")[2]


class FontLibrary:
    """Every usable font below a folder. Families, not files, are equally likely."""

    def __init__(self, folder: Path, held_out: bool = False) -> None:
        """Some families are kept from training. `held_out` takes those, where a script has any."""
        families = defaultdict(list)
        for face in _load_faces(folder):
            families[face.family].append(face)
        self._choices: dict[str, tuple[list[Face], list[float]]] = {}
        for kind in SCRIPT_SAMPLES:
            suited = [[face for face in faces if face.suits(kind)] for faces in families.values()]
            suited = [faces for faces in suited if faces]
            chosen = [faces for faces in suited if _is_held_out(faces) == held_out] or suited
            if weighted := [pair for faces in chosen for pair in _weigh(faces)]:
                cumulative = list(accumulate(weight for _, weight in weighted))
                self._choices[kind] = [face for face, _ in weighted], cumulative
        if "latin" not in self._choices:
            raise SystemExit(f"No Latin font below {folder}. Run models/fetch_materials.sh first.")

    def has(self, script: str) -> bool:
        return script in self._choices

    def faces(self, script: str) -> list[Face]:
        return self._choices[script][0] if self.has(script) else []

    def pick(self, script: str, rng: random.Random) -> Face:
        faces, weights = self._choices[script]
        return rng.choices(faces, cum_weights=weights)[0]

    def fallback(self, word: str, script: str, rng: random.Random) -> Face | None:
        """Find a face for a word that its row's face lacks, as a text renderer would."""
        faces = (self.pick(name, rng) for name in [script] * 12 + ["latin"] * 12)
        return next((f for f in faces if f.covers(word) and not f.capitals_only), None)


def _is_held_out(family: list[Face]) -> bool:
    # By the name's first word, so that a family's condensed and rounded kin go with it.
    stem = family[0].family.partition(" ")[0]
    special = family[0].family.startswith(("Noto", "DSEG")) or any(f.is_common for f in family)
    return falls_out(stem, _ONE_HELD_OUT_IN) and not special


def _weigh(family: list[Face]) -> list[tuple[Face, float]]:
    def style_weight(face: Face) -> float:
        name = Path(face.path).name.lower()
        slanted, thin = re.search("ital|obli", name), re.search("thin|extralight|-200-", name)
        return (0.3 if slanted else 1) * (0.3 if thin else 1)

    total = sum(map(style_weight, family))
    boost = 5 if any(face.is_common for face in family) else 1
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
    index_file = folder / "faces.json"
    index = json.loads(index_file.read_text("utf-8")) if index_file.exists() else {}
    names = {path: str(Path(path).relative_to(folder)) for path in paths}
    if missing := [path for path in paths if names[path] not in index]:
        index |= {names[p]: [_inspect(p, i) for i in range(_face_count(p))] for p in missing}
        index_file.write_text(json.dumps(index, ensure_ascii=False), "utf-8")
    as_set = cache(lambda characters: frozenset(map(sys.intern, characters)))
    return [
        Face(path, number, family, as_set(characters), capitals_only)
        for path in paths
        for number, (family, characters, capitals_only) in enumerate(index[names[path]])
        if "Mono CJK" not in family  # The same ideographs again.
    ]


def _face_count(path: str) -> int:
    if not path.endswith(".ttc"):
        return 1
    with TTCollection(path, lazy=True) as collection:
        return len(collection)


def _inspect(path: str, number: int) -> tuple[str, str, bool]:
    with TTFont(path, fontNumber=number, lazy=True) as file:
        codes = file.getBestCmap() or {}
    font = ImageFont.truetype(path, 24, number, layout_engine=ImageFont.Layout.BASIC)

    def has_ink(char: str) -> bool:
        if char == " " or char > "\u20ff":
            return True
        _, top, _, bottom = font.getbbox(char, anchor="ls")
        return bottom - top > 0 or unicodedata.category(char) == "Mn"

    wanted = (code for code in codes if code < 0xD800 or 0xFF00 < code < 0xFF60)
    characters = "".join(filter(has_ink, map(chr, wanted)))
    ascender, x_height = (-font.getbbox(char, anchor="ls")[1] for char in "hx")
    family = re.sub(
        r"(?i) (thin|(extra|semi)?(light|bold)|medium|black).*", "", font.getname()[0] or ""
    )
    return family, characters, "x" in characters and ascender < 1.1 * x_height
