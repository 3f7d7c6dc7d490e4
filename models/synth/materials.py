"""Loads what the engine draws from."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from models.synth.backgrounds import Backgrounds
from models.synth.emoji import Emoji
from models.synth.fonts import FontLibrary
from models.synth.lexicon import Lexicon
from models.synth.typeset import Typesetter


@dataclass(frozen=True)
class Materials:
    data: Path  # What fetch_materials.sh unpacks, and what is derived from it.
    photos: Path | None  # Holds backgrounds.zip and footage/.
    held_out: bool = False  # Use the fonts that training leaves out.

    @cached_property
    def typesetter(self) -> Typesetter:
        fonts = self.data / "fonts"
        return Typesetter(
            FontLibrary(fonts, self.held_out), Lexicon(self.data / "text"), Emoji(fonts)
        )

    @property
    def photos_with_text(self) -> Path:
        return self.data / "photos-with-text.txt"

    @cached_property
    def backgrounds(self) -> Backgrounds:
        listed = self.photos_with_text
        return Backgrounds(
            self.photos, frozenset(listed.read_text().split() if listed.exists() else ())
        )
