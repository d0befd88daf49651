"""Writing files that are whole or absent, and reading files that may be neither."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import BadZipFile

from cancerdash.errors import InputError

FORMAT = 2


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """A file for this user alone, which takes the place of `path` only once it is complete."""
    with telling_write_errors(path.parent):
        make_folder(path.parent)
        handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".part")
        try:
            with os.fdopen(handle, "wb") as file:
                yield file
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)


@contextmanager
def telling_write_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write in “{folder}”: {error.strerror or 'the disk may be full'}. "
            "Free some space or choose another folder. Nothing that was stored before is lost."
        ) from None


def write(path: Path, content: str | bytes) -> None:
    with writing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
        if path.exists():  # a power cut must not leave an empty file in place of a good one
            file.flush()
            os.fsync(file.fileno())


def flush(path: Path) -> None:
    """Wait until the file is on the disk."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def make_folder(path: Path) -> None:
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)


@contextmanager
def reading(what: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError, EOFError, BadZipFile):
        raise InputError(f"{what} is damaged or incomplete. Restore it from a copy, or train again.") from None


def check_format(stored: int, what: str) -> None:
    if stored > FORMAT:
        raise InputError(f"{what} was saved by a newer cancerdash. Upgrade to open it.")
