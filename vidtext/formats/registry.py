"""The output formats by name and extension."""

from collections.abc import Collection
from pathlib import Path
from typing import get_args

from vidtext.errors import OptionError
from vidtext.files import write_whole
from vidtext.formats import google, subtitles, text
from vidtext.formats.escaping import to_json
from vidtext.results import Role
from vidtext.transcript import Transcript

ROLES: tuple[Role, ...] = get_args(Role)
EXTENSIONS = {
    "json": ".json",
    "srt": ".srt",
    "vtt": ".vtt",
    "txt": ".txt",
    "html": ".html",
    "google": ".google.json",
}


def format_of(path: Path) -> str:
    for name, extension in reversed(EXTENSIONS.items()):
        if path.name.lower().endswith(extension):
            return name
    raise OptionError(
        f"{path}: no format has this extension; use "
        f"{', '.join(EXTENSIONS.values())} or name a format"
    )


def selection(transcript: Transcript, format: str, roles: Collection[Role] | None) -> Transcript:
    """Keep the lines that a format holds: for subtitle files, by default, the subtitles."""
    if roles is None:
        roles = subtitles.default_roles(transcript) if format in ("srt", "vtt") else ROLES
    if isinstance(roles, str) or not set(roles) <= set(ROLES):
        raise OptionError(f"roles must be a list out of {', '.join(ROLES)}")
    return transcript.with_roles(roles)


def render(transcript: Transcript, format: str) -> str:
    match format:
        case "json":
            return to_json(transcript.to_dict(), indent=1) + "\n"
        case "srt":
            return subtitles.render_srt(transcript)
        case "vtt":
            return subtitles.render_vtt(transcript)
        case "txt":
            return text.render(transcript)
        case "google":
            return google.render(transcript)
        case "html":
            from vidtext.formats import report  # It alone needs the decoder.

            return report.render(transcript)
    raise OptionError(f"unknown format {format!r}; choose from {', '.join(EXTENSIONS)}")


def save(
    transcript: Transcript, path: Path, format: str | None, roles: Collection[Role] | None
) -> None:
    format = format or format_of(path)
    if (
        isinstance(transcript.media, Path)
        and path.exists()
        and transcript.media.exists()
        and path.samefile(transcript.media)
    ):
        raise OptionError(f"{path}: the result would overwrite its input")
    write_whole(path, render(selection(transcript, format, roles), format).encode())
