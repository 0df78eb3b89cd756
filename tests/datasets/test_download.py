import io
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from tiny_data import write_nyu, write_ohaze, write_pairs

from dehazelab.datasets.catalog import SOURCES, examples
from dehazelab.datasets.download import download
from dehazelab.errors import UserError
from dehazelab.images import list_files


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if (body := self.server.files.get(self.path[1:])) is None:
            return self.send_error(404)
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.starts.append(start)
        self.send_response(206 if start else 200)
        self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
        self.send_header("Content-Length", str(len(body) - start))
        self.end_headers()
        return self.wfile.write(body[start : self.server.cut])


@pytest.fixture
def server(monkeypatch):
    """A loopback server that stands in for every official address."""
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.starts, server.cut = {}, [], None
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("dehazelab.datasets.download._RETRIES", 0)
    for name, source in SOURCES.items():
        urls = tuple(f"http://127.0.0.1:{server.server_port}/{Path(u).name}" for u in source.urls)
        monkeypatch.setitem(SOURCES, name, replace(source, urls=urls))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    write_ohaze(folder)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for file in folder.rglob("*.*"):
            archive.write(file, file.relative_to(folder / "O-HAZE"))
        archive.writestr("../../../outside.txt", "")
        archive.writestr("padding.bin", bytes(1_500_000))  # longer than two chunks of a transfer
    return buffer.getvalue()


def test_a_broken_transfer_resumes_and_is_not_fetched_twice(server, archive, tmp_path):
    server.files["O-HAZE.zip"], server.cut = archive, len(archive) * 2 // 3
    with pytest.raises(UserError, match="again to resume"):
        download(["ohaze"], tmp_path)
    assert not (tmp_path / "O-HAZE").exists()

    server.cut = None
    download(["ohaze"], tmp_path)
    assert server.starts[-1] > 0
    assert len(examples("ohaze", "train", tmp_path)) == 35
    assert list(tmp_path.rglob("outside.txt")) == [tmp_path / "O-HAZE/outside.txt"]
    assert not list(tmp_path.rglob("*.zip"))

    server.starts.clear()
    download(["ohaze"], tmp_path)
    assert not server.starts


def test_nyu_arrives_as_its_two_files(server, tmp_path):
    write_nyu(tmp_path / "remote")
    server.files = {file.name: file.read_bytes() for file in (tmp_path / "remote").iterdir()}
    download(["nyu"], tmp_path / "data")
    assert len(examples("nyu", "test", tmp_path / "data")) == 4


def test_a_damaged_archive_is_dropped_so_that_the_next_try_works(server, archive, tmp_path):
    server.files["O-HAZE.zip"] = archive[:2000] + bytes(50) + archive[2050:]
    with pytest.raises(UserError, match="damaged"):
        download(["ohaze"], tmp_path)
    assert not (tmp_path / "O-HAZE").exists()
    server.files["O-HAZE.zip"] = archive
    download(["ohaze"], tmp_path)
    assert len(examples("ohaze", "test", tmp_path)) == 5


@pytest.mark.parametrize("folder", ["NYU", "nyu_depth_v2", "."])
def test_only_the_missing_file_is_fetched(server, tmp_path, folder):
    write_nyu(tmp_path / "remote")
    server.files["splits.mat"] = (tmp_path / "remote/splits.mat").read_bytes()
    (home := tmp_path / "data" / folder).mkdir(parents=True)
    (tmp_path / "remote/nyu_depth_v2_labeled.mat").move_into(home)
    download(["nyu"], tmp_path / "data")
    assert len(server.starts) == 1
    assert len(examples("nyu", "test", tmp_path / "data")) == 4


def test_an_archive_fills_the_gaps_and_overwrites_nothing(server, archive, tmp_path):
    server.files["O-HAZE.zip"] = archive
    write_ohaze(tmp_path / "first")
    home = (tmp_path / "first/O-HAZE/# O-HAZY NTIRE 2018").move(tmp_path / "o-haze")
    (home / "GT/07_outdoor_GT.jpg").unlink()
    (home / "GT/08_outdoor_GT.jpg").write_text("mine")
    download(["ohaze"], tmp_path)
    assert examples("ohaze", "train", tmp_path)[6].files[1] == home / "GT/07_outdoor_GT.jpg"
    assert (home / "GT/08_outdoor_GT.jpg").read_text() == "mine"


def test_a_folder_that_a_download_cannot_mend_is_left_as_it_was(server, archive, tmp_path):
    server.files["O-HAZE.zip"] = archive
    write_pairs(tmp_path / "O-HAZE", "hazy/{}.png", "GT/{}.png", [1])
    before = list_files(tmp_path / "O-HAZE", recursive=True)
    with pytest.raises(UserError, match="Nothing is overwritten"):
        download(["ohaze"], tmp_path)
    assert list_files(tmp_path / "O-HAZE", recursive=True) == before


@pytest.mark.parametrize(("name", "cause"), [("ihaze", "404"), ("reside", "no download address")])
def test_a_dataset_that_cannot_be_had_says_why(server, tmp_path, name, cause):
    with pytest.raises(UserError, match=cause):
        download([name], tmp_path)
