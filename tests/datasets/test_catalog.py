import pickle
import shutil
from itertools import combinations

import cv2
import numpy as np
import pytest
import tiny_data
from tiny_data import haze, save, scene, with_border, write_pairs

from dehazelab.datasets import catalog
from dehazelab.datasets.catalog import Catalog, examples
from dehazelab.errors import UserError

SPLITS = ("train", "val", "test")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("données et photos")
    tiny_data.write_datasets(root)
    return root


def origins(*arguments):
    return [example.origin for example in examples(*arguments)]


@pytest.mark.parametrize(
    ("dataset", "counts"),
    [
        ("nyu", [24, 2, 4]),
        ("nyu_h5", [11, 1, 3]),
        ("ohaze", [35, 5, 5]),
        ("ihaze", [20, 5, 5]),
        ("ntire18", [55, 10, 10]),
        ("dense_haze", [47, 3, 5]),
        ("nh_haze", [45, 5, 5]),
        ("reside", [20, 4, 4]),
        ("haze4k", [5, 1, 2]),
        ("foggy_cityscapes", [4, 4, 4]),
        ("folder", [9, 1, 2]),
        ("sample", [20, 4, 8]),
    ],
)
def test_splits_are_readable_and_share_no_scene(root, dataset, counts):
    splits = [examples(dataset, split, root, root / "own") for split in SPLITS]
    assert [len({example.name for example in split}) for split in splits] == counts
    for first, second in combinations(splits, 2):
        assert {e.origin for e in first}.isdisjoint(e.origin for e in second)
    for example in (split[0] for split in splits):
        frames = pickle.loads(pickle.dumps(example)).read()
        if example.synthetic:
            assert frames.depth.shape == frames.clear.shape[:2]
            assert frames.depth.dtype == np.float32
            assert frames.depth.min() > 0 and frames.depth.max() == 1
        else:
            assert frames.hazy.shape == frames.clear.shape
            assert frames.hazy.mean() > frames.clear.mean()


def test_official_nyu_frames_are_upright_cropped_and_counted_from_one(root):
    assert origins("nyu", "test", root) == ["nyu/0", "nyu/1", "nyu/14", "nyu/15"]
    assert origins("nyu", "val", root) == ["nyu/28", "nyu/29"]
    frames = examples("nyu", "test", root)[2].read()
    clear, depth = scene(5014)
    np.testing.assert_array_equal(frames.clear, clear)
    np.testing.assert_allclose(frames.depth, depth, atol=1e-6)


@pytest.mark.parametrize(
    ("suffix", "dtype", "scale", "tolerance"),
    [
        (".png", np.uint8, 255, 5e-3),
        (".png", np.uint16, 9000, 3e-4),
        (".tiff", np.float32, 7, 1e-6),
        (".npy", np.float64, 7, 1e-6),
    ],
)
def test_nyu_folders_hold_any_depth_and_lose_sots_frames(tmp_path, suffix, dtype, scale, tolerance):
    clear, depth = scene(0)
    for split, frames in (("train", (1397, 1398, 1399, 1448)), ("test", (3,))):
        for frame in frames:
            save(tmp_path / f"NYU/{split}/rgb/{frame:05}.png", with_border(clear, 255))
            file = tmp_path / f"NYU/{split}/depth/{frame:05}{suffix}"
            file.parent.mkdir(exist_ok=True)
            write = np.save if suffix == ".npy" else cv2.imwrite
            write(str(file), with_border(depth * scale, 0).astype(dtype))
    assert origins("nyu", "train", tmp_path) + origins("nyu", "val", tmp_path) == [
        "nyu/1397",
        "nyu/1398",
    ]
    (example,) = examples("nyu", "test", tmp_path)
    np.testing.assert_allclose(example.read().depth, depth, atol=tolerance)
    file.write_bytes(b"")
    with pytest.raises(UserError, match=file.name):
        example.read()


def test_prepared_frames_obey_the_scattering_model(root):
    for split in ("train", "test"):
        frames = examples("nyu_h5", split, root)[1].read()
        t = frames.transmission[..., None]
        expected = frames.clear * t + 255 * frames.airlight * (1 - t)
        np.testing.assert_allclose(frames.hazy, expected, atol=0.51)


def test_reside_names_give_the_airlight_and_sots_indoor_is_cropped(root):
    tested = {example.name: example for example in examples("reside", "test", root)}
    assert tested["0001_0.85_0.2.jpg"].read().airlight == pytest.approx([0.85] * 3)
    assert tested["1400_1.png"].origin == "nyu/1399"
    np.testing.assert_array_equal(tested["1400_1.png"].read().clear, scene(7201)[0])
    indoor = [e for e in examples("reside", "train", root) if e.name.endswith(".png")]
    assert indoor[0].read().airlight is None
    assert origins("reside", "test", root / "RESIDE/SOTS/indoor") == ["nyu/1399", "nyu/1400"]


