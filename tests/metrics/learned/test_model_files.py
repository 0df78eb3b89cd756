from functools import partial
from hashlib import sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread
from zipfile import ZipFile

import pytest

from dehazelab.errors import UserError
from dehazelab.metrics.learned.model_files import ModelFiles

PUBLISHED = sha256(b"published").hexdigest()


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A function from a name under ``tmp_path`` to model files served from it on loopback."""
    monkeypatch.setenv("DEHAZELAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as http:
        Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        yield lambda name, checksum=PUBLISHED: ModelFiles(
            "M", {"a.mat": checksum}, f"http://127.0.0.1:{http.server_port}/{name}", ""
        )
        http.shutdown()


@pytest.fixture
def read(tmp_path):
    def text(files):
        with files.found(tmp_path / "root") as (file,):
            return file.read_text()

    return text


def test_an_archive_is_downloaded_once_and_only_the_model_is_kept(served, read, tmp_path):
    with ZipFile(tmp_path / "release.zip", "w") as archive:
        archive.writestr("release/a.mat", "published")
        archive.writestr("release/demo.m", "")
    assert read(served("release.zip")) == "published"
    (tmp_path / "release.zip").unlink()
    assert read(served("release.zip")) == "published"
    assert [path.name for path in (tmp_path / "cache").rglob("*.*")] == ["a.mat"]


def test_the_data_root_comes_first_in_any_letter_case_and_subfolder(served, read, tmp_path):
    own = tmp_path / "root/metric-models/m/release/A.MAT"
    own.parent.mkdir(parents=True)
    own.write_text("mine")
    assert read(served("a.mat")) == "mine"


def test_a_changed_download_is_refused_and_not_kept(served, read, tmp_path):
    (tmp_path / "a.mat").write_text("changed")
    with pytest.raises(UserError, match="no longer serves"):
        read(served("a.mat"))
    (tmp_path / "a.mat").write_text("published")
    assert read(served("a.mat")) == "published"


@pytest.mark.parametrize("checksum", [PUBLISHED, None])
def test_a_damaged_file_in_the_cache_is_fetched_again(served, read, tmp_path, checksum):
    (tmp_path / "a.mat").write_text("published")
    read(served("a.mat", checksum))
    (tmp_path / "cache/metric-models/M/a.mat").write_text("publishef")
    assert read(served("a.mat", checksum)) == "published"
    (tmp_path / "a.mat").unlink()
    assert read(served("a.mat", checksum)) == "published"


def test_a_cache_that_cannot_be_written_only_costs_a_download(served, read, tmp_path):
    (tmp_path / "a.mat").write_text("published")
    (tmp_path / "cache").touch()  # unlike a folder's permissions, this also stops root
    assert read(served("a.mat")) == "published"


@pytest.mark.parametrize("name", ["gone.zip", "page.zip"])
def test_a_failed_download_says_what_to_put_where(served, read, tmp_path, name):
    (tmp_path / "page.zip").write_text("<html>")
    with pytest.raises(UserError, match=r"Put a\.mat from .*root.metric-models.M"):
        read(served(name))
