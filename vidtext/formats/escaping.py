"""Keeps text from a video, or a file's name, from acting on whatever shows it."""

import json
import re
from typing import Any

# Controls, line separators, direction overrides, and the surrogates of undecodable file names.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ACTIVE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _ACTIVE.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def to_json(value: Any, indent: int | None = None) -> str:
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return _ACTIVE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
