"""Colour emoji, which stand for any picture or logo that is set among words."""

import random
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from vidtext.inference.pixels import Pixels

# Faces, hands, animals, food and things. The ranges with letters and digits on them are left out.
_CODES = [*range(0x1F300, 0x1F3E0), *range(0x1F400, 0x1F4A2), *range(0x1F4B0, 0x1F4B2)]
_CODES += [*range(0x1F600, 0x1F650), *range(0x1F680, 0x1F6A0), 0x1F525, 0x2764, 0x2B50, 0x2705] * 2
_BITMAP_SIZE = 109  # The one size that the font holds.


class Emoji:
    def __init__(self, fonts: Path) -> None:
        path = next(fonts.rglob("NotoColorEmoji.ttf"), None)
        self._font = ImageFont.truetype(path, _BITMAP_SIZE) if path else None
        self._picture = cache(self._draw)

    def paste(
        self, picture: Pixels, centre: tuple[int, int], size: int, rng: random.Random
    ) -> None:
        """Draw one on an RGB picture, if the font is there."""
        if emoji := self._picture(rng.choice(_CODES)):
            emoji, canvas = emoji.resize((size, size)), Image.fromarray(picture)
            canvas.paste(emoji, (centre[0] - size // 2, centre[1] - size // 2), emoji)
            picture[:] = np.asarray(canvas)

    def _draw(self, code: int) -> Image.Image | None:
        if self._font is None:
            return None
        image = Image.new("RGBA", (136, 128))
        ImageDraw.Draw(image).text((0, 0), chr(code), font=self._font, embedded_color=True)
        return image.crop(box).reduce(2) if (box := image.getbbox()) else None
