"""Where a file can be cut, so that each part is read without decoding the one before."""

import os

import av
import numpy as np

from vidtext.errors import InputError
from vidtext.media import container as containers
from vidtext.media.clock import declared_duration, file_start
from vidtext.media.images import image_format
from vidtext.media.video import SEEK_MARGIN, SEEKS_RELIABLY

# An index may hold the time of decoding, a few frames before that of showing. The odd figure also
# keeps these times apart from those of frames.
_REORDERING = 0.2137  # Seconds.


def cheap_starts(
    media: containers.Media, max_pixels: int, shortest: float
) -> tuple[np.ndarray, float]:
    """Return times just after the key frames, if the file lasts `shortest`, and its duration."""
    none = np.zeros(0), 0.0
    if isinstance(media, str | os.PathLike):
        rereadable = os.path.isfile(media)
    else:
        rereadable = (
            isinstance(media, bytes | bytearray | memoryview) or getattr(media, "seekable", bool)()
        )
    if not rereadable:
        return none
    name = containers.name_of(media)
    try:
        with containers.seekable(media) as file:
            if image_format(file):
                return none
            with containers.open_container(file, name, max_pixels) as container:
                duration = declared_duration(container) or 0
                if duration < shortest or containers.format_of(container) not in SEEKS_RELIABLY:
                    return none
                stream = containers.video_streams(container, name)[0]
                container.seek(0, stream=stream)  # Matroska reads its index only now.
                stamps = [entry.timestamp for entry in stream.index_entries if entry.is_keyframe]
                times = np.multiply(stamps, float(stream.time_base or 0)) - file_start(container)
                return times + SEEK_MARGIN + _REORDERING, duration
    except InputError, av.FFmpegError:  # Reading it whole will say what is wrong.
        return none
