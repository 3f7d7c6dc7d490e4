"""Still and animated images, as phones, scanners and editors save them."""

import io
import re

import av
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms, ImageDraw, ImageFile, ImageFont

from tests.support import run, timed
from vidtext import InputError, LimitError, Limits, Options, Policy, Problem
from vidtext.media.file import FileSource
from vidtext.media.images import ImageReader

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def picture(text, behind="navy", mode="RGB", colour="white", y=40):
    image = Image.new(mode, (400, 240), behind)
    ImageDraw.Draw(image).text((30, y), text, colour, ImageFont.load_default(36))
    return image


def saved(image, kind, *more, **settings):
    file = io.BytesIO()
    if kind == "HEIF":
        heif = pillow_heif.from_pillow(image)
        for other in more:
            heif.add_from_pillow(other)
        heif.save(file, enc_params={"preset": "ultrafast"}, **settings)
    else:
        extra = {"save_all": True, "append_images": more} if more else {}
        image.save(file, kind, **extra, **settings)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF", "AVIF", "HEIF"])
@pytest.mark.parametrize("tail", [b"", bytes(500)], ids=["clean", "trailing bytes"])
def test_stills(extractor, kind, tail):
    result = extractor.extract(saved(picture("Open daily"), kind) + tail)
    assert timed(result) == [("Open daily", 0, 0)] and result.complete


def test_a_colour_profile_does_not_kill_the_process(tmp_path):
    png = saved(picture("Open daily"), "PNG", icc_profile=PROFILE)
    (tmp_path / "screenshot.png").write_bytes(png)
    with av.open(tmp_path / "screen.mov", "w") as container:
        stream = container.add_stream("png", rate=25, width=400, height=240, pix_fmt="rgb24")
        for index in range(3):
            packet = av.Packet(png)
            packet.stream, packet.pts, packet.dts = stream, index, index
            packet.time_base, packet.is_keyframe = 1 / stream.codec_context.framerate, True
            container.mux(packet)
    for name in ("screenshot.png", "screen.mov"):
        result = run("extract", tmp_path / name)
        assert result.returncode == 0 and "Open daily" in result.stdout


def test_a_tiled_and_turned_phone_photo(extractor):
    stored, exif = picture("Open daily").transpose(Image.Transpose.ROTATE_90), Image.Exif()
    exif[0x0112] = 6
    data = saved(stored, "HEIF", exif=exif.tobytes(), tile_size=128)
    result = extractor.extract(data)
    assert b"grid" in data and result.text == "Open daily"
    assert (result.source.width, result.lines[0].angle) == (400, 0)


@pytest.mark.parametrize(
    ("orientation", "undo"),
    [
        (2, "FLIP_LEFT_RIGHT"),
        (3, "ROTATE_180"),
        (4, "FLIP_TOP_BOTTOM"),
        (5, "TRANSPOSE"),
        (6, "ROTATE_90"),
        (7, "TRANSVERSE"),
        (8, "ROTATE_270"),
    ],
)
def test_exif_orientation(extractor, orientation, undo):
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = picture("Upright again").transpose(Image.Transpose[undo])
    for kind in ["JPEG", *(["PNG", "WEBP", "TIFF", "AVIF"] if orientation == 6 else [])]:
        [line] = extractor.extract(saved(stored, kind, exif=exif.tobytes())).lines
        assert line.text == "Upright again" and line.box[3] < 0.5 and line.angle == 0


@pytest.mark.parametrize("kind", ["PNG", "WEBP", "AVIF", "TIFF"])
def test_black_and_white_text_on_transparency(extractor, kind):
    clear = (0, 0, 0, 0)
    image = picture("See through", clear, "RGBA", "black")
    assert extractor.extract(saved(image, kind)).text == "See through"
    image.alpha_composite(picture("Both ways", clear, "RGBA", "white", y=140))
    assert extractor.extract(saved(image, kind)).text == "See through\nBoth ways"


@pytest.mark.parametrize(
    ("mode", "kind"), [("I;16", "PNG"), ("F", "TIFF"), ("CMYK", "JPEG"), ("1", "TIFF")]
)
def test_unusual_pixels(extractor, mode, kind):
    image = picture("Open daily", "grey" if mode != "1" else "black")
    if mode in ("I;16", "F"):
        grey = np.asarray(image.convert("L"))
        image = Image.fromarray(grey.astype(np.uint16) * 257 if mode == "I;16" else grey / 255)
    assert extractor.extract(saved(image.convert(mode), kind)).text == "Open daily"


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "AVIF", "TIFF"])
def test_animations_and_pages(extractor, kind):
    data = saved(picture("First one"), kind, picture(""), picture("Then two"), duration=1000)
    result = extractor.extract(data)
    assert timed(result) == [("First one", 0, 1), ("Then two", 2, 3)] and result.complete


def test_jpegs_end_to_end_are_a_video(extractor):
    data = b"".join(saved(picture(text), "JPEG") * 25 for text in ("First one", "Then two"))
    assert timed(extractor.extract(data)) == [("First one", 0, 1), ("Then two", 1, 2)]


@pytest.mark.parametrize("kind", ["MPO", "HEIF", "PNG"])
def test_only_scan_reads_the_pictures_that_viewers_hide(extractor, kind):
    shown, hidden = picture("Open daily"), picture("casino")
    if kind == "PNG":
        data, view = saved(hidden, kind, shown, default_image=True), "picture 1"
    else:
        data, view = saved(shown, kind, hidden), "picture 2"
    assert timed(extractor.extract(data)) == [("Open daily", 0, 0)]
    assert [f.view for f in extractor.scan(data, Policy(terms=["casino"])).findings] == [view]


