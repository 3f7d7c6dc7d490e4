"""The output formats by name and extension."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from vidtext.errors import OptionError
from vidtext.files import check_writable, write_whole
from vidtext.formats import google, spreadsheet, subtitles, text
from vidtext.formats.editing import NO_EDITS, Edits
from vidtext.formats.escaping import to_json
from vidtext.results import Role
from vidtext.transcript import Transcript

ROLES: tuple[Role, ...] = get_args(Role)
EXTENSIONS = {
    "json": ".json",
    "srt": ".srt",
    "vtt": ".vtt",
    "ass": ".ass",
    "txt": ".txt",
    "md": ".md",
    "csv": ".csv",
    "html": ".html",
    "google": ".google.json",
}
SUBTITLE_FORMATS = ("srt", "vtt", "ass")
SHOW_THEIR_GAPS = ("json", "html", "md")  # A reader sees at once that they are incomplete.
_OWN_PICTURE = re.compile(r"screen-\d+-[0-9a-f]{8}\.jpg")


@dataclass(frozen=True)
class Document:
    """A rendered transcript, and the folder of pictures that it links to, if any."""

    text: str
    folder: Path | None = None
    pictures: dict[str, bytes] = field(default_factory=dict)

    def write(self, path: Path) -> None:
        check_writable(path)
        if self.folder:
            for name, picture in self.pictures.items():
                write_whole(self.folder / name, picture)
        write_whole(path, self.text.encode())
        if self.folder and self.folder == _picture_folder(path):
            # Those of the notes just replaced may show what these leave out.
            for old in self.folder.glob("*.jpg"):
                if _OWN_PICTURE.fullmatch(old.name) and old.name not in self.pictures:
                    with suppress(OSError):
                        old.unlink()


def _picture_folder(path: Path) -> Path:
    return path.with_name(f"{path.stem}.pictures")


def format_of(path: Path) -> str:
    for name, extension in reversed(EXTENSIONS.items()):
        if path.name.lower().endswith(extension):
            return name
    raise OptionError(
        f"{path}: no format has this extension; use "
        f"{', '.join(EXTENSIONS.values())} or name a format"
    )


def check_edits(format: str, edits: Edits) -> None:
    if edits != NO_EDITS and format not in SUBTITLE_FORMATS:
        raise OptionError(f"sentences, row and script are for {', '.join(SUBTITLE_FORMATS)} only")


def selection(transcript: Transcript, format: str, roles: Collection[Role] | None) -> Transcript:
    """Keep the lines that a format holds: for subtitle files, by default, the subtitles."""
    if roles is None:
        roles = subtitles.default_roles(transcript) if format in SUBTITLE_FORMATS else ROLES
    if isinstance(roles, str) or not set(roles) <= set(ROLES):
        raise OptionError(f"roles must be a list out of {', '.join(ROLES)}")
    return transcript.with_roles(roles)


def render(transcript: Transcript, format: str, edits: Edits = NO_EDITS) -> str:
    check_edits(format, edits)
    match format:
        case "json":
            return to_json(transcript.to_dict(), indent=1) + "\n"
        case "srt":
            return subtitles.render_srt(transcript, edits)
        case "vtt":
            return subtitles.render_vtt(transcript, edits)
        case "ass":
            return subtitles.render_ass(transcript, edits)
        case "txt":
            return text.render(transcript)
        case "csv":
            return spreadsheet.render(transcript)
        case "google":
            return google.render(transcript)
        case "md":
            return _notes(transcript, None).text
        case "html":
            from vidtext.formats import report  # It loads the decoder.

            return report.render(transcript)
    raise OptionError(f"unknown format {format!r}; choose from {', '.join(EXTENSIONS)}")


def _notes(transcript: Transcript, folder: Path | None) -> Document:
    from vidtext.formats import notes

    rendered, pictures = notes.render(transcript, folder.name if folder else None)
    return Document(rendered, folder, pictures)


def document(
    transcript: Transcript,
    format: str,
    roles: Collection[Role] | None,
    edits: Edits,
    path: Path | None,
) -> Document:
    """Render the lines of some roles. `path` is where they will be written, if in a file."""
    check_edits(format, edits)
    kept = selection(transcript, format, roles)
    if format == "md" and path and (path.is_file() or not path.exists()):
        return _notes(kept, _picture_folder(path))
    return Document(render(kept, format, edits))


def save(
    transcript: Transcript,
    path: Path,
    format: str | None,
    roles: Collection[Role] | None,
    edits: Edits,
) -> None:
    format = format or format_of(path)
    if (
        isinstance(transcript.media, Path)
        and path.exists()
        and transcript.media.exists()
        and path.samefile(transcript.media)
    ):
        raise OptionError(f"{path}: the result would overwrite its input")
    document(transcript, format, roles, edits, path).write(path)
