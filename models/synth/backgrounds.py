"""Text-free pictures: photo crops, flat graphics, and shapes that are easily taken for text."""

import math
import random
import zipfile
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from models.synth.paint import random_colour
from vidtext.geometry import Rect
from vidtext.inference.pixels import Pixels

_FOOTAGE_STEP = 60


class Backgrounds:
    def __init__(
        self,
        real_data: Path | None,
        with_text: frozenset[str] = frozenset(),
        decoys: Iterable[tuple[str, Rect]] = (),
    ) -> None:
        """Load backgrounds.zip and footage/ from `real_data`, less the photos named `with_text`.

        `decoys` are the places in those photos that a detector has taken for text.
        """
        self.photos: dict[str, Pixels] = {}
        if real_data and (real_data / "backgrounds.zip").exists():
            with zipfile.ZipFile(real_data / "backgrounds.zip") as archive:
                for name in sorted(set(archive.namelist()) - with_text):
                    self.photos[name] = decode_image(archive.read(name))
        self._pool = list(self.photos.values())
        self.decoys = [(self.photos[name], rect) for name, rect in decoys if name in self.photos]
        for path in sorted(real_data.glob("footage/*.mp4")) if real_data else []:
            self._pool += _stills(path)

    def sample(
        self, width: int, height: int, rng: random.Random, photo: float, busy: float = 0.6
    ) -> Pixels:
        """Return RGB. `photo` and `busy` are the chances of a photograph, or else of shapes."""
        if self._pool and rng.random() < photo:
            return self._photo(width, height, rng)
        picture = _wash(width, height, rng)
        for _ in range(rng.choice([1, 2, 4]) * (rng.random() < busy)):
            rng.choice([_shape, _shape, _shape, _scribble, _scribble, _pattern, _pattern, _spots])(
                picture, rng
            )
        return picture

    def texture(self, width: int, height: int, rng: random.Random) -> Pixels:
        """Return a photograph shrunk and tiled: the fine detail of leaves, waves and towns."""
        side = rng.choice([2, 2, 3])
        if rng.random() < 0.25:
            return _woven(self.sample(width, height, rng, photo=0.5), rng)
        large = self.sample(width, height, rng, photo=1)
        small = cv2.resize(
            large, (width // side + 1, height // side + 1), interpolation=cv2.INTER_AREA
        )
        tiled = cv2.copyMakeBorder(small, 0, height, 0, width, cv2.BORDER_REFLECT)[:height, :width]
        gain = rng.uniform(0, 1.5)
        return cv2.addWeighted(tiled, 1 + gain, cv2.blur(tiled, (15, 15)), -gain, 0)

    def decoy(self, width: int, height: int, tall: float, rng: random.Random) -> Pixels:
        """Return the surroundings of a decoy, which is turned level and made `tall` pixels high."""
        photo, rect = rng.choice(self.decoys)
        turn = math.degrees(rect.angle) + rng.gauss(0, 3) + rng.choice([0, 0, 180])
        matrix = cv2.getRotationMatrix2D((rect.x, rect.y), turn, tall / rect.height)
        spare = max(width - tall * rect.length / rect.height, tall), height - tall
        matrix[:, 2] += [
            side / 2 - centre + room * rng.uniform(-0.4, 0.4)
            for side, centre, room in zip((width, height), rect[:2], spare, strict=True)
        ]
        crop = cv2.warpAffine(photo, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)
        return _varied(crop, rng)

    def _photo(self, width: int, height: int, rng: random.Random) -> Pixels:
        photo = rng.choice(self._pool)
        widest = min(photo.shape[1] / width, photo.shape[0] / height)
        scale = min(widest, rng.choice([rng.uniform(0.15, 0.7), rng.uniform(0.5, 1.6)]))
        w, h = max(2, int(width * scale)), max(2, int(height * scale))
        x, y = rng.randint(0, photo.shape[1] - w), rng.randint(0, photo.shape[0] - h)
        return _varied(cv2.resize(photo[y : y + h, x : x + w], (width, height)), rng)


def _varied(crop: Pixels, rng: random.Random) -> Pixels:
    if rng.random() < 0.5:
        crop = cv2.flip(crop, rng.choice([1, 1, 1, 0]))
    if rng.random() < 0.2:
        crop = cv2.cvtColor(crop, cv2.COLOR_RGB2BGR)
    if rng.random() < 0.4:
        crop = cv2.addWeighted(crop, rng.uniform(0.3, 1.5), crop, 0, rng.uniform(-35, 50))
    return crop


def _woven(picture: Pixels, rng: random.Random) -> Pixels:
    """Lay wavy stripes or checks over parts of a picture, as cloth, grilles and blinds have."""
    height, width = picture.shape[:2]
    noise = np.random.default_rng(rng.getrandbits(32)).standard_normal((4, 5, 3), np.float32)
    folds = cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)
    y, x = np.indices((height, width), np.float32)
    angle, pitch = rng.choice([0, rng.uniform(0, 3.14)]), rng.uniform(2.5, rng.choice([6, 14]))
    waves = np.zeros_like(x)
    for turn in range(rng.choice([1, 2])):
        along = x * math.cos(angle + 1.57 * turn) + y * math.sin(angle + 1.57 * turn)
        along += rng.choice([0, rng.uniform(0, 9)]) * folds[..., turn]
        waves += np.tanh(3 * np.sin(along * 6.28 / (pitch * rng.uniform(1, 1 + 3 * turn))))
    shade = 8 * 10 ** rng.random() * waves * (folds[..., 2] > rng.uniform(-1, 0.7))
    return (picture + shade[..., None]).clip(0, 255).astype(np.uint8)


