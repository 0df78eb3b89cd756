"""The files that a learned metric takes from its authors. Their licences keep them out of here."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile

import pooch

from dehazelab.errors import UserError
from dehazelab.io import console
from dehazelab.io.atomic import atomic_path, write_text
from dehazelab.io.locations import cache_folder, data_root

FOLDER = "metric-models"


@dataclass(frozen=True)
class ModelFiles:
    metric: str
    checksums: Mapping[str, str | None]  # file name: its SHA-256, or as much of it as is known
    url: str  # of the only file, or of an archive that holds them all
    terms: str

    @contextmanager
    def found(self, root: Path | None) -> Iterator[list[Path]]:
        """The files, from the data root, else from the cache, else downloaded.

        Read them inside the block: a download that the cache cannot keep is gone afterwards.
        """
        if files := self.given(root) or self._cached():
            yield files
            return
        remedy = f"Put {self.whereabouts(root)}."
        if self.url.endswith(".rar"):  # which Python cannot unpack
            raise UserError(f"{self.metric} needs model files. {self.terms}\n{remedy}")
        with TemporaryDirectory() as scratch:
            try:
                files = self._download(Path(scratch))
            except (OSError, ValueError, BadZipFile) as error:
                cause = error if type(error) is ValueError else type(error).__name__
                raise UserError(
                    f"{self.metric}'s model could not be downloaded ({cause}).\n{remedy}"
                ) from error
            yield files
            self._keep(files)  # only now, so that a file that cannot be read is not kept for ever

    def given(self, root: Path | None) -> list[Path]:
        """The files that the user put in the data root: all of them, or none."""
        return self._below(_home(root))

    def whereabouts(self, root: Path | None) -> str:
        return f"{' and '.join(self.checksums)} from {self.url} in {_home(root) / self.metric}"

    @property
    def _cache(self) -> Path:
        return cache_folder(f"{FOLDER}/{self.metric}")

    def _below(self, folder: Path) -> list[Path]:
        """All the files or none, at any depth and in any letter case, as archives unpack."""
        present = {
            name.lower(): Path(parent, name)
            for parent, _, names in os.walk(folder, followlinks=True)
            for name in names
        }
        wanted = [name.lower() for name in self.checksums]
        return [present[name] for name in wanted] if present.keys() >= set(wanted) else []

    def _cached(self) -> list[Path]:
        """A file with no published checksum is held to the one that it had when it came."""
        files = [self._cache / name for name in self.checksums]
        with suppress(OSError, ValueError):
            if all(
                pooch.file_hash(file).startswith(known)
                if (known := self.checksums[file.name])
                else pooch.file_hash(file) == _record(file).read_text()
                for file in files
            ):
                return files
        return []

    def _download(self, scratch: Path) -> list[Path]:
        console.err.print(f"Downloading {self.metric}'s model from {self.url}. {self.terms}")
        pooch.get_logger().setLevel("WARNING")
        name = self.url.rpartition("/")[2]
        unpack = pooch.Unzip() if name.endswith(".zip") else None
        pooch.retrieve(self.url, None, name, scratch, unpack)
        files = self._below(scratch)
        if not files or any(
            checksum and not pooch.file_hash(file).startswith(checksum)
            for file, checksum in zip(files, self.checksums.values(), strict=True)
        ):
            raise ValueError("the address no longer serves the published files")
        return files

    def _keep(self, files: list[Path]) -> None:
        with suppress(OSError):  # a cache that cannot be written only costs another download
            for file, (name, checksum) in zip(files, self.checksums.items(), strict=True):
                with atomic_path(self._cache / name) as partial:
                    shutil.copyfile(file, partial)
                if not checksum:
                    write_text(_record(self._cache / name), pooch.file_hash(file))


def _home(root: Path | None) -> Path:
    return (data_root(root) or Path("data").absolute()) / FOLDER


def _record(file: Path) -> Path:
    return file.with_name(f"{file.name}.sha256")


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
