"""Videos that FFmpeg's own program wrote, compared by ffprobe and ExifTool."""

import json
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from inference.commands import darkened, dehazed, exiftool, tool
from inference.fakes import darkener, stretcher
from PIL import Image

SCENE = "-f lavfi -i testsrc2=s=96x64:d=0.2,eq=contrast=0.5:saturation=0.3"
PICTURE = (
    *("width", "height", "pix_fmt", "color_range", "color_space", "color_transfer"),
    *("color_primaries", "chroma_location", "field_order", "r_frame_rate", "side_data_list"),
)
HDR = (
    "-pix_fmt yuv420p10le -color_trc smpte2084 -color_primaries bt2020 -colorspace bt2020nc "
    "-c:v libx265 -x265-params log-level=none:max-cll=1000,400:master-display="
    "G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,1)"
)
PHONE = {"location.ISO6709": "+10.0000+020.0000/", "make": "Acme"}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def film(options, name):
    tool(f"ffmpeg -v error {SCENE} {options}", name)
    return Path(name)


def probe(path, what="-show_streams -show_format -show_chapters"):
    return json.loads(tool(f"ffprobe -v error -of json {what}", path))


def picture(path):
    return {key: value for key, value in probe(path)["streams"][0].items() if key in PICTURE}


def first_frame(path, format="rgb24"):
    with av.open(path) as container:
        frame = next(container.decode(video=0))
        return frame.to_ndarray(format=format, interpolation=0x42010).astype(
            float
        )  # exact rounding


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ("-pix_fmt yuv422p -colorspace bt709 -color_range tv", "in.mp4"),
        ("-pix_fmt yuv444p10le", "in.mkv"),
        ("-pix_fmt yuvj420p -chroma_sample_location topleft", "in.mp4"),
        ("-vf setfield=tff -flags +ilme+ildct", "in.mp4"),
        ("-vf setfield=bff -flags +ilme+ildct", "in.mkv"),
        ("-c:v prores_ks -pix_fmt yuv422p10le -profile:v 1", "in.mov"),
        ("-c:v ffv1 -pix_fmt yuva420p", "in.mkv"),
        ("-c:v ffv1 -pix_fmt gbrp10le", "in.mkv"),
        ("-metadata:s:v stereo_mode=left_right", "in.mkv"),
        pytest.param(HDR, "in.mp4", id="HDR10"),
    ],
)
def test_the_picture_is_dehazed_and_described_as_before(capsys, options, name):
    source = film(options, name)
    target = dehazed(source)
    before, after = picture(source), picture(target)
    assert {key: after.get(key) for key in before} == before
    assert np.abs(first_frame(target) - darkened(first_frame(source))).mean() < 4
    entries = (
        "-show_entries frame=interlaced_frame,top_field_first:frame_side_data=max_content,red_x"
    )
    frames = [probe(path, entries)["frames"][0] for path in (source, target)]
    for frame in frames:
        frame["side_data_list"] = [*filter(None, frame.get("side_data_list", []))]
    assert frames[0] == frames[1]
    assert "Warning" not in capsys.readouterr().err


def test_a_camcorders_bottom_field_comes_first_from_the_first_frame():
    source = film("-vf setfield=bff -flags +ilme+ildct -c:v mpeg2video", "in.ts")
    frames = probe(dehazed(source, "out.mp4"), "-show_frames")["frames"]
    assert {(x["interlaced_frame"], x["top_field_first"]) for x in frames} == {(1, 0)}


def test_each_field_is_seen_in_its_own_colours():
    redness = np.tile(np.uint8([[160], [96]]), (12, 32))  # a red top field, a green bottom one
    planes = bytes([128]) * (64 * 48 + 32 * 24) + redness.tobytes()
    Path("in.y4m").write_bytes(b"YUV4MPEG2 W64 H48 F25:1 It C420mpeg2\nFRAME\n" + planes)
    dehazer, seen = darkener(), []
    estimate = dehazer.pipeline.estimate
    dehazer.pipeline.estimate = lambda rgb: seen.append(rgb.copy()) or estimate(rgb)
    dehazed("in.y4m", dehazer=dehazer)
    assert (seen[0][:, 0, 0] > 128).tolist() == [True, False] * 24


