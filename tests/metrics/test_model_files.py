from functools import partial
from hashlib import sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread
from zipfile import ZipFile

import pytest

from dehazelab.errors import UserError
from dehazelab.metrics.model_files import ModelFiles


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A function from a name under ``tmp_path`` to model files served from it on loopback."""
    monkeypatch.setenv("DEHAZELAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as http:
        Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        checksums = {"a.mat": sha256(b"published").hexdigest()}
        yield lambda name: ModelFiles(
            "M", checksums, f"http://127.0.0.1:{http.server_port}/{name}", ""
        )
        http.shutdown()


def test_an_archive_is_downloaded_once_and_only_the_model_is_kept(served, tmp_path):
    with ZipFile(tmp_path / "release.zip", "w") as archive:
        archive.writestr("release/a.mat", "published")
        archive.writestr("release/demo.m", "")
    (file,) = served("release.zip").find(tmp_path / "root")
    (tmp_path / "release.zip").unlink()
    assert served("release.zip").find(tmp_path / "root") == [file]
    assert [path for path in (tmp_path / "cache").rglob("*") if path.is_file()] == [file]
    assert file.read_text() == "published"


def test_the_data_root_comes_first_in_any_letter_case_and_subfolder(served, tmp_path):
    own = tmp_path / "root/metric-models/m/release/A.MAT"
    own.parent.mkdir(parents=True)
    own.touch()
    assert served("a.mat").find(tmp_path / "root") == [own]


def test_a_changed_download_is_refused_and_not_kept(served, tmp_path):
    (tmp_path / "a.mat").write_text("changed")
    with pytest.raises(UserError, match="no longer serves"):
        served("a.mat").find(tmp_path / "root")
    (tmp_path / "a.mat").write_text("published")
    assert served("a.mat").find(tmp_path / "root")[0].read_text() == "published"


@pytest.mark.parametrize("name", ["gone.zip", "page.zip"])
def test_a_failed_download_says_what_to_put_where(served, tmp_path, name):
    (tmp_path / "page.zip").write_text("<html>")
    with pytest.raises(UserError, match=r"Put a\.mat from .*root.metric-models.M"):
        served(name).find(tmp_path / "root")
