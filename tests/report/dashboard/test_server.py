import http.client
import json
import subprocess
import sys
import threading
from urllib.parse import urlencode, urlsplit

import pytest
from PIL import Image

from dehazelab.errors import UserError
from dehazelab.report.dashboard.pictures import run_id
from dehazelab.report.dashboard.server import DashboardServer


@pytest.fixture
def server(tmp_path):
    (tmp_path / "runs").mkdir()
    with DashboardServer([tmp_path / "runs"], 0) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def get(port, path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        return response.status, response.read()


def picture(run, **changes):
    query = {"run": run_id(run), "set": "ohaze", "image": "0.png", "kind": "output"} | changes
    return f"/picture?{urlencode(query)}"


def test_the_page_follows_a_sweep_and_shows_pictures_at_full_size(server, tab, tmp_path, make_run):
    folder = tmp_path / "runs" / "job"
    with make_run(folder, status="running", test={}).hold():
        tab.open(server.address)
        assert tab.texts("#curves .legend span") == ["job (running)"]
        assert tab.texts("#leaderboard .empty") == ["No run has test scores yet."]
        tab.type("#filter", "tglnet")
        file = make_run(folder, pictures=["hazy"]).full_size_file("ohaze", "0.png")
        file.parent.mkdir(parents=True)
        Image.new("RGB", (2400, 1600)).save(file)
    tab.until(lambda: tab.each("#panes img[alt=output]", "e.naturalWidth") == [2400])
    assert tab.texts("#leaderboard .name") == ["tglnet", "hazy input"]
    assert tab.each("#filter", "e.value") == ["tglnet"]
    tab.goto("about:blank")


def test_there_is_no_news_while_no_run_changes(server, tmp_path, make_run):
    make_run(tmp_path / "runs" / "a")
    stamp = json.loads(get(server.server_port, "/news")[1])["stamp"]
    assert get(server.server_port, f"/news?since={stamp}") == (200, b"null")


def test_a_killed_run_stops_showing_as_running(server, tmp_path, make_run):
    with make_run(tmp_path / "runs" / "job", status="running").hold():
        for _ in range(2):
            assert b'"status":"running"' in get(server.server_port, "/news")[1]
    assert b'"status":"running"' not in get(server.server_port, "/news")[1]


def test_it_serves_the_pictures_of_runs_and_no_other_file(server, tmp_path, make_run):
    run = make_run(tmp_path / "runs" / "a", pictures=["output", "hazy"])
    port, samples = server.server_port, run.sample_folder("ohaze", "0.png")
    (samples / "hazy.jpg").symlink_to((samples / "hazy.jpg").rename(tmp_path / "private.jpg"))
    linked = make_run(tmp_path / "runs" / "b", config={"secret": "hunter2"})
    linked.config_file.symlink_to(linked.config_file.rename(tmp_path / "private.yaml"))

    assert b"hunter2" not in get(port, "/")[1]
    assert get(port, picture(run)) == (200, (samples / "output.jpg").read_bytes())
    for path in [
        picture(run, kind="hazy"),
        picture(run, kind="../../../../../private"),
        picture(run, image="../../../..", kind="private"),
        "/../private.jpg",
        "/a/config.yaml",
    ]:
        assert get(port, path)[0] == 404


def test_it_answers_only_on_loopback_and_under_that_name(server):
    assert server.socket.getsockname()[0] == "127.0.0.1"
    assert get(server.server_port, "/", Host="localhost:9000")[0] == 200  # through a tunnel
    assert get(server.server_port, "/", Host="localhost.example.org")[0] == 403


def test_a_port_in_use_is_named(server, tmp_path):
    with pytest.raises(UserError, match="--port"):
        DashboardServer([tmp_path], server.server_port)


def test_the_command_prints_where_it_serves(tmp_path, make_run):
    make_run(tmp_path / "a", label="Ours")
    main = "from dehazelab.cli.app import main; main()"
    command = [sys.executable, "-c", main, "compare", tmp_path, "--serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = urlsplit(process.stdout.readline().split()[1])
            assert b'"label":"Ours"' in get(address.port, "/")[1]
        finally:
            process.terminate()