def decode_image(data: bytes) -> Pixels:
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB)


def _stills(path: Path) -> list[Pixels]:
    capture, stills = cv2.VideoCapture(str(path)), []
    for index in range(8):
        capture.set(cv2.CAP_PROP_POS_FRAMES, index * _FOOTAGE_STEP)
        found, frame = capture.read()
        if found:
            stills.append(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB))
    return stills


def _colour(rng: random.Random) -> list[float]:
    low, high = rng.choice([(0, 255), (0, 255), (235, 255), (0, 20)])
    return [float(value) for value in random_colour(rng, low, high)]


def _wash(width: int, height: int, rng: random.Random) -> Pixels:
    spread = rng.choice([0, 0, 0, 15, 45])
    noise = np.random.default_rng(rng.getrandbits(32)).normal(0, spread, (2, 3, 1))
    corners = np.clip(np.array(_colour(rng)) + noise, 0, 255).astype(np.uint8)
    return cv2.resize(corners, (width, height))


def _point(picture: Pixels, rng: random.Random) -> tuple[int, int]:
    return rng.randrange(picture.shape[1]), rng.randrange(picture.shape[0])


def _shape(picture: Pixels, rng: random.Random) -> None:
    thickness, colour = rng.choice([-1, -1, 1, 2, 4]), _colour(rng)
    start, end, kind = _point(picture, rng), _point(picture, rng), rng.randrange(3)
    if kind == 0:
        cv2.rectangle(picture, start, end, colour, thickness)
    elif kind == 1:
        axes = rng.randint(3, 70), rng.randint(3, 70)
        cv2.ellipse(
            picture, start, axes, rng.uniform(0, 180), 0, 360, colour, thickness, cv2.LINE_AA
        )
    else:
        cv2.line(picture, start, end, colour, abs(thickness), cv2.LINE_AA)


def _scribble(picture: Pixels, rng: random.Random) -> None:
    """Line art, as in cartoons and diagrams."""
    generator = np.random.default_rng(rng.getrandbits(32))
    colour, thickness, centre = _colour(rng), rng.choice([1, 1, 2, 3]), _point(picture, rng)
    for _ in range(rng.randint(1, 7)):
        heading = np.cumsum(generator.normal(rng.uniform(-0.4, 0.4), 0.35, 14)) + rng.uniform(
            0, 6.3
        )
        steps = np.stack([np.cos(heading), np.sin(heading)], 1) * rng.uniform(2, 10)
        points = np.cumsum(steps, 0) + centre + generator.normal(0, 18, 2)
        cv2.polylines(picture, [points.astype(np.int32)], False, colour, thickness, cv2.LINE_AA)


def _spots(picture: Pixels, rng: random.Random) -> None:
    """Uneven spots in rough rows, as on wallpaper, dresses and animals."""
    (left, top), colour, size = _point(picture, rng), _colour(rng), rng.uniform(3, 16)
    pitch = size * rng.uniform(2.4, 3.6)
    for row, column in np.ndindex(rng.randint(2, 6), rng.randint(4, 9)):
        centre = left + pitch * rng.gauss(column - 3, 0.15), top + pitch * rng.gauss(row - 1, 0.15)
        axes = 2 * size * rng.uniform(0.6, 1.2), 2 * size * rng.uniform(0.6, 1.2)
        cv2.ellipse(picture, (centre, axes, rng.uniform(0, 180)), colour, -1, cv2.LINE_AA)


def _pattern(picture: Pixels, rng: random.Random) -> None:
    """Rows of windows, dots, bars or code squares."""
    (left, top), colour = _point(picture, rng), _colour(rng)
    width, height, gap = rng.randint(2, 14), rng.randint(2, 22), rng.choice([0, 2, 3, 5, 9])
    round_, fullness = rng.random() < 0.3, 0.5 if gap == 0 else rng.choice([1, 1, 0.8])
    columns = rng.randint(3, 14)
    for row in range(rng.choice([1, 2, 4, 12])):
        for column in range(columns):
            x, y = left + column * (width + gap), top + row * ((height if gap else width) + gap)
            if rng.random() >= fullness:
                continue
            if round_:
                cv2.circle(picture, (x, y), width // 2, colour, -1, cv2.LINE_AA)
            else:
                cv2.rectangle(
                    picture, (x, y), (x + width, y + (height if gap else width)), colour, -1
                )
