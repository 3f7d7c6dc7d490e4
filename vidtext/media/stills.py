"""Goes back through a file for the frames shown at given times."""

from collections.abc import Iterator
from contextlib import closing

from vidtext.media.container import Media
from vidtext.media.file import FileSource, View
from vidtext.media.frame import Frame
from vidtext.options import Options


def frames_at(media: Media, times: list[float], view: View) -> Iterator[tuple[int, Frame]]:
    """Yield each time's index with its frame, earliest first, in one pass."""
    waiting = sorted(range(len(times)), key=lambda index: -times[index])
    if not waiting:
        return
    showing = None
    with closing(
        FileSource(media, Options(start=max(times[waiting[-1]] - 1, 0)), view).read()
    ) as items:
        for frame in (item for item in items if isinstance(item, Frame)):
            while waiting and showing and times[waiting[-1]] < frame.time:
                yield waiting.pop(), showing
            showing = frame
            if not waiting:
                return
    while waiting and showing:
        yield waiting.pop(), showing
