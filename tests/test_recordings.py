"""Files as recorders and converters leave them: cut or whole, with odd clocks and tracks."""

import io
import threading

import av
import pytest
from PIL import Image

from models.synth.video import Caption, frames, write_video
from tests.support import CUES, timed
from tests.test_images import picture
from vidtext import InputError, Limits, Options, Policy, Problem
from vidtext.media.file import FileSource
from vidtext.media.subtitles import subtitle_tracks

SOUND = "-f lavfi -t 5 -i sine"
PATTERN = "-f lavfi -i testsrc=160x96:25:2,format=yuv420p"
VARIABLE = r"-vf select=lt(n\,20)+not(mod(n\,15)) -vsync vfr"


def decoded(media):
    items = list(FileSource(media, Options()).read())
    problems = [item.reason for item in items if isinstance(item, Problem)]
    return [item.time for item in items if not isinstance(item, Problem)], problems


@pytest.mark.parametrize(
    "output",
    [
        f"{SOUND} -c:v wmv2 a.wmv",
        f"{SOUND} -c:v wmv2 -f asf -",
        f"{SOUND} -c:a aac -f matroska -",
        f"{SOUND} -movflags frag_keyframe+empty_moov -f mp4 -",
        f"{SOUND} -c:v libx264 -f flv -",
        f"{SOUND} -f avi -",
        f"{SOUND} -c:v libxvid -bf 2 a.avi",
        f"{SOUND} a.ogv",
        f"{SOUND} a.mpg",
        "a.flv",
        "-f ivf -",
        "-pix_fmt yuvj420p a.mjpeg",
        f"{VARIABLE} a.avi",
        f"{VARIABLE} a.ts",
        f"{VARIABLE} -c:v wmv2 a.wmv",
        f"{VARIABLE} -pix_fmt yuva420p -c:v libvpx -auto-alt-ref 0 a.webm",
    ],
)
def test_a_file_is_whole_until_it_is_cut(ffmpeg, output):
    data = ffmpeg(f"{PATTERN} {output}")
    times, problems = decoded(data)
    assert not problems
    for length in range(len(data) // 3 | 1, len(data), len(data) // 26 * 2):
        try:
            left, problems = decoded(data[:length])
        except InputError:
            continue
        assert problems or left == times


@pytest.mark.parametrize(
    ("name", "muxer"),
    [
        ("a.mkv", {"cluster_time_limit": "500"}),
        ("a.mp4", {"movflags": "frag_keyframe+empty_moov"}),
        ("a.flv", {}),
    ],
)
def test_a_recording_is_incomplete_until_it_is_closed(tmp_path, name, muxer):
    snapshots = []

    def recorded():
        yield from frames([], 5, (160, 96))
        snapshots.append((tmp_path / name).read_bytes())

    write_video(tmp_path / name, recorded(), flush_packets="1", **muxer)
    assert decoded(snapshots[0])[1] == ["the file ends early"]
    assert decoded(tmp_path / name)[1] == []


def test_a_file_that_grows_while_it_is_read(ffmpeg, tmp_path):
    data = ffmpeg("-i plain.mp4 -c copy a.ts")
    items = FileSource(tmp_path / "a.ts", Options()).read()
    next(items)
    (tmp_path / "a.ts").write_bytes(data + data)
    assert list(items)[-1].reason == "the file was still being written"


@pytest.mark.parametrize("goes_on", [True, False])
def test_a_recorder_between_two_writes(ffmpeg, tmp_path, goes_on):
    data = ffmpeg(f"{PATTERN} -c:v libx264 -g 10 -f h264 -")
    with (tmp_path / "live").open("wb", buffering=0) as recorder:
        recorder.write(data)
        next_write = threading.Timer(0.5, recorder.write, [data * goes_on])
        next_write.start()
        problems = decoded(tmp_path / "live")[1]
        next_write.join()
    assert problems == ["the file was still being written"] * goes_on


@pytest.mark.parametrize(
    "name", ["a.mp4", "a.mkv", "a.ts", "a.flv", "a.avi", "-c:v mpeg4 -bf 2 a.avi"]
)
def test_times_count_from_the_start_of_the_sound(ffmpeg, name):
    times, problems = decoded(ffmpeg(f"-itsoffset 2 -i plain.mp4 {SOUND} -c:v copy {name}"))
    assert times[10] == pytest.approx(2.4, abs=0.05) and not problems


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4", "a.flv", "-c:v wmv2 -q:v 3 a.wmv"])
def test_timestamps_that_start_after_55_hours(extractor, ffmpeg, name):
    data = ffmpeg(f"-i plain.mp4 -c copy -output_ts_offset 200000 {name}")
    result = extractor.extract(data, Options(limits=Limits(duration=10)))
    assert timed(result) == timed(CUES) and result.complete


@pytest.mark.parametrize("offset", [0, 36000])
def test_a_clock_that_jumps_where_recordings_were_joined(ffmpeg, offset):
    part = f"-i plain.mp4 {SOUND} -shortest -c:v copy -output_ts_offset {{}} -f mpegts -".format
    times, problems = decoded(ffmpeg(part(0)) + ffmpeg(part(offset)))
    assert times == pytest.approx([n / 25 for n in range(150)], abs=0.03) and not problems


def test_a_long_pause_under_sound_is_no_jump(ffmpeg):
    pause = r"-vf setpts=PTS+gte(N\,25)*20/TB -vsync vfr"
    times, _ = decoded(ffmpeg(f"{PATTERN} -f lavfi -t 22 -i sine {pause} -c:v libx264 a.ts"))
    assert times[-1] == pytest.approx(21.96, abs=0.03)


def test_every_colour_matrix(extractor, ffmpeg):
    ffmpeg("-ss 0.5 -t 0.2 -i plain.mp4 short.mp4")
    for matrix in (0, 3, 8, 10, 11, 12, 13, 14, 17, 200):
        tags = f"matrix_coefficients={matrix}:transfer_characteristics={matrix}"
        data = ffmpeg(f"-i short.mp4 -c copy -bsf:v h264_metadata={tags} a.mp4")
        assert extractor.extract(data).text == CUES[0].text


@pytest.mark.parametrize("codec", ["libvpx", "libvpx-vp9"])
def test_a_sticker_whose_text_is_in_its_transparency(extractor, ffmpeg, tmp_path, codec):
    sticker = Image.new("RGBA", (400, 240), "white")
    sticker.putalpha(picture("See through", "black").convert("L"))
    sticker.save(tmp_path / "a.png")
    data = ffmpeg(f"-loop 1 -t 0.2 -i a.png -c:v {codec} -pix_fmt yuva420p -auto-alt-ref 0 a.webm")
    assert extractor.extract(data).text == "See through"


def test_a_fast_interlaced_ticker(extractor, ffmpeg, tmp_path):
    ticker = Caption("Harbour closed", 0, 1.2, place=(0.75, 0.8), velocity=(-0.45, 0))
    write_video(tmp_path / "fast.mp4", frames([ticker], 1.2, rate=50), rate=50)
    fields = "-vf tinterlace=interleave_top,setfield=tff -flags +ilme+ildct -top 1"
    result = extractor.extract(ffmpeg(f"-i fast.mp4 {fields} -c:v mpeg2video -q:v 3 a.ts"))
    assert result.text == "Harbour closed" and result.stats.frames == 30 and result.complete


@pytest.mark.parametrize(
    "arguments",
    [
        "-i cover.png -map 0 -map 1 -c copy -disposition:v:1 attached_pic a.mp4",
        "-c copy -attach cover.png -metadata:s:t mimetype=image/png a.mkv",
    ],
)
def test_cover_art_is_scanned(extractor, ffmpeg, tmp_path, arguments):
    picture("casino").save(tmp_path / "cover.png")
    data = ffmpeg(f"-i plain.mp4 {arguments}")
    report = extractor.scan(data, Policy(terms=["casino"]), Options(start=2))
    assert [finding.view for finding in report.findings] == ["cover art 1"]


@pytest.mark.parametrize("output", ["-c:s mov_text a.mp4", "-c:s srt a.mkv", "-c:s ass a.mkv"])
def test_subtitle_tracks(ffmpeg, tmp_path, output):
    (tmp_path / "a.srt").write_text("1\n00:00:01,000 --> 00:00:09,000\n<i>Café</i>, then\nhome\n")
    data = ffmpeg(f"-i plain.mp4 -i a.srt -c:v copy {output}")
    [track] = subtitle_tracks(io.BytesIO(data), "a", Limits().pixels)
    assert track.cues == [(1, 9, "Café, then\nhome")] and track.problem is None
    assert decoded(data)[1] == []


def test_closed_captions(extractor, plain_clip, tmp_path):
    load, bottom_row, show, erase = b"\x14\x20", b"\x14\x70", b"\x14\x2f", b"\x14\x2c"
    codes = {0: load + bottom_row + b"casino", 25: show, 50: erase}  # By frame.
    with av.open(plain_clip) as source, av.open(tmp_path / "a.ts", "w") as output:
        video = source.streams.video[0]
        stream = output.add_stream_from_template(video)
        for plain in filter(lambda packet: packet.size, source.demux(video)):
            code = codes.get(round(plain.pts * plain.time_base * 25), b"\0\0")
            code = bytes(byte | 0x80 * (byte.bit_count() % 2 == 0) for byte in code)  # Parity.
            triples = b"".join(b"\xfc" + code[at : at + 2] for at in range(0, len(code), 2))
            data = b"\xb5\x001GA94\x03%c\xff%s\xff" % (0x40 | len(code) // 2, triples)
            unit = b"\x06\x04%c%s\x80" % (len(data), data)
            packet = av.Packet(len(unit).to_bytes(4) + unit + bytes(plain))
            packet.pts, packet.dts, packet.time_base = plain.pts, plain.dts, plain.time_base
            packet.stream = stream
            output.mux(packet)
    report = extractor.scan(tmp_path / "a.ts", Policy(terms=["casino"]))
    assert [(f.view, f.start, f.end) for f in report.findings] == [("closed captions", 1, 2)]
    assert not report.problems


def test_an_index_that_puts_frames_hours_away_is_damage(ffmpeg):
    data = bytearray(ffmpeg(f"{PATTERN} {SOUND} a.mp4"))
    entries = data.index(b"ctts") + 12  # Each has a count of frames, and how late they are shown.
    for number in range(3, 9):
        data[entries + 8 * number + 4] = 0x20
    times, problems = decoded(bytes(data))
    assert len(times) < 50 and problems
