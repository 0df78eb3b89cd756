"""The files that a learned metric takes from its authors. Their licences keep them out of here."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile

import pooch

from dehazelab.errors import UserError
from dehazelab.io import console
from dehazelab.io.locations import cache_folder, data_root

FOLDER = "metric-models"


@dataclass(frozen=True)
class ModelFiles:
    metric: str
    checksums: Mapping[str, str | None]  # file name: its SHA-256, where one is known
    url: str  # of the only file, or of an archive that holds them all
    terms: str

    def find(self, root: Path | None) -> list[Path]:
        """The files, from the data root, else from the cache, else downloaded to the cache."""
        home = (data_root(root) or Path("data").absolute()) / FOLDER
        if found := self._below(home):
            return found
        remedy = f"Put {' and '.join(self.checksums)} from {self.url} in {home / self.metric}."
        if self.url.endswith(".rar"):  # which Python cannot unpack
            raise UserError(f"{self.metric} needs model files. {self.terms}\n{remedy}")
        cache = cache_folder(f"{FOLDER}/{self.metric}")
        cache.mkdir(parents=True, exist_ok=True)
        try:
            return self._below(cache) or self._download(cache)
        except (OSError, ValueError, BadZipFile) as error:
            cause = error if type(error) is ValueError else type(error).__name__
            raise UserError(
                f"{self.metric}'s model could not be downloaded ({cause}).\n{remedy}"
            ) from error

    def _below(self, folder: Path) -> list[Path]:
        """All the files or none, at any depth and in any letter case, as archives unpack."""
        present = {
            name.lower(): Path(parent, name)
            for parent, _, names in os.walk(folder, followlinks=True)
            for name in names
        }
        wanted = [name.lower() for name in self.checksums]
        return [present[name] for name in wanted] if present.keys() >= set(wanted) else []

    def _download(self, cache: Path) -> list[Path]:
        console.err.print(f"Downloading {self.metric}'s model from {self.url}. {self.terms}")
        pooch.get_logger().setLevel("WARNING")
        name = self.url.rpartition("/")[2]
        unpack = pooch.Unzip() if name.endswith(".zip") else None
        # Only checked files enter the cache, so that one bad download is not kept for ever.
        with TemporaryDirectory(dir=cache.parent) as scratch:
            pooch.retrieve(self.url, None, name, scratch, unpack)
            files = self._below(Path(scratch))
            if not files or any(
                checksum and pooch.file_hash(file) != checksum
                for file, checksum in zip(files, self.checksums.values(), strict=True)
            ):
                raise ValueError("the address no longer serves the published files")
            return [file.replace(cache / file.name) for file in files]


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the file when it is damaged or of another kind."""
    try:
        yield
    except Exception as error:  # parsers fail on foreign bytes in more ways than they document
        raise UserError(
            f"{path} is not a readable model file ({type(error).__name__}). "
            "Replace it with the authors' own."
        ) from error
