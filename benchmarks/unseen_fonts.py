"""python -m benchmarks.unseen_fonts OUT: burns subtitles in fonts that training leaves out.

It writes a clip for each language, and a truth.json for `benchmarks.score`.
"""

import argparse
import json
import random
from pathlib import Path

from models.synth.fonts import FontLibrary
from models.synth.languages import LANGUAGES
from models.synth.lexicon import Lexicon
from models.synth.video import Caption, frames, write_video

_CUES, _SECONDS, _FPS, _SIZE = 40, 0.6, 25, (960, 540)


def cues(language: str, fonts: FontLibrary, lexicon: Lexicon) -> list[Caption]:
    rng, captions = random.Random(language), list[Caption]()
    while len(captions) < _CUES:
        # Spaces between the words in every script, so that words can be counted.
        text = " ".join(lexicon.word(language, rng) for _ in range(4))
        face = fonts.pick(LANGUAGES[language][1], rng)
        if face.covers(text) and not face.capitals_only and not face.index and len(text) < 36:
            start = len(captions) * (_SECONDS + 0.2)
            captions.append(Caption(text, start, start + _SECONDS, font=Path(face.path)))
    return captions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--languages", nargs="+", default=["th", "el"])
    parser.add_argument("--data", type=Path, default=Path("data"))
    parser.add_argument(
        "--fonts", type=Path, help="a folder of other fonts that were not trained on"
    )
    options = parser.parse_args()
    fonts = FontLibrary(options.fonts or options.data / "fonts", held_out=not options.fonts)
    lexicon = Lexicon(options.data / "text")
    options.out.mkdir(parents=True, exist_ok=True)
    truth = {}
    for language in options.languages:
        captions = cues(language, fonts, lexicon)
        write_video(options.out / f"{language}.mp4", frames(captions, captions[-1].end, _SIZE))
        lines = [
            {"text": cue.text, "start": cue.start, "end": cue.end, "subtitle": True}
            for cue in captions
        ]
        truth[f"{language}.mp4"] = {"fps": _FPS, "lines": lines}
        print(language, *sorted({cue.font.stem for cue in captions if cue.font}))
    (options.out / "truth.json").write_text(json.dumps(truth), "utf-8")


if __name__ == "__main__":
    main()
