"""Folders of pairs in any of the usual layouts, and collections of hazy photographs."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from dehazelab.datasets.example import Example, HazyPhoto, ImagePair, Split
from dehazelab.datasets.layout import list_pairs, locate, not_found, unique_names
from dehazelab.datasets.source import Contents, Source, split_by_scene
from dehazelab.images import list_images

_DIGEST_BLOCK = 16384


@dataclass(frozen=True, kw_only=True)
class PairedFolder(Source):
    """Pairs in any of the usual layouts, or hazy images alone."""

    def scan(self, location: Path) -> Contents:
        folders = locate(location, self.pattern) if self.pattern else [location]
        listing = list_pairs(folders, top=location)
        if not listing.entries and not listing.unpaired:
            raise not_found("images", folders, location / self.folder)
        # Copies of one clear image are one scene, whatever they are called.
        origins = {
            file: file_origin(file) for file in {e.reference or e.image for e in listing.entries}
        }
        names = unique_names([entry.image for entry in listing.entries])
        labelled: list[tuple[str | None, Example]] = [
            (e.split, ImagePair(name, origins[e.reference], (e.image, e.reference)))
            if e.reference
            else (e.split, HazyPhoto(name, origins[e.image], (e.image,)))
            for name, e in zip(names, listing.entries, strict=True)
        ]
        everything = Split([example for _, example in labelled], "all images")
        return Contents(
            split_by_scene(labelled, folders[0]) | {"all": everything}, listing.unpaired
        )


@dataclass(frozen=True, kw_only=True)
class Photographs(Source):
    """Hazy photographs that all serve one split."""

    split: str
    count: int | None = None

    def scan(self, location: Path) -> Contents:
        folders = locate(location, self.pattern) if self.pattern else [location]
        files = [file for folder in folders for file in list_images(folder, recursive=True)]
        if not files:
            raise not_found("images", folders, location / self.folder)
        photos: list[Example] = [
            HazyPhoto(name, file_origin(file), (file,))
            for name, file in zip(unique_names(files), files, strict=True)
        ]
        description = "all images"
        if self.count not in (None, len(files)):
            description = f"{len(files)} images, where the published set has {self.count}"
        return Contents({self.split: Split(photos, description)})


def file_origin(file: Path) -> str:
    """A digest of a file's size, start and middle: reading it all would make listing slow."""
    size = file.stat().st_size
    with file.open("rb") as stream:
        start = stream.read(_DIGEST_BLOCK)
        stream.seek(size // 2)
        middle = stream.read(_DIGEST_BLOCK)
    return f"file/{hashlib.sha256(size.to_bytes(8) + start + middle).hexdigest()[:12]}"
