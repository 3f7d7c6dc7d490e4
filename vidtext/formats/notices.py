"""What a written result lacks, for whoever cannot tell that from the file itself."""

from collections.abc import Collection, Iterator

from vidtext.formats import registry
from vidtext.formats.editing import Edits
from vidtext.formats.subtitles import timestamp
from vidtext.results import Role
from vidtext.transcript import Transcript


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def omissions(
    transcript: Transcript,
    format: str,
    roles: Collection[Role] | None,
    edits: Edits,
    hint: str = "",
) -> Iterator[str]:
    """Yield plain ASCII, with no text from the video. `hint` says how to keep all the roles."""
    kept = registry.selection(transcript, format, roles)
    if format in registry.SUBTITLE_FORMATS and not edits.cues(kept.lines):
        which = f" in {edits.script} script" if edits.script else ""
        yield f"no subtitles{which} were found, so the result shows nothing"
    if left_out := len(transcript.lines) - len(kept.lines):
        yield f"{counted(left_out, 'line')} left out by role{hint}"
    if unread := transcript.unread:
        first = timestamp(unread[0].start)
        yield f"unread text in {counted(len(unread), 'place')}, first at {first}"
