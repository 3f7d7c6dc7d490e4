"""Pillow's TIFF reader, made safe for files of several pages."""

from typing import IO

from PIL.TiffImagePlugin import ImageFileDirectory_v2, TiffImageFile

# The tags that place and decode a page's pixels: strips, tiles, palette and JPEG tables.
_PIXEL_TAGS = (273, 279, 324, 325, 320, 347)


class TiffPages(TiffImageFile):
    def __init__(self, file: IO[bytes]) -> None:
        header = file.read(16)
        self._header = header if b"+" in header[2:4] else header[:8]  # The longer is BigTIFF's.
        file.seek(0)
        super().__init__(file)

    def seek(self, frame: int) -> None:
        if frame != self.tell():
            # A directory that has seen other pages drops the tables that they share.
            self.tag_v2 = ImageFileDirectory_v2(self._header)
        super().seek(frame)
        # Pillow passes over a tag that it cannot read, and libtiff then decodes another page.
        if any(self.tag_v2.get(tag) in ((), b"") for tag in _PIXEL_TAGS):
            raise OSError("a table of this page is missing")
