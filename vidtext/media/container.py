"""Opens a media file so that it can read no other file and open no connection."""

import io
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, BinaryIO

import av
from av.container import Container, InputContainer
from av.stream import Disposition

from vidtext.errors import InputError
from vidtext.media.frame import check_size
from vidtext.media.images import image_format
from vidtext.options import Limits

Media = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes]

# No playlists, scripts or text renderers.
_FORMATS = (
    "mov,matroska,mpegts,mpeg,avi,flv,asf,ogg,mxf,dv,ivf,yuv4mpegpipe,h264,hevc,m4v,mpegvideo"
)
_MOTION_JPEG = "mjpeg,jpeg_pipe"  # They would also take any PDF or archive that holds a photo.
STREAMED_AVI_FRAMES = 2**30  # What an AVI declares that was written to a pipe.
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own drop the transparency.


def name_of(media: Media) -> str:
    if isinstance(media, str | os.PathLike):
        return os.fspath(media)
    name = getattr(media, "name", None)
    return name if isinstance(name, str) else "<memory>"


class _Nameless:
    """A file without its name, so that content alone decides the format."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.read, self.tell = file, file.read, file.tell

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        try:
            return self._file.seek(offset, whence)
        except OSError, ValueError, OverflowError:
            return -1  # A damaged index asks for impossible positions; FFmpeg copes with a no.


@contextmanager
def seekable(media: Media) -> Iterator[IO[bytes]]:
    """Yield the media as a file at its start. A pipe is copied to a temporary file first."""
    name = name_of(media)
    if isinstance(media, bytes | bytearray | memoryview):
        yield io.BytesIO(media)
    elif isinstance(media, str | os.PathLike):
        with _open_path(name) as file, seekable(file) as rewindable:
            yield rewindable
    elif isinstance(media, io.TextIOBase):
        raise InputError(f"{name}: the file is open in text mode; open it with 'rb'")
    elif getattr(media, "seekable", bool)():
        media.seek(0)
        yield media
    else:
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(media, copy)
            copy.seek(0)
            yield copy


def _open_path(name: str) -> BinaryIO:
    try:
        mode = os.stat(name).st_mode
        if stat.S_ISCHR(mode) or stat.S_ISBLK(mode):
            raise InputError(f"{name}: a device, not a file")
        return open(name, "rb")
    except (OSError, ValueError) as error:
        if "://" in name:
            scheme = name.split("://")[0]  # The rest may hold a password.
            advice = "download it first, or if it is live use `vidtext stream` or Extractor.watch"
            raise InputError(f"{scheme}://...: an address, not a file; {advice}") from None
        raise InputError(f"{name}: {getattr(error, 'strerror', error)}") from None


def open_container(file: IO[bytes], name: str, max_pixels: int, **demuxer: str) -> InputContainer:
    file.seek(0)
    if not (head := file.read(2)):
        raise InputError(f"{name}: the file is empty")
    file.seek(0)
    formats = _MOTION_JPEG if head == b"\xff\xd8" else _FORMATS
    allowed = {"format_whitelist": formats, "protocol_whitelist": "none", **demuxer}
    try:
        container: InputContainer = av.open(
            _Nameless(file),
            "r",
            container_options=allowed,
            options=pixel_limit(max_pixels),
        )
    except av.FFmpegError, OSError:
        raise InputError(
            f"{name}: not a video or image that vidtext reads, or cut off before its index"
        ) from None
    return container


def holds_pictures(path: Path) -> bool:
    """Tell a video or image by its content, whatever its name."""
    try:
        with seekable(path) as file:
            if image_format(file):
                return True
            with open_container(file, str(path), Limits().pixels) as container:
                return bool(container.streams.video)
    except InputError:
        return False


def format_of(container: Container) -> str:
    return container.format.name.split(",")[0]


def pixel_limit(max_pixels: int) -> dict[str, str]:
    return {"max_pixels": str(min(max_pixels, 2**31 - 1))}


def video_streams(container: InputContainer, name: str) -> list[av.VideoStream]:
    """Return the streams that are not cover art, the one that a player shows first."""
    covers = {stream.index for stream in cover_art(container)}
    streams = [stream for stream in container.streams.video if stream.index not in covers]
    if not streams:
        raise InputError(f"{name}: the file has no video stream")
    best = container.streams.best("video")
    return sorted(streams, key=lambda stream: stream is not best)


def cover_art(container: InputContainer) -> list[av.VideoStream]:
    return [s for s in container.streams.video if s.disposition & Disposition.attached_pic]


def decoder_for(stream: av.VideoStream, name: str, max_pixels: int) -> av.VideoCodecContext:
    decoder = stream.codec_context
    if decoder is None:
        raise InputError(f"{name}: there is no decoder for its video")
    check_size(decoder.width, decoder.height, name, max_pixels)
    transparent = "1" in (stream.metadata.get(key) for key in ("alpha_mode", "ALPHA_MODE"))
    if transparent and decoder.name in _ALPHA_DECODERS:
        decoder = av.CodecContext.create(_ALPHA_DECODERS[decoder.name], "r")  # type: ignore[assignment]
    # Deblocking B-frames costs a sixth of the time, and does nothing for text that stands still.
    decoder.options = {**pixel_limit(max_pixels), "skip_loop_filter": "bidir"}
    decoder.thread_count = 1
    return decoder


def decoded(
    decoder: av.VideoCodecContext, packet: av.Packet[Any] | None
) -> Sequence[av.VideoFrame | None]:
    """Return the packet's pictures, and None for damage."""
    try:
        return decoder.decode(packet)
    except av.FFmpegError:
        return [None]
