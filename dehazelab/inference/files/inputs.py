"""The inputs that are not files: pipes, network streams and cameras."""

import re
import sys
from dataclasses import dataclass
from io import BufferedIOBase, BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO, cast

from dehazelab.errors import UserError, require
from dehazelab.images import formats

PATIENCE = 15
"""The seconds after which a silent stream counts as ended."""

_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_SECRETS = re.compile(r"(?<=://)[^/]*@|\?.*")
_CAMERA = re.compile(r"camera:(.+)|/dev/(?:video\d+|v4l/.+)")
_NEXT_IMAGE = re.compile(rb"\xff\xd9\xff\xd8\xff|IEND\xaeB`\x82\x89PNG")
_CHUNK = 2**16
_LARGEST_DOWNLOAD = 2**30


@dataclass(frozen=True)
class Live:
    """A network stream or a camera.

    Args:
        name: What messages call it, without any password or token.
        driver: FFmpeg's name for the system's camera interface.
    """

    address: str
    name: str
    driver: str | None = None

    def __str__(self) -> str:
        return self.name

    def download(self) -> BinaryIO:
        """The still image at a web address."""
        import requests

        require(
            self.address.lower().startswith(("http:", "https:")),
            f"{self} gives video. Name a video as the output, such as clear.mp4.",
        )
        image = BytesIO()
        try:
            with requests.get(self.address, stream=True, timeout=PATIENCE) as reply:
                require(reply.ok, f"Cannot read {self}: {reply.status_code} {reply.reason}.")
                for chunk in reply.iter_content(_CHUNK):
                    require(
                        bool(image.tell() or formats.recognise(chunk)),
                        f"{self} is not an image. For a stream, name a video as the output.",
                    )
                    image.write(chunk)
                    require(image.tell() < _LARGEST_DOWNLOAD, f"{self} is over the limit of 1 GB.")
        except requests.RequestException:
            raise UserError(f"Cannot read {self}: the connection failed.") from None
        image.seek(0)
        return image


class Pipe:
    """Standard input or a named pipe, of which enough has been read to tell what it carries."""

    def __init__(self, file: BufferedIOBase, name: str) -> None:
        self._file, self._name = file, name
        self._start = bytearray(file.read(formats.SIGNATURE_BYTES))
        require(bool(self._start), f"Nothing came on {name}.")
        self.is_video = not is_image(bytes(self._start)) or self._has_second_image()

    def __str__(self) -> str:
        return self._name

    def _has_second_image(self) -> bool:
        """Read to the end, or to the next frame of a stream of JPEGs or PNGs."""
        kind = formats.recognise(bytes(self._start))
        # A camera's photograph may have previews behind it.
        may_repeat = kind and kind.name in ("JPEG", "PNG") and b"Exif" not in self._start
        while chunk := self._file.read1(_CHUNK):
            self._start += chunk
            if may_repeat and _NEXT_IMAGE.search(self._start[-len(chunk) - 16 :]):
                if b"MPF\0" not in self._start[:_CHUNK]:
                    return True
                may_repeat = False
        return False

    def read(self, size: int) -> bytes:
        taken = bytes(self._start[:size])
        del self._start[:size]
        return taken or self._file.read1(size)

    def image(self) -> BinaryIO:
        return BytesIO(self._start)

    def video(self) -> Any:
        """What FFmpeg can read. An MP4 with its index at the end must be stored first."""
        if self._start[4:8] != b"ftyp" or b"moov" in self._start:
            return self
        stored = TemporaryFile()  # noqa: SIM115  (it lasts as long as its reader)
        stored.writelines(iter(lambda: self.read(_CHUNK), b""))
        stored.seek(0)
        return stored


type Source = Path | Pipe | Live


def is_image(start: bytes) -> bool:
    return bool(formats.recognise(start) or formats.RAW_SIGNATURE.match(start))


def parse_input(text: str) -> Source:
    """What a word on the command line names. A file of that name comes first."""
    if text == "-":
        require(not sys.stdin.isatty(), "'-' reads standard input. Pipe an image or a video in.")
        return Pipe(cast(BufferedIOBase, sys.stdin.buffer), "standard input")
    if _ADDRESS.match(text):
        return Live(text, _SECRETS.sub("", text))
    path = Path(text)
    if (camera := _CAMERA.fullmatch(text)) and not (path.is_file() or path.is_dir()):
        return _camera(camera[1] or text, text)
    return Pipe(path.open("rb"), text) if path.is_fifo() else path


def _camera(which: str, name: str) -> Live:
    if sys.platform == "darwin":
        return Live(which, name, "avfoundation")
    if sys.platform == "win32":
        return Live(f"video={which}", name, "dshow")
    return Live(f"/dev/video{which}" if which.isdigit() else which, name, "v4l2")
