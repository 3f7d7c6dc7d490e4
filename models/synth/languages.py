"""The languages that the engine writes, and how often."""

# Scripts that vidtext does not read, by a range of their letters. They teach it to say so.
UNKNOWN_SCRIPTS = {
    "armenian": "աֆ",
    "bengali": "কন",
    "ethiopic": "ሀቆ",
    "georgian": "აჰ",
    "gujarati": "કન",
    "gurmukhi": "ਕਨ",
    "kannada": "ಕನ",
    "khmer": "កអ",
    "lao": "ດທ",
    "malayalam": "കന",
    "myanmar": "ကအ",
    "sinhala": "කන",
    "tamil": "மஹ",
    "telugu": "కన",
}
# Language: (share of rows, the kind of font that it needs).
LANGUAGES = {
    "en": (21, "latin"),
    "code": (6, "latin"),
    "display": (0.4, "segments"),
    **dict.fromkeys(["es", "de", "fr"], (2, "latin")),
    **dict.fromkeys(["pt", "it", "nl", "sv", "da", "fi", "is", "ca"], (0.25, "latin")),
    **dict.fromkeys(["pl", "cs", "tr", "ro"], (0.5, "latin-extended")),
    **dict.fromkeys(["hu", "lt", "lv", "sk", "sh"], (0.25, "latin-extended")),
    "vi": (4, "vietnamese"),
    "ru": (4, "cyrillic"),
    "uk": (1.7, "cyrillic"),
    **dict.fromkeys(["bg", "mk", "sr"], (0.2, "cyrillic")),
    "el": (3.5, "greek"),
    "ar": (6.5, "arabic"),
    "fa": (1.1, "persian"),
    "ur": (1, "urdu"),
    "he": (3, "hebrew"),
    "hi": (8.5, "devanagari"),
    "th": (6, "thai"),
    "zh_CN": (9.5, "simplified"),
    "zh_TW": (5, "traditional"),
    "ja": (7.5, "japanese"),
    "ko": (6, "korean"),
    **{name: (0.45 if name == "bengali" else 0.13, name) for name in UNKNOWN_SCRIPTS},
}
RIGHT_TO_LEFT = {"ar", "fa", "ur", "he"}
CJK_LANGUAGES = {"zh_CN", "zh_TW", "ja", "ko"}
