"""The files in folders, zips and uploads. A zip is read where it lies, so no entry is ever written to the disk."""

import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from cancerdash.data.source import DAMAGE, ZIP, Source, is_litter, members_of, telling_damage
from cancerdash.data.vocabulary import IMAGE_SUFFIXES
from cancerdash.errors import InputError

MOST_FILES = 50_000
MOST_UNPACKED_BYTES = 4_000_000_000
MOST_FILE_BYTES = 500_000_000
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")


@dataclass(frozen=True)
class File:
    name: str  # its path within what was given, with forward slashes
    size: int
    open: Callable[[], IO[bytes]]
    loose: bool = False  # it was given by itself, and not in a zip or folder

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @cached_property
    def is_image(self) -> bool:
        if self.suffix[1:].isalpha():
            return self.suffix in IMAGE_SUFFIXES
        try:
            with self.open() as stream:  # scanners name their files by a number, with no ending
                return is_dicom(stream)
        except DAMAGE:
            return False

    def source(self) -> Source:
        with telling_damage(self.name), self.open() as stream:
            return Source(PurePosixPath(self.name).name, stream.read())


def is_dicom(stream: IO[bytes]) -> bool:
    return stream.read(132)[128:] == b"DICM"


def holds_images(sources: Sequence[Source]) -> bool:
    """Whether these are images, perhaps with a table of their classes, rather than a table."""
    with listed(sources) as files:
        images = sum(file.is_image for file in files)
        if any(source.is_folder for source in sources):
            return images > 0 or len(files) < 2
        return images > 0 and images >= sum(file.suffix in TABLE_SUFFIXES for file in files)


@contextmanager
def listed(sources: Sequence[Source]) -> Iterator[list[File]]:
    """Every file but litter: sources in the order given, and each one's files in order of their names."""
    with ExitStack() as stack:
        found = [(source, _within(source, stack)) for source in sources]
        # With several zips or folders, their own names may be the classes.
        several = sum(inner is not None for _, inner in found) > 1
        files = []
        for source, inner in found:
            if inner is None:
                if len(sources) == 1 or not is_litter(source.name):
                    files.append(File(source.name.replace("\\", "/"), 0, source.open, loose=True))
                continue
            above = source.name.removesuffix(".zip") + "/" if several else ""
            files += [File(above + f.name, f.size, f.open) for f in sorted(inner, key=lambda file: file.name)]
        _check_count(len(files))
        yield files


def _within(source: Source, stack: ExitStack) -> list[File] | None:
    """The files of a folder or zip. None for any other file."""
    if isinstance(source.content, Path) and source.content.is_dir():
        return list(islice(_in_folder(source.content, "", set()), MOST_FILES + 1))
    with source.open() as stream:
        if stream.read(4) != ZIP:
            return None
    with telling_damage(source.name):
        archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(source.open())))
        members = members_of(archive, source.name, MOST_UNPACKED_BYTES)
    if members is None:
        return None
    return [File(_tidied(member.filename), member.file_size, partial(archive.open, member)) for member in members]


def _in_folder(folder: Path, above: str, seen: set[Path]) -> Iterator[File]:
    seen.add(folder.resolve())  # a link may lead back to where it is
    try:
        paths = [path for path in sorted(folder.iterdir()) if not is_litter(path.name)]
    except OSError as error:
        raise InputError(f"The folder “{folder.name}” cannot be opened: {error.strerror}.") from None
    for path in paths:
        if path.is_file():
            yield File(above + path.name, path.stat().st_size, Source(path.name, path).open)
        elif path.is_dir() and path.resolve() not in seen:
            yield from _in_folder(path, f"{above}{path.name}/", seen)


def _tidied(path: str) -> str:
    return "/".join(part for part in path.replace("\\", "/").split("/") if part not in ("", ".", ".."))


def _check_count(files: int) -> None:
    if files > MOST_FILES:
        raise InputError(f"There are more files than the limit of {MOST_FILES:,}. Use a part of them.")