@pytest.mark.parametrize("kind", ["JPEG", "HEIF"])
def test_scan_reads_the_video_of_a_motion_photo(extractor, plain_clip, kind, tmp_path):
    video = plain_clip.read_bytes()
    box = (8 + len(video)).to_bytes(4) + b"mpvd" if kind == "HEIF" else b"MotionPhoto_Data"
    data = saved(picture("Open daily"), kind) + box + video
    assert timed(extractor.extract(data)) == [("Open daily", 0, 0)]
    report = extractor.scan(data, Policy(terms=["fox"]), evidence=tmp_path)
    assert [(f.view, f.start) for f in report.findings] == [("motion photo", 0.4)]
    assert report.findings[0].evidence and not report.problems


def test_pillows_warnings_stay_off_the_terminal(tmp_path):
    data = saved(picture("Open daily"), "TIFF", picture("Then two"))
    (tmp_path / "a.tiff").write_bytes(data[:40])
    result = run("extract", tmp_path / "a.tiff")
    assert result.returncode == 1 and "Warning" not in result.stderr


def test_a_picture_in_memory(extractor):
    sticker = picture("Open daily", (0, 0, 0, 0), "RGBA", "black")
    for still in (sticker, np.array(picture("Open daily"))):
        assert timed(extractor.extract(still)) == [("Open daily", 0, 0)]
    with pytest.raises(InputError, match="pass a path"):
        extractor.extract(Image.open(io.BytesIO(saved(picture(""), "GIF", picture("casino")))))


def test_a_document_that_holds_a_photo_is_no_video(extractor):
    with pytest.raises(InputError, match="not a video or image"):
        extractor.extract(saved(picture("Open daily"), "PDF"))


@pytest.mark.parametrize("lenient", [False, True])
@pytest.mark.parametrize(
    ("kind", "settings"), [("JPEG", {}), ("JPEG", {"progressive": True}), ("PNG", {}), ("GIF", {})]
)
def test_a_cut_off_image_gives_what_it_has(extractor, monkeypatch, kind, settings, lenient):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", lenient)  # As many programs set it.
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 255, (240, 400, 3), np.uint8))
    data = saved(Image.blend(picture("Open daily"), noise, 0.1), kind, **settings)
    result = extractor.extract(data[: len(data) * 2 // 3])
    assert result.text == "Open daily"
    assert [problem.reason for problem in result.problems] == ["the file ends early"]


def pictures_of(data):
    """The pixels of a file's pictures, or None if it is known to be damaged."""
    try:
        items = list(FileSource(data, Options()).read())
    except InputError:
        return None
    return None if Problem in map(type, items) else [item.grey.tobytes() for item in items]


def noisy_pages(count):
    shades = np.random.default_rng(0).integers(0, 2, (count, 24, 32), np.uint8) * 255
    return list(map(Image.fromarray, shades))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("compression", ["raw", "tiff_lzw", "packbits", "jpeg", "group4"])
def test_a_cut_off_tiff_never_passes_for_whole(compression):
    mode, eight_rows, step = ("1", 32, 3) if compression == "group4" else ("RGB", 768, 23)
    first, *more = (page.convert(mode) for page in noisy_pages(3))
    data = saved(first, "TIFF", *more, compression=compression, strip_size=eight_rows)
    whole = pictures_of(data)
    assert len(set(whole)) == 3
    for length in range(len(data) - 1, len(data) // 4, -step):
        assert pictures_of(data[:length]) in (None, whole), length


def test_tiff_pages_may_share_one_palette():
    first, *more = (page.convert("P") for page in noisy_pages(3))
    data = saved(first, "TIFF", *more)
    entry = re.compile(rb"\x40\x01\x03\0\0\x03\0\0....", re.S)  # The tag, and where its table is.
    entries = entry.findall(data)
    assert len(set(entries)) == 3
    assert pictures_of(entry.sub(lambda _: entries[0], data)) == pictures_of(data) is not None


def test_a_png_whose_end_is_zeros_is_damaged():
    data = saved(picture("Open daily", y=190), "PNG")
    for length in range(100, len(data) - 12, 37):
        assert pictures_of(data[:length].ljust(len(data), b"\0")) is None, length


def test_a_picture_that_pillow_has_opened(extractor):
    photo = saved(picture("Open daily"), "MPO", picture(""))
    assert extractor.extract(Image.open(io.BytesIO(photo))).text == "Open daily"
    with pytest.raises(InputError, match="truncated"):
        extractor.extract(Image.open(io.BytesIO(saved(picture("Open daily"), "PNG")[:500])))


def test_refusals(extractor):
    with pytest.raises(InputError, match="WebP image is damaged, cut off"):
        extractor.extract(saved(picture("Open daily"), "WEBP")[:200])
    with pytest.raises(InputError, match="only its preview"):
        extractor.extract(saved(picture(""), "TIFF", tiffinfo={254: 1}))
    with pytest.raises(LimitError, match="400x240"):
        extractor.extract(saved(picture(""), "PNG"), Options(limits=Limits(pixels=1000)))


def test_a_picture_has_the_padding_that_the_scaler_reads():
    file = io.BytesIO()
    Image.new("RGB", (723, 64)).save(file, "PNG")
    (frame,) = ImageReader(file, "PNG", "odd.png", 10**6).read()
    assert frame.bytes > 723 * 64 * 3  # Without it, the process dies at the end of a memory page.
