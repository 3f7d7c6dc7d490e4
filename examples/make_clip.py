"""Draws examples/clip.mp4. From the repository's root: python -m examples.make_clip"""

from pathlib import Path

from models.synth.video import Caption, frames, write_video

CAPTIONS = [
    Caption("NORTH COAST TV", place=(0.87, 0.07), size=0.04, outline=None),
    Caption("The last ferry leaves at 6:15.", 0.4, 2.2, size=0.06),
    Caption("Meet at gate 42", 2.2, 3.6, size=0.06),
    Caption("Harbour Bridge", 2.8, 5.2, (0.2, 0.62), 0.06, outline=None, panel=(16, 48, 110)),
    Caption("If the wind picks up tonight,", 4.0, 6.4, (0.5, 0.81), 0.06),
    Caption("we take the long way round.", 4.0, 6.4, (0.5, 0.89), 0.06),
    Caption("www.example.com/tickets", 6.8, 6.84, (0.5, 0.35), 0.06, colour=(255, 230, 60)),
    Caption("Thanks for watching", 7.0, 8.0, size=0.06),
]

if __name__ == "__main__":
    write_video(
        Path(__file__).with_name("clip.mp4"),
        frames(CAPTIONS, 8, (960, 540), cuts=[3, 5.6]),
        quality=27,
    )