@pytest.mark.parametrize("strength", [0, 1])
@pytest.mark.parametrize("interlacing", ["Ip", "It"])
def test_colour_stays_where_it_was(strength, interlacing):
    planes = np.random.default_rng(0).integers(110, 146, 64 * 48 * 3 // 2, np.uint8)
    header = f"YUV4MPEG2 W64 H48 F25:1 {interlacing} C420mpeg2\nFRAME\n".encode()
    Path("in.y4m").write_bytes(header + planes.tobytes())
    result = dehazed("in.y4m", dehazer=darkener(0), strength=strength).read_bytes()
    assert (
        np.abs(np.frombuffer(result[-planes.size :], np.uint8) - planes.astype(int)).max()
        <= strength
    )
    assert interlacing.encode() in result[:60] and b"C420mpeg2" in result[:60]


@pytest.mark.parametrize("name", ["out.mov", "out.mp4", "out.mkv"])
def test_a_phones_place_and_camera_are_kept(name):
    keys = {f"com.apple.quicktime.{key}": value for key, value in PHONE.items()}
    tags = " ".join(f"-metadata {key}={value}" for key, value in keys.items())
    target = dehazed(film(f"-movflags use_metadata_tags {tags}", "in.mov"), name)
    back = dehazed(target, "back.mov")
    for path in (target, back):
        found = {key.lower(): value for key, value in probe(path)["format"]["tags"].items()}
        assert all(found[key.lower()] == value for key, value in keys.items())


def test_quicktimes_boxes_stay_where_libraries_look():
    source = film("-metadata creation_time=2020-01-02T03:04:05Z", "in.mp4")
    tool("exiftool -q -Keys:Model=One -UserData:GPSCoordinates=10,20 -XMP:City=Bern", source)
    before, after = exiftool(source), exiftool(dehazed(source))
    for name in (
        "Keys:Model",
        "UserData:GPSCoordinates",
        "XMP-photoshop:City",
        "QuickTime:CreateDate",
    ):
        assert after[name] == before[name]


def full_film(name, options):
    Path("a.srt").write_text("1\n00:00:00,000 --> 00:00:00,150\nFog\n")
    Path("a.txt").write_text(
        ";FFMETADATA1\ntitle=Trip\n[CHAPTER]\nTIMEBASE=1/100\nSTART=0\nEND=20\ntitle=One\n"
    )
    Image.new("RGB", (16, 16)).save("cover.png")
    inputs = "-f lavfi -i sine=d=0.2 -i a.srt -i a.txt -i cover.png -map_metadata 3"
    labels = "-metadata:s:a language=deu -metadata:s:v:0 language=fra"
    return film(f"{inputs} -map 1 -map 0 -map 2 {labels} -c:a aac {options}", name)


def contents(path):
    found = probe(path)
    tracks = [
        (
            x["codec_type"],
            x.get("codec_name"),
            x["disposition"],
            *map(x.get("tags", {}).get, ("language", "timecode", "filename")),
        )
        for x in found["streams"]
    ]
    return tracks, [x.get("tags") for x in found["chapters"]], found["format"]["tags"].get("title")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("in.mkv", "-attach a.txt -metadata:s:t mimetype=text/plain"),
        ("in.mp4", "-c:s mov_text -map 4 -c:v:1 copy -disposition:v:1 attached_pic"),
        ("in.mov", "-c:s mov_text -timecode 01:02:03:04"),
    ],
)
def test_every_track_and_chapter_is_kept_in_order(capsys, name, options):
    source = full_film(name, options)
    assert contents(dehazed(source)) == contents(source)
    assert "Warning" not in capsys.readouterr().err


def test_an_action_cameras_telemetry_is_kept():
    with av.open(film("", "plain.mp4")) as plain, av.open("in.mp4", "w") as container:
        video = container.add_stream_from_template(plain.streams.video[0])
        telemetry = container.add_data_stream("bin_data")
        for index, packet in enumerate(x for x in plain.demux() if x.size):
            reading = av.Packet(b"GPS %d" % index)
            reading.pts, reading.dts, reading.duration = index, index, 1
            reading.time_base, reading.stream, packet.stream = Fraction(1, 25), telemetry, video
            container.mux([packet, reading])
    readings = tool(
        "ffmpeg -v error -i", dehazed("in.mp4"), "-map", "0:d", "-c", "copy", "-f", "data", "-"
    )
    assert readings == b"GPS 0GPS 1GPS 2GPS 3GPS 4"
    assert b"GPS" not in dehazed("in.mp4", strip_metadata=True).read_bytes()


def test_a_matroskas_cover_is_kept():
    source = full_film("in.mkv", "-attach cover.png -metadata:s:t mimetype=image/png")
    assert contents(dehazed(source)) == contents(source)


@pytest.mark.parametrize("name", ["out.mp4", "out.webm"])
def test_subtitles_are_converted_and_what_does_not_fit_is_named(capsys, name):
    target = dehazed(full_film("in.mkv", "-attach a.txt -metadata:s:t mimetype=text/plain"), name)
    assert b"Fog" in tool("ffmpeg -v error -i", target, "-f", "srt", "-")
    assert "a.txt" in capsys.readouterr().err


def test_stripping_keeps_the_film_and_nothing_about_it():
    source = full_film("in.mov", "-c:s mov_text -timecode 01:02:03:04 -metadata location=+10+020/")
    target = dehazed(source, strip_metadata=True)
    tracks, chapters, title = contents(target)
    assert [track[0] for track in tracks] == ["audio", "video", "subtitle"]
    assert not chapters and not title and b"+020" not in target.read_bytes()


def test_a_mask_and_side_by_side_follow_a_phones_rotation():
    film("-crf 1", "level.mp4")
    tool("ffmpeg -v error -i level.mp4 -c copy -metadata:s:v rotate=90 in.mp4")
    with av.open("in.mp4") as container:
        turns = next(container.decode(video=0)).rotation // 90
    Image.fromarray(np.arange(96)[:, None] < np.full(64, 32)).save("mask.png")
    options = {"mask": Path("mask.png"), "side_by_side": True, "quality": 100}
    result = np.rot90(first_frame(dehazed("in.mp4", dehazer=stretcher(), **options)), turns)
    hazy = np.rot90(first_frame("in.mp4"), turns)
    clear = np.vstack([hazy[:32], stretcher()(hazy[32:].astype(np.uint8))])
    assert np.abs(result - np.hstack([hazy, clear])).mean() < 3


def test_lower_quality_makes_a_smaller_file():
    source = film("", "in.mp4")
    assert (
        dehazed(source, "low.mp4", quality=30).stat().st_size < 0.7 * dehazed(source).stat().st_size
    )
