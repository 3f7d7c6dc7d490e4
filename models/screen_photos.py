"""python -m models.screen_photos: lists the background photos in which the models see text.

The trainers then leave them out, so that real text is never taught as background.
"""

import argparse
from pathlib import Path

from models.stills import read_rows
from models.synth.backgrounds import Backgrounds
from models.synth.materials import Materials
from vidtext import Extractor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=Path, required=True, help="folder with backgrounds.zip")
    parser.add_argument("--data", type=Path, default=Path("data"))
    parser.add_argument("--models", type=Path)
    options = parser.parse_args()
    stages, photos = Extractor(models=options.models).stages, Backgrounds(options.photos).photos
    with_text = [
        name
        for name, pixels in photos.items()
        if any(
            len(reading.symbols) > 2
            and (row.score > 0.8 or (row.score > 0.45 and reading.legibility > 0.8))
            for row, reading in read_rows(stages, pixels)
        )
    ]
    Materials(options.data, options.photos).photos_with_text.write_text("\n".join(with_text))
    print(f"{len(with_text)} of {len(photos)} photos hold text")


if __name__ == "__main__":
    main()
