"""The event by which a policy sees pictures: for QR codes, classifiers and evidence."""

from dataclasses import dataclass, field

from vidtext.media.frame import Frame
from vidtext.results import Draft


@dataclass(frozen=True)
class Shown(Draft):
    """A frame that is about to be read. Like any draft, it never reaches a caller."""

    frame: Frame = field(kw_only=True)
