"""Fetch datasets from their makers' addresses into the data root."""

import shutil
import zipfile
import zlib
from pathlib import Path

import gdown
from filelock import FileLock

from dehazelab.datasets.catalog import DATASETS, SOURCES, remedy
from dehazelab.datasets.layout import DataError, locate
from dehazelab.datasets.source import Source
from dehazelab.errors import UserError, choose
from dehazelab.images import list_files
from dehazelab.io import console
from dehazelab.io.atomic import atomic_path

_RETRIES = 3
_TIMEOUT_SECONDS = 60


def download(names: list[str], root: Path) -> None:
    """Fetch what is missing of each dataset. A new folder appears only when it is whole."""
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
    if not (fault := _fault(source, root)):
        console.out.print(f"{source.folder} is already in {root}.")
        return
    home = _home(source, root)
    present = {file.name.casefold(): file for file in _files(home) if file.suffix != ".zip"}
    if not (urls := [url for url in source.urls if _file_name(url).casefold() not in present]):
        raise UserError(f"{fault}\nNothing is overwritten: delete the file, then try again.")

    staging = root / f".download-{source.folder}"  # hidden, and on the target's file system
    unpacked = staging / "unpacked" / source.folder
    files = [_fetch(url, staging) for url in urls]
    shutil.rmtree(unpacked, ignore_errors=True)  # what an interrupted unpacking left
    unpacked.mkdir(parents=True)
    for file in files:
        if file.suffix == ".zip":
            _unzip(file, unpacked)
        else:
            file.rename(unpacked / file.name)
    if home.exists():
        added = _add_missing(unpacked, home, present)
        if fault := _fault(source, root):
            for file in added:
                file.unlink()
            raise UserError(
                f"{fault}\nNothing is overwritten: mend or move {home}, then try again."
            )
    else:
        if fault := _fault(source, unpacked.parent):
            raise UserError(f"The download is not a whole {source.folder}. {fault}")
        unpacked.rename(home)
    shutil.rmtree(staging)
    console.out.print(f"{source.folder} is in {home}.")


def _home(source: Source, root: Path) -> Path:
    """The folder that holds a part of the dataset already, or else its usual one."""
    loose = any((root / _file_name(url)).exists() for url in source.urls if ".zip" not in url)
    return next(iter(locate(root, source.pattern)), root if loose else root / source.folder)


def _files(folder: Path) -> list[Path]:
    return list_files(folder, recursive=True) if folder.is_dir() else []


def _file_name(url: str) -> str:
    return url.rpartition("/")[2]


def _add_missing(unpacked: Path, home: Path, present: dict[str, Path]) -> list[Path]:
    """Move in the files whose names ``home`` lacks, each to where its neighbours are kept."""
    files = _files(unpacked)
    folders = {f.parent: kept.parent for f in files if (kept := present.get(f.name.casefold()))}
    added = []
    for file in files:
        if file.name.casefold() not in present:
            folder = folders.get(file.parent, home / file.parent.relative_to(unpacked))
            added.append(folder / file.name)
            with atomic_path(added[-1]) as partial:
                shutil.move(file, partial)
    return added


def _fault(source: Source, root: Path) -> DataError | None:
    """What is wrong with the dataset under ``root``, if anything."""
    try:
        return next(iter(source.scan(root).faults()), None)
    except DataError as error:
        return error


def _fetch(url: str, folder: Path) -> Path:
    file = folder / _file_name(url)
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