def test_the_halves_of_sots_are_scored_apart(root, tmp_path):
    sets = Catalog(root).test_sets(["reside", "sots_indoor"])
    assert {each.name: [e.name for e in each.examples] for each in sets} == {
        "SOTS-indoor": ["1400_1.png", "1401_1.png"],
        "SOTS-outdoor": ["0001_0.85_0.2.jpg", "0002_0.85_0.2.jpg"],
    }
    shutil.copytree(root / "RESIDE/OTS", tmp_path / "OTS")
    assert [each.name for each in Catalog(tmp_path).test_sets(["reside"])] == ["reside"]
    with pytest.raises(UserError, match="no SOTS/outdoor"):
        catalog.test_set("SOTS-outdoor", tmp_path)


def test_reside_drops_a_test_scene_from_training_but_not_one_numbered_like_it(tmp_path):
    hazy = "hazy/{:04}_0.8_0.2.jpg"
    write_pairs(tmp_path / "OTS", hazy, "clear/{:04}.jpg", range(1, 7))
    write_pairs(tmp_path / "SOTS/outdoor", hazy, "gt/{:04}.png", [1])
    write_pairs(tmp_path / "SOTS/outdoor", hazy, "gt/{:04}.png", [2], seed=50)
    train, val, test = (catalog.test_set(f"reside:{split}", tmp_path) for split in SPLITS)
    seen = train.examples + val.examples
    assert sorted(int(example.files[1].stem) for example in seen) == [2, 3, 4, 5, 6]
    assert {e.origin for e in seen}.isdisjoint(e.origin for e in test.examples)
    assert "less 1 images of test scenes" in train.split


@pytest.mark.parametrize("dataset", ["haze4k", "folder"])
@pytest.mark.parametrize("names", [("hazy", "clear"), ("haze", "gt")])
def test_haze4k_pairs_within_each_split(tmp_path, dataset, names):
    tiny_data.write_haze4k(tmp_path / "Haze4K", *names)
    first = examples(dataset, "test", tmp_path, tmp_path / "Haze4K")[0]
    np.testing.assert_array_equal(first.read().clear, scene(7501)[0])


@pytest.mark.parametrize("dataset", ["foggy_cityscapes", "folder"])
def test_each_fog_of_a_street_has_that_streets_clear_image(root, dataset):
    found = examples(dataset, "val", root, root / "Foggy-Cityscapes")
    assert len(found) == 4
    assert all(hazy.stem.startswith(clear.stem) for hazy, clear in (e.files for e in found))


def test_named_folders_are_datasets_and_count_as_the_users_own(root):
    folders = {"Lab": root / "own", "street": root / "Haze4K"}
    mine = Catalog.from_config({"folders": folders})
    assert mine.examples("Lab", "train") == examples("folder", "train", None, root / "own")
    sets = mine.test_sets(["lab", "street"], trained=["street"])
    assert {each.name: len(each.examples) for each in sets} == {"Lab:all": 12, "street": 2}
    assert all(map(catalog.path_key, ["Lab:all", "street", "clear", "folder:all", "unpaired"]))
    assert not any(map(catalog.path_key, ["ohaze:val", "ntire18", "SOTS-indoor", "haze4k"]))


@pytest.mark.parametrize("name", ["ohaze", "OHaze", "sots_indoor", "a:b", "a/b"])
def test_a_folder_cannot_pass_for_a_published_set(name):
    with pytest.raises(UserError, match="choose a name"):
        Catalog.from_config({"folders": {name: "."}})


def test_paper_sets_are_known_in_any_case_and_say_what_they_hold(root):
    validation = catalog.test_set("ntire18val-10", root)
    assert validation.name == "NTIRE18Val-10"
    assert "21–25 (in place of the absent 26–30)" in validation.split
    assert validation.examples[5:] == examples("ohaze", "val", root)
    dense = catalog.test_set("NTIRE19-10", root).examples
    assert [example.origin for example in dense] == [f"dense_haze/{n}" for n in range(46, 56)]
    internet = catalog.test_set("INTERNET-48", root)
    assert "4 images" in internet.split and not internet.examples[0].paired
    with pytest.raises(UserError, match="NTIRE18-20"):
        catalog.test_set("ntire20", root)


@pytest.mark.parametrize(
    ("dataset", "folder"),
    [
        ("ohaze", "O-HAZE"),
        ("ohaze", "O-HAZE/# O-HAZY NTIRE 2018"),
        ("nh_haze", "NH-HAZE"),
        ("nyu", "NYU"),
        ("nyu_h5", "NYU-h5"),
        ("reside", "RESIDE"),
        ("haze4k", "Haze4K"),
        ("foggy_cityscapes", "Foggy-Cityscapes"),
    ],
)
def test_the_root_may_be_the_datasets_own_folder(root, dataset, folder):
    assert examples(dataset, "test", root / folder) == examples(dataset, "test", root)


