"""Samples too large to ship. They are fetched only on request, or found in a folder that already holds them."""

import csv
import hashlib
import os
import tempfile
import urllib.request
import zipfile
import zlib
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from typing import IO

from platformdirs import user_data_path

from cancerdash.data.source import Source
from cancerdash.errors import InputError
from cancerdash.progress import Series, emit

FOLDER = "CANCERDASH_SAMPLES"  # where they are kept, at any depth
MIRROR = "CANCERDASH_MIRROR"  # an address that serves them by file name, in place of their public homes
PATIENCE_SECONDS = 30
CHUNK_BYTES = 1 << 20
HASHES = "md5hashes.csv"
FETCHED = Series("Megabytes fetched", "Part")


@dataclass(frozen=True)
class Download:
    label: str
    kind: str  # genes, images or scan
    about: str
    credit: str
    file: str
    starts: bytes  # how the file begins, which a network's login page does not
    most_megabytes: int
    address: str
    page: str  # where a person finds it
    others: tuple[str, ...] = ()  # the names of other copies that serve as well

    @property
    def url(self) -> str:
        mirror = os.environ.get(MIRROR)
        return f"{mirror.rstrip('/')}/{self.file}" if mirror else self.address

    def within(self, place: Path) -> Path | None:
        return next((path for name in (self.file, *self.others) for path in sorted(place.rglob(name))), None)

    def on_disk(self) -> Path | None:
        return self.within(folder())

    def source(self) -> Source:
        if not (path := self.on_disk()):
            raise InputError(f"{self.label} has not been fetched. Run `cancerdash samples --fetch` first.")
        return Source(path.name, path)

    def fetch(self, holder: Path | None = None) -> Path:
        """The file, which is first downloaded, or copied from the folder `holder`, unless it is here already."""
        if found := self.on_disk():
            return found
        if holder:
            if not (found := self.within(holder)):
                raise InputError(f"“{holder}” holds no “{self.file}”.")
            return self._keep(found.resolve().as_uri(), found.name, b"")
        return self._keep(self.url, self.file, self.starts)

    def _keep(self, url: str, name: str, starts: bytes) -> Path:
        try:
            folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder(), prefix=".") as drafts:
                draft = Path(drafts, "draft")
                with urllib.request.urlopen(url, timeout=PATIENCE_SECONDS) as answer, draft.open("w+b") as file:
                    self._copy(answer, int(answer.headers.get("Content-Length", 0)), file)
                    file.seek(0)
                    if file.read(len(starts)) != starts:
                        raise ValueError("it is not the file that was asked for")
                    _check_listed_hashes(file)
                return draft.replace(folder() / name)
        except (OSError, ValueError, KeyError, HTTPException, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(
                f"“{name}” could not be fetched from {url}: {getattr(error, 'reason', error)}. "
                f"Try again, or get it from {self.page} and put it in “{folder()}”."
            ) from None

    def _copy(self, answer: IO[bytes], promised: int, file: IO[bytes]) -> None:
        while chunk := answer.read(CHUNK_BYTES):
            if max(promised, file.tell() + len(chunk)) > self.most_megabytes * 1e6:
                raise ValueError(f"it is larger than the limit of {self.most_megabytes:,} MB")
            file.write(chunk)
            emit(FETCHED, file.tell() // 1e6, promised // 1e6)
        if file.tell() < promised:
            raise ValueError("it was cut off")


def _check_listed_hashes(file: IO[bytes]) -> None:
    """The Cancer Imaging Archive puts a table of each file's MD5 hash in its zips."""
    if not zipfile.is_zipfile(file) or HASHES not in (archive := zipfile.ZipFile(file)).namelist():
        return
    _, *rows = csv.reader(archive.read(HASHES).decode().splitlines())
    for name, listed in filter(None, rows):
        if hashlib.md5(archive.read(name), usedforsecurity=False).hexdigest() != listed.lower():
            raise ValueError(f"“{name}” in it does not match its published checksum")


def folder() -> Path:
    return Path(os.environ.get(FOLDER) or user_data_path("cancerdash", appauthor=False) / "samples").expanduser()


DOWNLOADS = {
    "chest-ct": Download(
        "Chest CT (LIDC-IDRI-0003)",
        "scan",
        "A whole chest CT of 140 slices, with lung nodules.",
        "Armato et al. 2011, The Cancer Imaging Archive, CC BY 3.0.",
        "lidc_0003.zip",
        b"PK",
        200,
        "https://nbia.cancerimagingarchive.net/nbia-api/services/v4/getImageWithMD5Hash"
        "?SeriesInstanceUID=1.3.6.1.4.1.14519.5.2.1.6279.6001.170706757615202213033480003264",
        "cancerimagingarchive.net/collection/lidc-idri",
    ),
    "lung-genes": Download(
        "Lung tumour genes (Bhattacharjee)",
        "genes",
        "203 samples of four lung tumours and normal lung, with the expression of up to 12,600 genes.",
        "Bhattacharjee et al. 2001; OpenML data set 45093.",
        "lung_bhattacharjee.parquet",
        b"PAR1",
        200,
        "https://data.openml.org/datasets/0004/45093/dataset_45093.pq",
        "openml.org/d/45093",
        others=("lung_bhattacharjee.csv",),
    ),
    "breast-genes": Download(
        "Breast cancer genes (van 't Veer)",
        "genes",
        "97 patients with the expression of 24,481 genes: who relapsed?",
        "van 't Veer et al. 2002.",
        "Breast.zip",
        b"PK",
        200,
        "https://csse.szu.edu.cn/staff/zhuzx/Breast.zip",
        "csse.szu.edu.cn/staff/zhuzx/Datasets.html",
        others=("breast_vantveer.*", "Breast.arff"),
    ),
    "lung-slides": Download(
        "Lung histology (LC25000)",
        "images",
        "Tiles of lung tissue: adenocarcinoma, squamous cell carcinoma or benign?",
        "Borkowski et al. 2019.",
        "lc25000_lung.zip",
        b"PK",
        2_000,
        "https://zenodo.org/records/14998042/files/LC25000.zip?download=1",
        "zenodo.org/records/14998042",
        others=("LC25000.zip",),
    ),
}
