"""Loads what the engine draws from."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from models.synth.backgrounds import Backgrounds
from models.synth.corpus import Corpus
from models.synth.fonts import FontLibrary
from models.synth.typeset import Typesetter


@dataclass(frozen=True)
class Materials:
    data: Path  # What fetch_materials.sh unpacks, and what is derived from it.
    photos: Path | None  # Holds backgrounds.zip and footage/.

    @cached_property
    def typesetter(self) -> Typesetter:
        return Typesetter(FontLibrary(self.data / "fonts"), Corpus(self.data / "text"))

    @property
    def photos_with_text(self) -> Path:
        return self.data / "photos-with-text.txt"

    @cached_property
    def backgrounds(self) -> Backgrounds:
        listed = self.photos_with_text
        return Backgrounds(
            self.photos, frozenset(listed.read_text().split() if listed.exists() else ())
        )