def test_one_challenge_is_never_read_as_another(root):
    with pytest.raises(UserError, match="download nh_haze"):
        examples("nh_haze", "test", root / "Dense-Haze")


def test_the_challenges_own_folders_are_read(tmp_path):
    names = "OutdoorValidationHazy/{}.png", "OutdoorValidationGT/{}_outdoor_GT.jpg"
    write_pairs(tmp_path / "NTIRE2018", *names, range(36, 41))
    assert origins("ohaze", "val", tmp_path) == [f"ohaze/{n}" for n in range(36, 41)]


def test_stray_files_change_nothing_and_missing_ones_are_named(tmp_path):
    tiny_data.write_ohaze(tmp_path)
    before = examples("ohaze", "train", tmp_path)
    folder = before[0].files[0].parents[1]
    for stray in ("hazy/._01_outdoor_hazy.jpg", "GT/.DS_Store", "__MACOSX/GT/1.jpg", "cover.jpg"):
        (folder / stray).parent.mkdir(parents=True, exist_ok=True)
        (folder / stray).write_bytes(b"junk")
    assert examples("ohaze", "train", tmp_path) == before

    hazy, clear = before[6].files
    clear.unlink()
    with pytest.raises(UserError, match=r"07_outdoor_hazy.*\n.*data download ohaze"):
        examples("ohaze", "train", tmp_path)
    hazy.unlink()
    with pytest.raises(UserError, match=r"O-HAZE lacks scene\(s\) 7\."):
        examples("ohaze", "train", tmp_path)


def test_a_truncated_nyu_file_is_named(root, tmp_path):
    shutil.copytree(root / "NYU", tmp_path / "NYU")
    file = tmp_path / "NYU/nyu_depth_v2_labeled.mat"
    file.write_bytes(file.read_bytes()[:5000])
    with pytest.raises(UserError, match=r"labeled\.mat is damaged.*\n.*data download nyu"):
        examples("nyu", "train", tmp_path)


@pytest.mark.parametrize(
    ("hazy", "clear"),
    [
        ("input/{}.png", "gt/{}.png"),
        ("haze/{}_0.8_0.2.png", "clear_images/{}.png"),
        ("photos/{}.png", "Ground Truth/{}.png"),
        ("hazy/{}_hazy.png", "haze-free/{}_hazy.png"),
        ("{}_hazy.png", "{}_GT.png"),
        ("scene {}/hazy.png", "scene {}/clear.png"),
    ],
)
def test_a_users_layouts_pair_rightly(tmp_path, hazy, clear):
    write_pairs(tmp_path, hazy, clear, range(3))
    found = catalog.test_set("folder:all", None, tmp_path).examples
    assert len({example.name for example in found}) == 3
    assert [e.files for e in found] == [
        (tmp_path / hazy.format(n), tmp_path / clear.format(n)) for n in range(3)
    ]


def test_a_users_own_splits_are_kept_though_their_names_repeat(tmp_path):
    write_pairs(tmp_path / "train", "hazy/{}.png", "gt/{}.png", range(4))
    write_pairs(tmp_path / "test", "hazy/{}.png", "gt/{}.png", range(2), seed=50)
    for split, count, folder in (("train", 3, "train"), ("val", 1, "train"), ("test", 2, "test")):
        found = examples("folder", split, None, tmp_path)
        assert len(found) == count
        assert {file.parents[1].name for e in found for file in e.files} == {folder}


def test_copies_of_one_clear_image_stay_in_one_split(tmp_path):
    for copy in "ab":
        write_pairs(tmp_path, f"hazy/{copy}{{}}.png", f"gt/{copy}{{}}.png", range(5))
    for split in SPLITS:
        names = [example.name for example in examples("folder", split, None, tmp_path)]
        assert len(names) == 2 * len({name[1] for name in names})


def test_two_hazy_images_can_be_scored_or_mixed_in_but_not_split(tmp_path):
    for number, name in enumerate(("clear_lake.jpg", "road.jpg")):
        save(tmp_path / name, haze(*scene(number)))
    assert [e.paired for e in catalog.test_set("folder:all", None, tmp_path).examples] == [0, 0]
    assert len(examples("unpaired", "train", None, tmp_path)) == 2
    with pytest.raises(UserError, match="2 scene"):
        examples("folder", "train", None, tmp_path)


def test_real_data_has_the_papers_counts(real_data):
    for name in ("NTIRE18Val-10", "NTIRE18-20", "NTIRE19-10", "Internet-48"):
        assert len(catalog.test_set(name, real_data).examples) == int(name[-2:])
