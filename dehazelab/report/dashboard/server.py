"""``dehazelab compare --serve``: the dashboard on loopback, following the runs as they change."""

import hashlib
import mimetypes
import re
import threading
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from dehazelab.errors import UserError
from dehazelab.io import console
from dehazelab.report.dashboard.contents import contents, gallery_contents
from dehazelab.report.dashboard.page import as_json, render
from dehazelab.report.dashboard.pictures import Gallery, Sample, is_inside, run_id, saved_samples
from dehazelab.report.experiments import gather
from dehazelab.report.leaderboard import Board, leaderboards
from dehazelab.report.results import Problem, Result, read_results
from dehazelab.runs.folder import Run, find_runs

# Another site can point a name of its own at this machine. Its requests then bear that name.
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)


def serve(folders: list[Path], port: int) -> None:
    """Serve until Ctrl-C."""
    with DashboardServer(folders, port) as server, suppress(KeyboardInterrupt):
        console.out.print(f"Serving {server.address} until you press Ctrl-C.")
        server.serve_forever()


@dataclass(frozen=True)
class _Reading:
    """A run as it was when its files had this ``stamp``."""

    stamp: str
    results: list[Result]
    problems: list[Problem]
    samples: dict[Sample, dict[str, int | None]]


@dataclass(frozen=True)
class _Snapshot:
    stamp: str
    data: str
    galleries: str
    samples: dict[tuple[str, str, str], Sample]
    """By run, test set and image. A request can name one of these, and never a path."""


class DashboardServer(ThreadingHTTPServer):
    """Serves the dashboard of the runs at or below ``folders``. Port 0 is any that is free."""

    def __init__(self, folders: list[Path], port: int) -> None:
        self.folders = folders
        self._readings: dict[Run, _Reading] = {}
        self._lock = threading.Lock()
        self.snapshot = _Snapshot("", "", "", {})
        find_runs(folders)  # refuses what is no folder
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            message = f"Cannot serve on port {port}: {error.strerror}. Choose another with --port."
            raise UserError(message) from None

    @property
    def address(self) -> str:
        return f"http://127.0.0.1:{self.server_port}/"

    def refresh(self) -> _Snapshot:
        """Read again the runs whose files have changed."""
        with self._lock:
            runs = find_runs(folder for folder in self.folders if folder.is_dir())
            self._readings = {run: _read(run, self._readings.get(run)) for run in runs}
            stamps = "".join(reading.stamp for reading in self._readings.values())
            stamp = hashlib.sha256(stamps.encode()).hexdigest()[:16]
            if stamp != self.snapshot.stamp:
                self.snapshot = self._take_snapshot(stamp)
            return self.snapshot

    def _take_snapshot(self, stamp: str) -> _Snapshot:
        readings = self._readings.values()
        results = [result for each in readings for result in each.results]
        problems = [problem for each in readings for problem in each.problems]
        boards = leaderboards(gather(results))
        samples = (sample for each in readings for sample in each.samples)
        return _Snapshot(
            stamp,
            as_json(contents(boards, results, problems)),
            as_json([gallery_contents(board, self._gallery(board)) for board in boards]),
            {(run_id(s.result.run), s.test_set, s.image): s for s in samples},
        )

    def _gallery(self, board: Board) -> Gallery:
        readings = (self._readings[result.run] for row in board.rows for result in row.results)
        samples = (sample for reading in readings for sample in reading.samples.items())
        return Gallery({each: kinds for each, kinds in samples if each.test_set == board.test_set})


def _read(run: Run, earlier: _Reading | None) -> _Reading:
    files = run.summary_file, run.config_file, run.scores_file, run.curves_file
    # A killed run changes no file, but lets go of its lock.
    was_running = earlier is not None and any(each.status == "running" for each in earlier.problems)
    stamp = ascii([run.folder, *map(_modified, files), was_running and run.is_held()])
    if earlier and earlier.stamp == stamp:
        return earlier
    if strays := [file for file in files if file.is_file() and not is_inside(file, run)]:
        reason = f"{strays[0].name} is a link that leads out of its folder, and is not served."
        return _Reading(stamp, [], [Problem.damaged(run, reason)], {})
    results, problems = read_results([run])
    saved = (saved_samples(result, name) for result in results for name in result.summary.test)
    samples = {sample: dict.fromkeys(sample.kinds()) for each in saved for sample in each.values()}
    return _Reading(stamp, results, problems, samples)


def _modified(file: Path) -> tuple[int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


class _Handler(BaseHTTPRequestHandler):
    server: DashboardServer

    def do_GET(self) -> None:
        path, _, text = self.path.partition("?")
        query = dict(parse_qsl(text))
        if not _LOOPBACK.fullmatch(self.headers.get("Host", "")):
            self.send_error(HTTPStatus.FORBIDDEN, "Open this page as 127.0.0.1 or localhost")
        elif path == "/":
            now = self.server.refresh()
            self._send(render(now.data, now.galleries, stamp=now.stamp).encode(), "text/html")
        elif path == "/news":
            now = self.server.refresh()
            news = f'{{"stamp":"{now.stamp}","data":{now.data},"galleries":{now.galleries}}}'
            self._send(b"null" if query.get("since") == now.stamp else news.encode())
        elif path == "/picture" and (file := self._picture(query)):
            self._send(file.read_bytes(), mimetypes.types_map[file.suffix])
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def _picture(self, query: dict[str, str]) -> Path | None:
        run, test_set, image, kind = (query.get(key, "") for key in ("run", "set", "image", "kind"))
        sample = self.server.snapshot.samples.get((run, test_set, image))
        return sample.file(kind) if sample else None

    def _send(self, body: bytes, kind: str = "application/json") -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cross-Origin-Resource-Policy", "same-origin")
        with suppress(ConnectionError):  # the browser has moved on
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """A page that asks for news every few seconds would fill the terminal."""
