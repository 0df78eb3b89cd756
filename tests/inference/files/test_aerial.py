"""TIFFs that GDAL wrote, checked by GDAL."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import tifffile
from inference.commands import HAZY, darkened, dehazed, run, tool
from inference.fakes import stretcher
from PIL import Image

PLACE = "-a_srs EPSG:32633 -a_ullr 500000 4000100 500150 4000000"
FIVE_BANDS = np.dstack([HAZY, HAZY[..., :2] // 3])
COLLARED = np.pad(HAZY[10:-10, 20:-20], ((10, 10), (20, 20), (0, 0)))


def geotiff(options="", samples=HAZY, **settings):
    settings.setdefault("extrasamples", ["unspecified"] * (samples.shape[2] - 3))
    tifffile.imwrite("plain.tif", samples, photometric="rgb", planarconfig="contig", **settings)
    tool(f"gdal_translate -q {PLACE} {options} plain.tif in.tif")
    return Path("in.tif")


def bands(path, options=""):
    tool(f"gdal_translate -q -of ENVI -ot Float64 -co INTERLEAVE=BIP {options}", path, "dump.raw")
    header = Path("dump.hdr").read_text()
    shape = [
        int(re.search(rf"{key}\s*= (\d+)", header)[1]) for key in ("lines", "samples", "bands")
    ]
    return np.fromfile("dump.raw").reshape(shape)


def description(path):
    found = json.loads(tool("gdalinfo -json -mdd all", path))
    for key in ("description", "files"):
        del found[key]
    del found["metadata"]["DERIVED_SUBDATASETS"]
    for key in ("JPEG_QUALITY", "JPEGTABLESMODE"):
        found["metadata"]["IMAGE_STRUCTURE"].pop(key, None)
    return found


@pytest.mark.parametrize(
    "options",
    [
        "-co COMPRESS=LZW -co PREDICTOR=2 -co TILED=YES -co BLOCKXSIZE=64 -co BLOCKYSIZE=32",
        "-co COMPRESS=DEFLATE -co INTERLEAVE=BAND -co BIGTIFF=YES",
        "-co COMPRESS=PACKBITS -ot UInt32",
        "-co COMPRESS=ZSTD -co PREDICTOR=2 -co ENDIANNESS=BIG -ot UInt16 -scale 0 1 0 257",
        "-co COMPRESS=LZMA -ot Int16 -scale 0 1 0 16",
        "-co COMPRESS=LZW -co NBITS=12 -ot UInt16 -scale 0 1 0 16",
        "-co COMPRESS=DEFLATE -co PREDICTOR=3 -ot Float32 -scale 0 256 0 1",
        "-co NBITS=16 -ot Float32 -scale 0 256 0 1",
        "-co COMPRESS=LERC_ZSTD -ot Float64",
        "-of COG -co BLOCKSIZE=64 -co COMPRESS=DEFLATE",
    ],
)
def test_only_the_colour_bands_change(options):
    source = geotiff(f"-mo SENSOR=Acme {options}", FIVE_BANDS)
    target = dehazed(source)
    assert description(target) == description(source)
    before, after = bands(source), bands(target)
    assert np.array_equal(after[..., 3:], before[..., 3:])
    assert np.allclose(after[..., :3], darkened(before[..., :3]), atol=before.max() / 400)


@pytest.mark.parametrize(
    "options",
    [
        "JPEG -co PHOTOMETRIC=YCBCR -co TILED=YES",
        "JPEG -co INTERLEAVE=BAND",
        "JPEG",
        "WEBP",
        "WEBP -co WEBP_LOSSLESS=YES",
    ],
)
def test_an_image_codec_is_kept(options):
    source = geotiff(f"-co COMPRESS={options}")
    target = dehazed(source)
    assert description(target) == description(source)
    assert np.abs(bands(target) - darkened(bands(source))).mean() < (
        0.3 if "LOSSLESS" in options else 2
    )


@pytest.mark.parametrize(
    ("nodata", "dtype", "options"),
    [
        (0, "u1", "-co SPARSE_OK=YES -co BLOCKYSIZE=5"),
        (255, "u1", "-of COG -co BLOCKSIZE=64"),
        (-9999, "i2", ""),
        (np.nan, "f4", "-co COMPRESS=LERC -co INTERLEAVE=BAND"),
        (np.nan, "f4", ""),
    ],
)
def test_no_data_stays_and_the_rest_is_dehazed_as_if_it_were_not_there(nodata, dtype, options):
    samples = np.where(COLLARED, COLLARED.astype(dtype), np.array(nodata, dtype))
    source = geotiff(f"-a_nodata {nodata} {options}", samples)
    after = bands(dehazed(source, dehazer=stretcher()))
    assert np.array_equal(np.isclose(after, nodata, equal_nan=True), COLLARED == 0)
    alone = stretcher()(HAZY[10:-10, 20:-20])
    assert np.allclose(after[10:-10, 20:-20], alone, atol=1.01)


def test_a_valid_pixel_never_becomes_no_data():
    samples = np.full((16, 16, 3), 200, np.uint8)
    samples[0, :3] = (9, 9, 9), (0, 0, 0), (0, 250, 250)
    after = bands(dehazed(geotiff("-a_nodata 0", samples), dehazer=stretcher()))
    assert after[0, :3].tolist() == [[1, 1, 1], [0, 0, 0], [0, 255, 255]]


def test_jpeg_gives_way_where_it_would_move_no_data(capsys):
    source = geotiff("-a_nodata 0 -co COMPRESS=JPEG -co PHOTOMETRIC=YCBCR", COLLARED)
    after = bands(dehazed(source, dehazer=stretcher()))
    assert np.array_equal(after == 0, tifffile.imread(source) == 0)
    assert "Deflate" in capsys.readouterr().err


@pytest.mark.parametrize(
    "options",
    [
        "-b 1 -b 2 -b 3 -mask 4 -of COG -co BLOCKSIZE=64",
        "-b 1 -b 2 -b 3 -mask 4 --config GDAL_TIFF_INTERNAL_MASK NO",
        "-co COMPRESS=LERC",
    ],
    ids=["internal mask", "mask file", "alpha"],
)
def test_a_mask_is_kept_and_obeyed(options):
    alpha = np.where(COLLARED[..., :1], 255, 0).astype(np.uint8)
    source = geotiff(options, np.dstack([HAZY, alpha]), extrasamples=["unassalpha"])
    target = dehazed(source, dehazer=stretcher())
    assert description(target) == description(source)
    assert np.array_equal(bands(target, "-b mask"), alpha)
    expected = bands(source)[..., :3]
    expected[10:-10, 20:-20] = stretcher()(HAZY[10:-10, 20:-20])
    assert np.array_equal(bands(target)[..., :3], expected)


def test_overviews_show_the_new_colours_and_statistics_go():
    source = geotiff("-stats -a_nodata 0", COLLARED)
    tool("gdaladdo -q -r average in.tif 2")
    target = dehazed(source)
    assert description(target)["bands"][0]["overviews"] == [{"size": [75, 50]}]
    assert np.abs(bands(target, "-ovr 0") - darkened(bands(source, "-ovr 0"))).mean() < 0.5
    assert b"STATISTICS" in source.read_bytes() and b"STATISTICS" not in target.read_bytes()


def test_the_bands_are_found_by_their_names():
    source = geotiff("-b 4 -b 3 -b 2 -b 1 -colorinterp undefined,blue,green,red", FIVE_BANDS)
    after = bands(dehazed(source))
    assert np.array_equal(after[..., 0], FIVE_BANDS[..., 3])
    assert np.allclose(after[..., :0:-1], darkened(HAZY), atol=0.5)


def test_a_world_file_and_gdals_notes_go_with_the_result(capsys):
    geotiff("-co PROFILE=BASELINE -co TFW=YES -a_nodata 0", COLLARED)
    assert run("in.tif", output="out.png", dehazer=stretcher()) == 0
    assert Path("out.pgw").read_text() == Path("in.tfw").read_text()
    assert description("out.png")["stac"]["proj:epsg"] == 32633
    assert np.array_equal(np.equal(Image.open("out.png"), 0), COLLARED == 0)


def test_what_another_format_cannot_hold_is_named(capsys):
    dehazed(geotiff("-a_nodata 0 -ot UInt16 -scale 0 1 0 257", FIVE_BANDS), "out.jpg")
    warning = capsys.readouterr().err
    assert all(name in warning for name in ("georeferencing", "extra bands", "no-data", "depth"))


def test_stripping_removes_the_place_and_keeps_no_data():
    found = description(dehazed(geotiff("-a_nodata 0 -mo SITE=Secret"), strip_metadata=True))
    assert "geoTransform" not in found and b"Secret" not in Path("out.tif").read_bytes()
    assert found["bands"][0]["noDataValue"] == 0


def test_complex_samples_are_refused_for_what_they_are(capsys):
    assert run(geotiff("-ot CFloat32"), output="out.tif") == 1
    assert "complex" in capsys.readouterr().err
