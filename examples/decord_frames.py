"""Reads frames that decord decoded: python examples/decord_frames.py VIDEO

Needs the `decord` extra. Its decoder is old: give it only files that you trust.
"""

import sys

import vidtext

if __name__ == "__main__":
    import decord

    reader = decord.VideoReader(sys.argv[1])
    pairs = ((reader.get_frame_timestamp(i)[0], reader.next()) for i in range(len(reader)))
    for line in vidtext.extract(pairs).lines:
        print(f"{line.start:.2f} {line.end:.2f} {line.text}")
