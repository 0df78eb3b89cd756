import struct
from io import BytesIO
from pathlib import Path

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile
from inference.commands import HAZY, darkened, dehazed, exiftool, run, tool
from inference.fakes import stretcher
from PIL import Image, ImageCms, ImageOps

from dehazelab.images import read_picture

CAPTION = "Nebel über Zürich 霧"
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
TAGS = {
    "IFD0:ImageDescription": CAPTION,
    "GPS:GPSLatitude": 48.5,
    "XMP-drone-dji:GimbalYawDegree": 12,
    "IPTC:City": "Bern",
    "Canon:CanonImageType": "A camera's own words",
}


def canon_exif():
    """A maker note whose one value is found by its offset from the start of the EXIF."""
    words = b"A camera's own words\0\0"
    note = struct.pack("<HHHII4x", 1, 6, 2, len(words), 218) + words
    main = struct.pack("<HHHIIHHII4x", 2, 271, 2, 6, 38, 34665, 4, 1, 44) + b"Canon\0"
    below = struct.pack("<HHHII4x", 1, 37500, 7, len(note), 200)
    return (b"II*\0\x08\0\0\0" + main + below).ljust(200, b"\0") + note


@pytest.fixture(scope="module")
def camera_jpeg(tmp_path_factory):
    folder = tmp_path_factory.mktemp("camera")
    Image.fromarray(HAZY).save(folder / "a.jpg", exif=b"Exif\0\0" + canon_exif(), icc_profile=SRGB)
    Image.fromarray(HAZY[::2, ::2]).save(folder / "small.jpg", quality=90)
    tags = [f"-{name}={value}" for name, value in TAGS.items() if "Canon" not in name]
    tags += [f"-ThumbnailImage<={folder / 'small.jpg'}", "-Comment=Private", "-Orientation#=6"]
    tool("exiftool -q -m", *tags, folder / "a.jpg")
    return (folder / "a.jpg").read_bytes()


@pytest.fixture
def photo(camera_jpeg):
    Path("in.jpg").write_bytes(camera_jpeg)
    return Path("in.jpg")


def shown(path):
    return np.asarray(ImageOps.exif_transpose(Image.open(path)).convert("RGB"), float)


def test_a_jpeg_keeps_every_tag_and_gets_a_new_thumbnail(photo, capsys):
    target = dehazed(photo)
    assert exiftool(target) | {"SourceFile": "in.jpg"} == exiftool(photo)
    thumbnail = Image.open(BytesIO(tool("exiftool -b -ThumbnailImage", target)))
    assert np.mean(thumbnail) == pytest.approx(darkened(HAZY).mean(), abs=2)
    assert "Warning" not in capsys.readouterr().err


@pytest.mark.parametrize("suffix", ["png", "tif", "webp", "avif"])
def test_metadata_survives_another_format_and_the_way_back(photo, capsys, suffix):
    there = dehazed(dehazed(photo, f"a.{suffix}"), f"b.{suffix}", strength=0)
    back = dehazed(there, "back.jpg", strength=0)
    has_iptc = suffix in ("png", "tif")
    assert ("IPTC" in capsys.readouterr().err) != has_iptc
    for path in (there, back):
        found = exiftool(path)
        assert all(found.get(k) == v for k, v in TAGS.items() if has_iptc or "IPTC" not in k), found
        assert "Adjusted" not in found.get("ExifTool:Warning", "")
        assert Image.open(path).info["icc_profile"] == SRGB
        assert np.abs(shown(path) - darkened(shown(photo))).mean() < 3


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "avif"])
def test_stripping_leaves_only_what_display_needs(photo, suffix):
    source = dehazed(photo, f"tagged.{suffix}", strength=0)
    source.write_bytes(source.read_bytes() + (b"Private clip" if suffix == "jpg" else b""))
    target = dehazed(source, strip_metadata=True)
    groups = {name.partition(":")[0] for name in exiftool(target)}
    assert not groups & {"GPS", "ExifIFD", "IFD1", "IPTC", "Canon", "XMP-drone-dji"}
    assert not any(word in target.read_bytes() for word in (b"Private", b"Nebel", b"Canon"))
    assert Image.open(target).info["icc_profile"] == SRGB
    assert np.abs(shown(target) - darkened(shown(photo))).mean() < 3


def test_a_phones_gain_map_and_motion_clip_are_still_found():
    gain_map = Image.fromarray(HAZY[::2, ::2, 0])
    Image.fromarray(HAZY).save("in.jpg", "MPO", save_all=True, append_images=[gain_map])
    Path("in.jpg").write_bytes(Path("in.jpg").read_bytes() + b"a motion clip")
    before, after = Image.open("in.jpg"), Image.open(dehazed("in.jpg"))
    before.seek(1), after.seek(1)
    assert np.array_equal(after, before)
    assert Path("out.jpg").read_bytes().endswith(b"a motion clip")


def test_a_png_keeps_its_text_and_gamma():
    Image.fromarray(HAZY).save("in.png", dpi=(300, 300))
    tool("exiftool -q -PNG:Gamma=1.8", f"-PNG:Title={CAPTION}", "in.png")
    assert Image.open(dehazed("in.png")).info == Image.open("in.png").info


