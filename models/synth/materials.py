"""Loads what the engine draws from."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from models.held_out import falls_out
from models.synth.backgrounds import Backgrounds
from models.synth.emoji import Emoji
from models.synth.fonts import FontLibrary
from models.synth.lexicon import Lexicon
from models.synth.typeset import Typesetter
from vidtext.geometry import Rect

_ONE_HELD_OUT_IN = 4


@dataclass(frozen=True)
class Materials:
    data: Path  # What fetch_materials.sh unpacks, and what is derived from it.
    photos: Path | None  # Holds backgrounds.zip and footage/.
    held_out: bool = False  # Use the fonts and decoys that training leaves out.

    @cached_property
    def typesetter(self) -> Typesetter:
        fonts = self.data / "fonts"
        return Typesetter(
            FontLibrary(fonts, self.held_out), Lexicon(self.data / "text"), Emoji(fonts)
        )

    @property
    def photos_with_text(self) -> Path:
        return self.data / "photos-with-text.txt"

    @property
    def decoys(self) -> Path:
        return self.data / "decoys.json"

    @cached_property
    def backgrounds(self) -> Backgrounds:
        listed = self.photos_with_text
        decoys = json.loads(self.decoys.read_bytes()) if self.decoys.exists() else []
        return Backgrounds(
            self.photos,
            frozenset(listed.read_text().split() if listed.exists() else ()),
            [(name, Rect(*box)) for name, box in decoys if _is_held_out(name) == self.held_out],
        )


def _is_held_out(photo: str) -> bool:
    return falls_out(photo, _ONE_HELD_OUT_IN)
