"""python -m models.pack_materials OUT: writes a small copy of data/, to take to another machine.

Each family keeps a few of its faces, and each face only the characters that it may be asked for.
"""

import argparse
import random
import re
import shutil
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from io import BytesIO
from pathlib import Path

import uharfbuzz
from fontTools.ttLib import TTFont

from models.synth import east_asian
from models.synth.fonts import SCRIPT_SAMPLES, Face, FontLibrary
from models.synth.languages import CJK_LANGUAGES, LANGUAGES
from models.synth.lexicon import Lexicon
from vidtext.text.alphabet import is_cjk

# These differ from another family only in their Latin letters, or in a few rare glyphs.
_NEAR_COPIES = re.compile("(Hei|Kai) (Mono|Sharp)|MBE|HK$|UDPG|kiloji - [DP]|YetHangul|_ac|1 Code")
_MOST_FACES, _MOST_CJK_FACES = 6, 2  # Of a family; twice as many of a common one.


def wanted_characters(fonts: FontLibrary, lexicon: Lexicon) -> dict[Face, set[str]]:
    """Choose the faces, each with the CJK characters to keep."""
    inventories = {
        LANGUAGES[language][1]: {
            *east_asian.inventory(language),
            *"".join(east_asian.PUNCTUATION[language]),
            *"".join(lexicon.counts(language)),
            "、",
        }
        for language in CJK_LANGUAGES
    }
    wanted: dict[Face, set[str]] = defaultdict(set)
    for script, sample in SCRIPT_SAMPLES.items():
        families = defaultdict(list)
        for face in fonts.faces(script):
            if not _NEAR_COPIES.search(face.family):
                families[face.family].append(face)
        for faces in families.values():
            most = _MOST_CJK_FACES if script in inventories else _MOST_FACES
            most *= 1 + any(face.is_common for face in faces)
            for face in _spread(faces, most):
                wanted[face] |= inventories.get(script, set()) | set(sample)
    return wanted


def _spread(faces: list[Face], count: int) -> list[Face]:
    """Take the regular face and the bold one first, and then the others at even steps."""
    plain = [f for f in faces if re.search(r"(?i)(regular|[-_0]bold|[47]00-normal)\.", f.path)]
    others = [face for face in faces if face not in plain]
    return (plain + others[:: max(1, len(others) // max(count - len(plain), 1))])[:count]


def write_subset(path: str, index: int, characters: str, target: Path) -> None:
    font, plain = TTFont(path, fontNumber=index, lazy=True), BytesIO()
    font.flavor = None  # HarfBuzz reads no WOFF.
    font.save(plain)
    plan = uharfbuzz.SubsetInput()
    plan.unicode_set.update(map(ord, characters))
    plan.layout_feature_tag_set.add(int.from_bytes(b"onum"))
    plan.name_id_set.add(16)  # The family's name, where it has more than four styles.
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        target.write_bytes(uharfbuzz.subset(uharfbuzz.Face(plain.getvalue()), plan).blob.data)
    except RuntimeError:  # A few old fonts have tables that it cannot cut down.
        target.write_bytes(plain.getvalue())


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--data", type=Path, default=Path("data"))
    options = parser.parse_args(arguments)
    data, out = options.data, options.out
    lexicon = Lexicon(data / "text")
    # Fill the cache, which stands in for its sources.
    for language in filter(lexicon.knows, LANGUAGES.keys() - {"code", "display"}):
        lexicon.sentences(language)
        lexicon.word(language, random.Random(0))
    with ProcessPoolExecutor() as pool:
        jobs = []
        for face, cjk in wanted_characters(FontLibrary(data / "fonts"), lexicon).items():
            kept = "".join(char for char in face.characters if char in cjk or _is_plain(char))
            target = out / Path(face.path).relative_to(data).with_suffix(f".{face.index}.ttf")
            jobs.append(pool.submit(write_subset, face.path, face.index, kept, target))
        for job in jobs:
            job.result()
    for pattern in ("*.*", "text/cache/*", "text/counts/*", "fonts/**/NotoColorEmoji.ttf"):
        for path in data.glob(pattern):
            (out / path.relative_to(data)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, out / path.relative_to(data))


def _is_plain(char: str) -> bool:
    return not is_cjk(char) and (char < "\u1100" or "\u1200" <= char < "\u27c0" or char > "\uff00")


if __name__ == "__main__":
    main()
