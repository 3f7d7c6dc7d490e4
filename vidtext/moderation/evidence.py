"""Saves a picture of the frame in which each finding stands."""

import hashlib
import io
from dataclasses import replace
from pathlib import Path
from typing import IO

from PIL import Image, ImageDraw

from vidtext.errors import OutputError
from vidtext.files import write_whole
from vidtext.media.file import View
from vidtext.media.frame import Frame
from vidtext.media.stills import frames_at
from vidtext.results import Finding

_BORDER = 3


def with_evidence(
    findings: list[Finding], file: IO[bytes], view: View, folder: Path
) -> list[Finding]:
    findings = list(findings)
    for index, frame in frames_at(file, [(f.start + f.end) / 2 for f in findings], view):
        findings[index] = with_picture(findings[index], frame, folder)
    return findings


def with_picture(finding: Finding, frame: Frame, folder: Path) -> Finding:
    image, encoded = Image.fromarray(frame.scaled(*frame.size)), io.BytesIO()
    margins = (-2 * _BORDER,) * 2 + (2 * _BORDER,) * 2
    outline = [
        edge * side + margin
        for edge, side, margin in zip(finding.box, frame.size * 2, margins, strict=True)
    ]
    ImageDraw.Draw(image).rectangle(outline, outline="red", width=_BORDER)
    image.save(encoded, "JPEG", quality=90)
    # Named by content: an upload's name is not to be trusted, and scans may share the folder.
    path = folder / f"{hashlib.sha256(encoded.getvalue()).hexdigest()[:20]}.jpg"
    try:
        write_whole(path, encoded.getvalue())
    except OutputError:  # A full disk must not cost the finding itself.
        return finding
    return replace(finding, evidence=str(path))
