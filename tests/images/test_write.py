from dataclasses import replace

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps
from PIL.ExifTags import GPS, IFD
from PIL.ExifTags import Base as Tag
from skimage import data

from dehazelab.errors import UserError
from dehazelab.images import Picture, read_picture, write_picture, write_rgb

PHOTO = data.astronaut()[:96, 150:278]
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def noise(channels, dtype):
    return np.random.default_rng(0).integers(0, np.iinfo(dtype).max, (9, 14, channels), dtype)


def camera_file(path, orientation=6):
    exif = Image.Exif()
    exif.update({Tag.Make: "Acme", Tag.Orientation: orientation})
    exif[IFD.Exif] = {Tag.DateTimeOriginal: "2020:01:02 03:04:05"}
    if path.suffix != ".tif":  # Pillow's TIFF writer would leave this pointer dangling
        exif[IFD.Exif][IFD.Interop] = {1: "R98"}
    exif[IFD.GPSInfo] = {GPS.GPSLatitude: (48.0, 51.0, 30.0)}
    Image.fromarray(PHOTO).save(path, exif=exif.tobytes(), icc_profile=SRGB, dpi=(300, 300))
    return path


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_png_and_tiff_keep_every_bit(tmp_path, channels, dtype):
    pixels = noise(channels, dtype)
    write_picture(tmp_path / "a.PNG", Picture(pixels))
    write_picture(tmp_path / "a.tiff", Picture(pixels))
    png = np.atleast_3d(cv2.imread(str(tmp_path / "a.PNG"), cv2.IMREAD_UNCHANGED))
    assert np.array_equal(png[..., [[0], [0, 3], [2, 1, 0], [2, 1, 0, 3]][channels - 1]], pixels)
    tiff = np.atleast_3d(tifffile.imread(tmp_path / "a.tiff"))
    assert np.array_equal(tiff[..., [0, -1]] if channels == 2 else tiff, pixels)


@pytest.mark.parametrize("name", ["a.webp", "a.bmp"])
@pytest.mark.parametrize("channels", [2, 4])
def test_webp_and_bmp_keep_alpha(tmp_path, name, channels):
    pixels = noise(channels, np.uint8)
    write_picture(tmp_path / name, Picture(pixels))
    assert np.array_equal(Image.open(tmp_path / name).getchannel("A"), pixels[..., -1])


def test_jpeg_is_of_high_quality_without_alpha_or_depth(tmp_path):
    deep = np.dstack([PHOTO, PHOTO[..., :1]]).astype(np.uint16) * 257
    write_picture(tmp_path / "a.jpg", Picture(deep))
    assert cv2.PSNR(np.asarray(Image.open(tmp_path / "a.jpg")), PHOTO) > 38


@pytest.mark.parametrize("source", ["in.jpg", "in.tif", "in.png"])
@pytest.mark.parametrize("target", ["a.jpg", "a.png", "a.tif", "a.webp", "deep.png", "deep.tif"])
def test_metadata_survives_between_formats(tmp_path, source, target):
    picture = read_picture(camera_file(tmp_path / source))
    if "deep" in target:
        picture = replace(picture, pixels=picture.pixels.astype(np.uint16) * 257)
    write_picture(tmp_path / target, picture)
    with Image.open(tmp_path / target) as written:
        exif = written.getexif()
        assert exif[Tag.Make] == "Acme"
        assert exif.get_ifd(IFD.Exif)[Tag.DateTimeOriginal] == "2020:01:02 03:04:05"
        assert source == "in.tif" or exif.get_ifd(IFD.Interop) == {1: "R98"}
        assert exif.get_ifd(IFD.GPSInfo)[GPS.GPSLatitude] == (48, 51, 30)
        assert (Tag.StripOffsets in exif) == target.endswith(".tif")
        assert written.info["icc_profile"] == SRGB
        if target not in ("a.webp", "deep.png"):
            assert written.info["dpi"] == pytest.approx((300, 300), abs=0.01)
        shown = np.asarray(ImageOps.exif_transpose(written))
    assert cv2.PSNR(shown, np.rot90(PHOTO, -1).copy()) > 30


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_jpeg_keeps_its_stored_layout_and_tag(tmp_path, orientation):
    write_picture(tmp_path / "b.jpg", read_picture(camera_file(tmp_path / "a.jpg", orientation)))
    with Image.open(tmp_path / "b.jpg") as written:
        assert written.getexif()[Tag.Orientation] == orientation
        assert cv2.PSNR(np.asarray(written), PHOTO) > 30


def test_exif_too_long_for_one_segment_continues_in_the_next(tmp_path):
    exif = Image.Exif()
    exif[Tag.ImageDescription] = "x" * 70_000
    write_picture(tmp_path / "a.jpg", Picture(PHOTO, 3, exif.tobytes()[6:]))
    assert dict(Image.open(tmp_path / "a.jpg").getexif()) == {**exif, Tag.Orientation: 3}


def test_premultiplied_alpha_is_undone_and_done_again(tmp_path):
    stored = np.full((4, 4, 4), (10, 50, 100, 128), np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", stored, extrasamples=["assocalpha"])
    picture = read_picture(tmp_path / "a.tif")
    assert picture.pixels[0, 0].tolist() == [20, 100, 199, 128]
    write_picture(tmp_path / "b.tif", picture)
    assert np.array_equal(tifffile.imread(tmp_path / "b.tif"), stored)


@pytest.mark.parametrize(
    ("space", "channels", "name", "kept"),
    [(b"GRAY", 1, "a.jpg", True), (b"GRAY", 1, "a.webp", False), (b"CMYK", 3, "a.jpg", False)],
)
def test_a_profile_is_kept_only_for_its_own_colour_space(tmp_path, space, channels, name, kept):
    profile = SRGB[:16] + space + SRGB[20:]
    write_picture(tmp_path / name, Picture(noise(channels, np.uint8), icc_profile=profile))
    assert (Image.open(tmp_path / name).info.get("icc_profile") == profile) == kept


@pytest.mark.parametrize(("name", "message"), [("a.webp", "16383 pixels"), ("a.gif", "suffix")])
def test_a_format_that_cannot_hold_the_image_writes_nothing(tmp_path, name, message):
    with pytest.raises(UserError, match=message):
        write_rgb(tmp_path / name, np.zeros((1, 17000, 3), np.uint8))
    assert not list(tmp_path.iterdir())
