from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dehazelab.datasets.pairing import pair


def paired(images, references):
    pairing = pair([Path("a", n) for n in images], [Path("b", n) for n in references])
    return {str(i.relative_to("a")): str(r.relative_to("b")) for i, r in pairing.pairs}


@pytest.mark.parametrize(
    "expected",
    [
        {"01_outdoor_hazy_dehazed.png": "01_outdoor_GT.jpg"},
        {"01_indoor_hazy.png": "01_indoor_GT.jpg", "01_outdoor_hazy.png": "01_outdoor_GT.JPG"},
        {"41.png": "41_outdoor_GT.jpg", "42_FFA.png": "42_outdoor_GT.jpg"},
        {"1400_1.png": "1400.png", "1400_10.png": "1400.png", "1401_1.png": "1401.png"},
        {"1_2_0.9.png": "1.png", "2_1_0.8.png": "2.png"},
        {"0001_0.8_0.2_out.png": "0001_0.8_0.2.jpg", "0001_0.8_0.02_out.png": "0001_0.8_0.02.jpg"},
        {"epoch2_1.png": "1.png", "epoch2_2.png": "2.png", "epoch2_3.png": "3.png"},
        {"dcp_lake.png": "lake.jpg", "dcp_lake_night.png": "lake_night.jpg"},
        {"1.png": "1.jpg", "01.png": "01.jpg"},
        {"cafe\u0301 hazy.png": "CAF\u00c9-gt.png"},
        {"day/1.png": "day/1.png", "night/1.png": "night/1.png"},
        {"lake/hazy.png": "lake/gt.png", "road/hazy.png": "road/gt.png"},
    ],
)
def test_names_pair_by_scene(expected):
    assert paired(expected, dict.fromkeys(expected.values())) == expected


@pytest.mark.parametrize(
    ("image", "references"),
    [
        ("IMG_001_out.png", ["IMG_002.jpg"]),
        ("IMG_002.png", ["IMG.jpg", "IMG_001.jpg"]),
        ("10_hazy.png", ["1_GT.png", "100_GT.png"]),
        ("7_2_0.9.png", ["2.png", "3.png"]),
        ("01_out.png", ["01_indoor_GT.jpg", "01_outdoor_GT.jpg"]),
        ("31_indoor_hazy.png", ["31_outdoor_GT.jpg", "32_outdoor_GT.jpg"]),
        ("1_hazy.png", ["1.png", "1.jpg"]),
        ("cat_dog.png", ["cat.png", "dog.png"]),
    ],
)
def test_a_doubtful_name_stays_unpaired(image, references):
    pairing = pair([Path(image)], list(map(Path, references)))
    assert pairing.unpaired_images == [Path(image)]
    assert pairing.unpaired_references == list(map(Path, references))


@given(
    ours=st.sets(st.integers(0, 30), min_size=1),
    theirs=st.sets(st.integers(0, 30), min_size=1),
    image=st.sampled_from(["{}", "{:03}_hazy", "ffa_{}_out", "{:02}_3", "IMG_{:04}-Dehazed"]),
    reference=st.sampled_from(["{}", "{:02}_GT", "clear{}", "{}_outdoor_GT"]),
)
def test_exactly_the_shared_scenes_pair(ours, theirs, image, reference):
    image, reference = f"{image}.png".format, f"{reference}.jpg".format
    found = paired(map(image, ours), map(reference, theirs))
    assert found == {image(n): reference(n) for n in ours & theirs}
