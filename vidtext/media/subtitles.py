"""The subtitle tracks inside a video file: text that a player lays over the picture."""

from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

import av
from av.subtitles.subtitle import AssSubtitle

from vidtext.media.clock import file_start
from vidtext.media.container import open_container
from vidtext.media.images import image_format


class Cue(NamedTuple):
    start: float
    end: float
    text: str  # Without markup. Rows are joined by newlines.


@dataclass
class SubtitleTrack:
    name: str
    cues: list[Cue] = field(default_factory=list)
    problem: str | None = None  # Why some or all of it went unread.


def subtitle_tracks(file: IO[bytes], name: str, max_pixels: int) -> list[SubtitleTrack]:
    if image_format(file):
        return []
    with open_container(file, name, max_pixels) as container:
        streams, zero = container.streams.subtitles, file_start(container)
        tracks = {s.index: SubtitleTrack(f"subtitle track {n}") for n, s in enumerate(streams, 1)}
        try:
            for packet in container.demux(streams) if streams else ():
                if packet.size:
                    _add_cues(tracks[packet.stream_index], packet, zero)
        except (av.FFmpegError, OSError, IndexError):
            for track in tracks.values():
                track.problem = "damaged data"
        return list(tracks.values())


def _add_cues(track: SubtitleTrack, packet: "av.Packet[Any]", zero: float) -> None:
    if packet.stream.codec_context is None:
        track.problem = "there is no decoder for it"
        return
    try:
        subtitles = packet.decode()
    except av.FFmpegError:
        track.problem = "it is damaged, or not UTF-8"
        return
    unit = float(packet.time_base or 0)
    start = max((packet.pts or 0) * unit - zero, 0)
    end = start + (packet.duration or 0) * unit
    for subtitle in subtitles:
        if not isinstance(subtitle, AssSubtitle):
            track.problem = "it is stored as pictures, which are not read"
        elif text := subtitle.dialogue.decode(errors="replace").strip():
            track.cues.append(Cue(round(start, 3), round(end, 3), text))
