import pytest

from dehazelab.errors import UserError
from dehazelab.images import list_images


@pytest.fixture
def folder(tmp_path):
    names = "b.JPG", "a é.png", "notes.txt", ".hidden.png", "._b.JPG", "__MACOSX/b.jpg", "z/c.Tiff"
    for name in (*names, ".cache/d.png", "folder.jpg/e.webp"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    return tmp_path


def test_only_visible_images_are_listed_in_order(folder):
    assert [path.name for path in list_images(folder)] == ["a é.png", "b.JPG"]


def test_a_link_back_up_the_tree_lists_nothing_twice(folder):
    (folder / "z" / "up").symlink_to(folder)
    names = [path.name for path in list_images(folder, recursive=True)]
    assert names == ["a é.png", "b.JPG", "e.webp", "c.Tiff"]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(UserError, match="absent"):
        list_images(tmp_path / "absent")
