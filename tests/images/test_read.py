import struct
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from dehazelab.errors import UserError
from dehazelab.images import read_picture, read_rgb

RGB = np.random.default_rng(0).integers(0, 256, (24, 40, 3), np.uint8)
DEEP = np.random.default_rng(1).integers(0, 65536, (24, 40, 4), np.uint16)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "BMP"])
def test_the_content_decides_the_format(tmp_path, kind):
    path = tmp_path / "brouillard été.jpg"
    Image.fromarray(RGB).save(path, kind)
    rgb = read_rgb(path)
    assert np.array_equal(rgb, Image.open(path))
    assert rgb.flags.writeable and rgb.flags.c_contiguous


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGBA", "CMYK"])
def test_every_mode_reads_as_rgb(tmp_path, mode):
    image = Image.fromarray(RGB).convert(mode)
    image.save(tmp_path / "a.tif")
    assert np.array_equal(read_rgb(tmp_path / "a.tif"), image.convert("RGB"))


def test_cmyk_is_converted_through_its_profile(tmp_path):
    # A press whose cyan prints L* = 50, which is sRGB grey 119, and whose other inks are black.
    ramp, identity = bytes(range(256)), struct.pack(">9i", *np.eye(3, dtype=int).ravel() << 16)
    corners = b"".join(bytes([{0: 255, 8: 128}.get(inks, 0), 128, 128]) for inks in range(16))
    table = b"mft1\0\0\0\0\4\3\2\0" + identity + 4 * ramp + corners + 3 * ramp
    header = struct.pack(">I4xI12s12x4s88x", 144 + len(table), 2 << 24, b"prtrCMYKLab ", b"acsp")
    profile = header + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table
    Image.new("CMYK", (8, 8), (255, 0, 0, 0)).save(tmp_path / "a.jpg", icc_profile=profile)
    assert np.allclose(read_rgb(tmp_path / "a.jpg"), 119, atol=2)


def test_a_palettes_transparency_becomes_alpha(tmp_path):
    image = Image.fromarray(RGB).quantize(4)
    image.save(tmp_path / "a.png", transparency=2)
    assert np.array_equal(read_picture(tmp_path / "a.png").pixels[..., 3] == 0, np.equal(image, 2))


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_sixteen_bits_are_read_whole_and_scaled_not_clipped(tmp_path, suffix, channels):
    path = tmp_path / f"a{suffix}"
    order = [0] if channels == 1 else [2, 1, 0, 3][:channels]
    cv2.imwrite(str(path), DEEP[..., order])
    assert np.array_equal(read_picture(path).pixels, DEEP[..., :channels])
    assert np.array_equal(read_rgb(path)[..., 0], np.rint(DEEP[..., 0] / 257))


@pytest.mark.parametrize("layout", [{"byteorder": ">"}, {"tile": (16, 16)}, {"compression": 8}])
def test_layouts_of_a_deep_tiff_read_alike(tmp_path, layout):
    tifffile.imwrite(tmp_path / "a.tif", DEEP, photometric="rgb", **layout)
    assert np.array_equal(read_picture(tmp_path / "a.tif").pixels, DEEP)


def test_a_deep_planar_tiff_is_not_scrambled(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", DEEP.T[:3], photometric="rgb", planarconfig="separate")
    assert np.array_equal(read_picture(tmp_path / "a.tif").pixels, DEEP[..., :3].swapaxes(0, 1))


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P"])
def test_a_png_of_few_bits_reads_as_pillow_reads_it(tmp_path, mode):
    image = Image.fromarray(RGB).quantize(4).convert(mode)
    image.save(tmp_path / "a.png")
    assert np.array_equal(read_rgb(tmp_path / "a.png"), image.convert("RGB"))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_pixels_and_size_are_upright(tmp_path, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    for name in ("a.png", "b.tif", "c.webp"):
        Image.fromarray(RGB).save(tmp_path / name, exif=exif, lossless=True)
    tag = (274, "H", 1, orientation)
    tifffile.imwrite(tmp_path / "d.tif", RGB.astype(np.uint16) * 257, extratags=[tag])
    upright = np.asarray(ImageOps.exif_transpose(Image.open(tmp_path / "a.png")))
    for path in tmp_path.iterdir():
        assert np.array_equal(read_rgb(path), upright), path


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp"])
def test_damaged_exif_does_not_cost_the_image(tmp_path, name):
    Image.fromarray(RGB).save(tmp_path / name, exif=b"Exif\0\0not a directory")
    assert read_rgb(tmp_path / name).shape == RGB.shape


def test_previews_inside_a_file_are_ignored(tmp_path):
    preview = Image.new("RGB", (8, 8))
    Image.fromarray(RGB).save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=[preview])
    assert read_rgb(tmp_path / "a.jpg").shape == RGB.shape
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        tiff.write(RGB)
        tiff.write(np.asarray(preview), subfiletype=1)
    assert np.array_equal(read_rgb(tmp_path / "a.tif"), RGB)


@pytest.mark.parametrize("name", ["a.tif", "a.png", "a.webp"])
def test_pages_and_animations_are_refused_not_cut_short(tmp_path, name):
    Image.fromarray(RGB).save(tmp_path / name, save_all=True, append_images=[Image.fromarray(~RGB)])
    with pytest.raises(UserError, match="several pages or frames"):
        read_rgb(tmp_path / name)


@pytest.mark.parametrize(("dtype", "white"), [("f4", 1), ("f8", 255), ("i2", 4095), ("u4", 65535)])
def test_other_sample_types_are_scaled_by_the_range_that_they_use(tmp_path, dtype, white):
    tifffile.imwrite(tmp_path / "a.tif", (RGB / 255 * white).astype(dtype), photometric="rgb")
    assert np.array_equal(read_rgb(tmp_path / "a.tif"), RGB)


@pytest.mark.parametrize("share", [0, 0.02, 0.7])
@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp", "a.bmp", "deep.png"])
def test_a_truncated_file_is_named(tmp_path, name, share):
    path = tmp_path / name
    cv2.imwrite(str(path), DEEP if "deep" in name else RGB)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(UserError, match=name):
        read_rgb(path)


def test_a_tiff_that_has_lost_its_directory_is_called_cut_short(tmp_path):
    cv2.imwrite(str(path := tmp_path / "a.tif"), RGB)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(UserError, match="cut short"):
        read_rgb(path)


def test_the_limit_is_applied_to_the_header(tmp_path):
    def claim(side):
        Image.new("L", (1, 1)).save(path := tmp_path / "a.png")
        data = bytearray(path.read_bytes())
        data[16:24] = struct.pack(">II", side, side)
        data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
        path.write_bytes(data)
        return path

    with pytest.raises(UserError, match="250 megapixels"):
        read_rgb(claim(15_812))
    with pytest.raises(UserError, match="damaged"):
        read_rgb(claim(15_811))  # under the limit, it gets as far as the missing pixels


def test_a_deep_tiff_whose_white_is_zero_is_not_read_as_a_negative(tmp_path):
    grey = np.arange(12, dtype=np.uint16).reshape(3, 4) * 5000
    tifffile.imwrite(tmp_path / "scan.tif", 65535 - grey, photometric="miniswhite")
    np.testing.assert_array_equal(read_picture(tmp_path / "scan.tif").pixels[..., 0], grey)
