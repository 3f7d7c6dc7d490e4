"""The subtitle tracks and closed captions in a video: text that a player lays over it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

import av
from av.subtitles.subtitle import AssSubtitle

from vidtext.media import captions
from vidtext.media.clock import file_start
from vidtext.media.container import open_container, video_streams
from vidtext.media.images import image_format

_HARD_SPACE = r"\h"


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
        video = video_streams(container, name)[0]
        wanted = [*streams, video] if video.codec_context.name in captions.CARRIERS else streams
        caption_data = []
        try:
            for packet in container.demux(list(wanted)) if wanted else ():
                if not packet.size:
                    continue
                if track := tracks.get(packet.stream_index):
                    _add_packet(track, packet, zero)
                elif data := captions.caption_data(packet):
                    caption_data.append((_start(packet, zero), data))
        except av.FFmpegError, OSError, IndexError:
            for track in tracks.values():
                track.problem = "damaged data"
    return [*tracks.values(), *([_closed_captions(caption_data)] if caption_data else [])]


def _closed_captions(data: list[tuple[float, bytes]]) -> SubtitleTrack:
    track = SubtitleTrack("closed captions")
    try:
        for screen in captions.screens(data):
            _add_cues(track, screen, screen.pts / av.time_base, screen.end_display_time / 1000)
    except av.FFmpegError:
        track.problem = "damaged data"
    track.cues.sort()
    return track


def _add_packet(track: SubtitleTrack, packet: av.Packet[Any], zero: float) -> None:
    if packet.stream is None or packet.stream.codec_context is None:
        track.problem = "there is no decoder for it"
        return
    try:
        subtitles = packet.decode()
    except av.FFmpegError:
        track.problem = "it is damaged, or not UTF-8"
        return
    lasts = (packet.duration or 0) * float(packet.time_base or 0)
    _add_cues(track, subtitles, _start(packet, zero), lasts)


def _start(packet: av.Packet[Any], zero: float) -> float:
    return max((packet.pts or 0) * float(packet.time_base or 0) - zero, 0)


def _add_cues(track: SubtitleTrack, subtitles: Iterable[Any], start: float, lasts: float) -> None:
    for subtitle in subtitles:
        if not isinstance(subtitle, AssSubtitle):
            track.problem = "it is stored as pictures, which are not read"
        elif text := subtitle.dialogue.decode(errors="replace").replace(_HARD_SPACE, " ").strip():
            track.cues.append(Cue(round(start, 3), round(start + lasts, 3), text))
