"""A user's file, on disk or uploaded, and the limits on its size."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import IO, Any

from cancerdash.errors import InputError

MOST_BYTES = 2_000_000_000  # packed or unpacked
MOST_PACKING = 100
CHUNK_BYTES = 1 << 24
PACKERS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
PACKED_SUFFIXES = (".gz", ".bz2", ".xz")
ZIP = b"PK\x03\x04"
TAR, TAR_MARK_AT = (b"ustar\0", b"ustar  \0"), 257
DAMAGE = (
    EOFError,
    OSError,
    ValueError,
    IndexError,
    NotImplementedError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
)


@dataclass(frozen=True)
class Source:
    name: str
    content: bytes | Path  # a path may be a folder
    sample: str = ""  # its name among the samples, if it is one

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    @property
    def is_folder(self) -> bool:
        return isinstance(self.content, Path) and self.content.is_dir()

    def open(self) -> IO[bytes]:
        if isinstance(self.content, bytes):
            return io.BytesIO(self.content)
        try:
            return self.content.open("rb")
        except OSError as error:
            raise InputError(f"“{self.name}” cannot be opened: {error.strerror}.") from None

    def read(self) -> bytes:
        with self.open() as file:
            self._check_size(file.seek(0, io.SEEK_END), "is")
            file.seek(0)
            return file.read()

    def unpacked(self) -> list["Source"]:
        """The files inside a folder, an archive or a packed file. Any other, or a workbook, stands for itself."""
        if self.is_folder:
            return self._each_unpacked(self._in_folder())
        data = self.read()
        with telling_damage(self.name):
            if data.startswith(ZIP):
                archive = zipfile.ZipFile(io.BytesIO(data))
                if (members := members_of(archive, self.name, MOST_BYTES)) is not None:
                    return self._each_unpacked(Source(member.filename, archive.read(member)) for member in members)
            whole = self._decompressed(data)
            if (data := whole.read()).startswith(TAR, TAR_MARK_AT):  # as GEO packs a file for each sample
                return self._each_unpacked(_in_tar(data))
        return [whole]

    def _in_folder(self) -> Iterator["Source"]:
        folder = Path(str(self.content))
        for path in sorted(folder.rglob("*")):
            if path.is_file() and not is_litter(name := path.relative_to(folder).as_posix()):
                yield Source(name, path)

    def _each_unpacked(self, inside: Iterable["Source"]) -> list["Source"]:
        """Each under its bare name, unless it takes the folders to tell them apart, as with `S1/quant.sf`."""
        files, size = [], 0
        for file in inside:
            files.append(file._decompressed(file.read()))
            size += len(files[-1].read())
            self._check_size(size, "unpacks to")
        bare = [replace(file, name=PurePath(file.name).name) for file in files]
        return bare if len({file.name for file in bare}) == len(files) else files

    def _decompressed(self, data: bytes) -> "Source":
        with telling_damage(self.name):
            for magic, unpack in PACKERS.items():
                if data.startswith(magic):
                    name = self.name[: -len(self.suffix)] if self.suffix in PACKED_SUFFIXES else self.name
                    return Source(name, self._drained(unpack(io.BytesIO(data)), len(data)))
        return Source(self.name, data)

    def _drained(self, stream: IO[bytes], packed: int) -> bytes:
        chunks: list[bytes] = []
        while chunk := stream.read(CHUNK_BYTES):
            chunks.append(chunk)
            self._check_size(len(chunks) * CHUNK_BYTES, "unpacks to")
            # Real tables pack 3 to 30 times, so there is no need to wait for the limit itself.
            if len(chunks) * CHUNK_BYTES > max(MOST_BYTES / 10, MOST_PACKING * packed):
                raise InputError(
                    f"“{self.name}” unpacks to over {MOST_PACKING} times its size, which is the limit. "
                    "If it is a table, unpack it first."
                )
        return b"".join(chunks)

    def _check_size(self, size: int, verb: str) -> None:
        if size > MOST_BYTES:
            raise InputError(
                f"“{self.name}” {verb} more than the limit of {MOST_BYTES / 1e9:g} GB. Use fewer rows or columns."
            )


def _in_tar(data: bytes) -> Iterator[Source]:
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        for member in archive:
            is_plain = member.isfile() and not member.issparse() and not is_litter(member.name)
            if is_plain and (file := archive.extractfile(member)):
                yield Source(member.name, file.read())


@contextmanager
def telling_damage(name: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE:
        raise InputError(f"“{name}” is cut off or damaged. Download or save it again.") from None


def members_of(archive: zipfile.ZipFile, name: str, most_bytes: int) -> list[zipfile.ZipInfo] | None:
    """The files in a zip, less its litter. None where the zip is a workbook."""
    members = [member for member in archive.infolist() if not member.is_dir() and not is_litter(member.filename)]
    if sum(member.file_size for member in members) > most_bytes:
        raise InputError(f"“{name}” unpacks to more than the limit of {most_bytes / 1e9:g} GB. Use a part of it.")
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"“{name}” is locked with a password. Unpack it first.")
    return None if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()) else members


def is_litter(path: str) -> bool:
    """Whether a path in a zip or folder is something that an operating system left there."""
    return any(
        (part.startswith(".") and part not in (".", "..")) or part.lower() in ("__macosx", "thumbs.db", "desktop.ini")
        for part in path.replace("\\", "/").split("/")
    )