@pytest.mark.parametrize("suffix", ["heic", "avif"])
@pytest.mark.parametrize("bits", [8, 10])
def test_a_phones_own_format_is_read_at_its_depth(suffix, bits):
    samples = HAZY if bits == 8 else HAZY * np.uint16(257)
    Path("a.png").write_bytes(imagecodecs.png_encode(samples))
    if suffix == "heic":
        tool(f"heif-enc -q 95 -b {bits} -o in.heic a.png")
    else:
        stored = np.rint(HAZY / 255 * (2**bits - 1)).astype(samples.dtype)
        Path("in.avif").write_bytes(
            imagecodecs.avif_encode(stored, 95, speed=10, bitspersample=bits)
        )
    tool("exiftool -q -XMP:City=Bern", f"-EXIF:ImageDescription={CAPTION}", f"in.{suffix}")
    picture = read_picture(dehazed(f"in.{suffix}", "out.png"))
    assert picture.pixels.dtype == samples.dtype
    assert np.abs(picture.pixels_as(np.uint8) - darkened(HAZY)).mean() < 3
    assert CAPTION.encode() in picture.exif and b"Bern" in picture.xmp
    assert run(f"in.{suffix}", output="folder") == 0
    assert Path("folder", "in.jpg" if suffix == "heic" else "in.avif").exists()


def test_an_avifs_own_turn_and_colour_signalling_are_kept():
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(HAZY).save("in.avif", exif=exif, quality=95)
    assert np.abs(shown(dehazed("in.avif", "a.jpg")) - darkened(np.rot90(HAZY, -1))).mean() < 3
    deep = HAZY * np.uint16(4)
    hdr = imagecodecs.avif_encode(deep, 90, speed=10, bitspersample=10, primaries=9, transfer=16)
    Path("in.avif").write_bytes(hdr)
    found = exiftool(dehazed("in.avif"))
    assert (found["QuickTime:ColorPrimaries"], found["QuickTime:TransferCharacteristics"]) == (
        9,
        16,
    )
    assert found["QuickTime:ImagePixelDepth"] == "10 10 10"


@pytest.mark.parametrize("name", ["a.dng", "misnamed.tif", "a.NEF"])
def test_a_raw_file_is_refused_by_name(capsys, name):
    tags = [] if "NEF" in name else [(50706, "B", 4, (1, 4, 0, 0), True)]
    tifffile.imwrite(name, HAZY, subfiletype=1, extratags=tags)
    assert run(name, output="out.jpg") == 1
    assert "camera raw" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "bits", "declared"), [("a.tif", 10, True), ("a.tif", 14, False), ("a.png", 12, False)]
)
def test_few_bits_in_deep_samples_are_dehazed_in_their_own_range(name, bits, declared):
    white = 2**bits - 1
    samples = np.rint(HAZY / 255 * white).astype(np.uint16)
    if declared:
        tifffile.imwrite(name, samples, extratags=[(281, "H", 3, [white] * 3, True)])
    else:
        cv2.imwrite(name, samples[..., ::-1])
    options = {"dehazer": stretcher(), "bits": None if declared else bits}
    result = cv2.imread(dehazed(name, **options), cv2.IMREAD_UNCHANGED)[..., ::-1]
    assert result.max() == white
    assert np.allclose(result / white * 255, stretcher()(HAZY), atol=1.5)
    assert np.allclose(Image.open(dehazed(name, "a.bmp", **options)), stretcher()(HAZY), atol=2)


def test_a_range_in_doubt_is_named_and_a_wrong_one_is_refused(capsys):
    tifffile.imwrite("in.tif", HAZY * np.uint16(16))
    dehazed("in.tif")
    assert "--bits 12" in capsys.readouterr().err
    assert run("in.tif", output="a.tif", bits=10) == 1
    assert "do not fit" in capsys.readouterr().err


@pytest.mark.parametrize("how", ["mask", "alpha"])
def test_excluded_pixels_are_neither_changed_nor_seen(how):
    excluded = np.hypot(*np.mgrid[-40:60, -50:100]) < 30
    excluded[:, -9:] = True
    Image.fromarray(excluded).save("mask.png")
    results = []
    for level in (0, 255):
        pixels = np.where(excluded[..., None], np.uint8(level), HAZY)
        alpha = [np.uint8(255) * ~excluded] if how == "alpha" else []
        Image.fromarray(np.dstack([pixels, *alpha])).save("in.png")
        mask = Path("mask.png") if how == "mask" else None
        results.append(shown(dehazed("in.png", dehazer=stretcher(), mask=mask)))
        assert np.all(results[-1][excluded] == level)
    assert np.array_equal(results[0][~excluded], results[1][~excluded])
    assert np.abs(results[0] - stretcher()(HAZY))[~excluded].mean() < 6


def test_a_mask_of_another_size_is_refused(capsys):
    Image.fromarray(HAZY).save("in.png")
    Image.new("1", (100, 150)).save("mask.png")
    assert run("in.png", output="out.png", mask=Path("mask.png")) == 1
    assert "100×150, but in.png is 150×100" in capsys.readouterr().err


@pytest.mark.parametrize("suffix", ["jpg", "webp", "avif"])
def test_quality_trades_size_for_fidelity(suffix):
    Image.fromarray(HAZY).save("in.png")
    low, high = (dehazed("in.png", f"{q}.{suffix}", quality=q) for q in (30, 90))
    assert low.stat().st_size < high.stat().st_size
    assert np.abs(shown(low) - darkened(HAZY)).mean() > np.abs(shown(high) - darkened(HAZY)).mean()


def test_a_lossless_webp_stays_lossless():
    Image.fromarray(HAZY).save("in.webp", lossless=True)
    assert np.allclose(shown(dehazed("in.webp")), darkened(HAZY), atol=0.5)


def test_side_by_side_has_before_on_the_left_as_it_is_shown(photo):
    both = np.hstack([shown(photo), darkened(shown(photo))])
    assert np.abs(shown(dehazed(photo, side_by_side=True)) - both).mean() < 2
