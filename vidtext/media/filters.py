"""One FFmpeg filter, applied to pictures of one size and layout."""

from contextlib import suppress

import av
from av.filter import Graph


class FilterGraph:
    def __init__(self, like: av.VideoFrame, name: str, arguments: str) -> None:
        self._graph = graph = Graph()
        graph.threads = 1
        source = graph.add(
            "buffer",
            video_size=f"{like.width}x{like.height}",
            pix_fmt=like.format.name,
            time_base="1/1000",
            colorspace=str(like.colorspace),
            range=str(like.color_range),
        )
        graph.link_nodes(source, graph.add(name, arguments), graph.add("buffersink")).configure()

    def filter(self, picture: av.VideoFrame | None) -> list[av.VideoFrame]:
        """Return the pictures that are ready. None asks for those that were held back."""
        self._graph.vpush(picture)
        ready = []
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                ready.append(self._graph.vpull())
        return ready
