"""Fetch datasets from their makers' addresses into the data root."""

import shutil
import zipfile
import zlib
from pathlib import Path

import gdown
from filelock import FileLock

from dehazelab.datasets.catalog import DATASETS, SOURCES, remedy
from dehazelab.datasets.layout import DataError
from dehazelab.datasets.source import Source
from dehazelab.errors import UserError, choose
from dehazelab.io import console

_RETRIES = 3
_TIMEOUT_SECONDS = 60


def download(names: list[str], root: Path) -> None:
    """Fetch each dataset that is not there yet. Its folder appears only when it is whole."""
    wanted = dict.fromkeys(part for name in names for part in choose(DATASETS, name, "dataset"))
    for name in wanted:
        if not SOURCES[name].folder:
            raise UserError(f"There is nothing to download for '{name}'.")
        if not SOURCES[name].urls:
            raise UserError(f"Cannot download '{name}'. {remedy(name, root)}")
    root.mkdir(parents=True, exist_ok=True)
    with FileLock(root / ".download.lock"):
        for name in wanted:
            _install(SOURCES[name], root)


def _install(source: Source, root: Path) -> None:
    target = root / source.folder
    if not (fault := _fault(source, root)):
        console.out.print(f"{source.folder} is already in {root}.")
        return
    if target.exists() and any(target.iterdir()):
        raise UserError(f"{fault}\nNothing is overwritten: move {target} away, then try again.")

    staging = root / f".download-{source.folder}"  # hidden, and on the target's file system
    unpacked = staging / "unpacked" / source.folder
    files = [_fetch(url, staging) for url in source.urls]
    shutil.rmtree(unpacked, ignore_errors=True)  # what an interrupted unpacking left
    unpacked.mkdir(parents=True)
    for file in files:
        if file.suffix == ".zip":
            _unzip(file, unpacked)
        else:
            file.rename(unpacked / file.name)
    if fault := _fault(source, unpacked.parent):
        raise UserError(f"The download is not a whole {source.folder}. {fault}")
    unpacked.rename(target)
    shutil.rmtree(staging)
    console.out.print(f"{source.folder} is in {target}.")


def _fault(source: Source, root: Path) -> DataError | None:
    """What is wrong with the dataset under ``root``, if anything."""
    try:
        return next(iter(source.scan(root).faults()), None)
    except DataError as error:
        return error


def _fetch(url: str, folder: Path) -> Path:
    file = folder / url.rpartition("/")[2]
    folder.mkdir(exist_ok=True)
    try:
        gdown.download(
            url,
            str(file),
            resume=True,
            retries=_RETRIES,
            timeout=_TIMEOUT_SECONDS,
            use_cookies=False,
            user_agent="dehazelab",
        )
    except (gdown.DownloadError, OSError) as error:
        cause = str(error).partition("\n")[0]
        raise UserError(
            f"Could not download {url}: {cause}\n"
            f"Run the command again to resume, or delete {folder} to start afresh."
        ) from error
    return file


def _unzip(file: Path, folder: Path) -> None:
    """``zipfile`` keeps every member inside ``folder``, makes no links and checks each CRC."""
    try:
        with zipfile.ZipFile(file) as archive:
            size = sum(member.file_size for member in archive.infolist())
            if size > shutil.disk_usage(folder).free:
                raise UserError(f"{file} unpacks to {size / 1e9:.1f} GB. Free that much space.")
            for member in console.progress(archive.infolist(), f"Unpacking {file.name}"):
                archive.extract(member, folder)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        file.unlink()
        raise UserError(f"{file.name} arrived damaged ({error}). Download it again.") from error
