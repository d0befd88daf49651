"""Against a server of the test's own. No public host is ever asked."""

import hashlib
import io
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from safetensors.numpy import save_file

from cancerdash import InputError
from cancerdash.data import downloads
from cancerdash.data.downloads import DOWNLOADS
from tests import images
from tests.ct_files import NODULE, chest, dicom
from tests.data.test_formats import BY_SAMPLE, FILES

ZIP = b"PK\x03\x04" + bytes(3_000_000)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.path not in self.server.files:
            self.send_error(404)
            return
        body, promised = self.server.files[self.path]
        self.send_response(200)
        if promised:
            self.send_header("Content-Length", promised)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def mirror(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked = {"/lidc_0003.zip": (ZIP, len(ZIP))}, []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv(downloads.MIRROR, f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv(downloads.FOLDER, str(tmp_path / "samples"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


def paths(printed):
    return {each["name"]: Path(each["path"]) for each in printed["downloads"] if each["path"]}


def test_nothing_is_fetched_unasked_and_nothing_twice(command, refusal, mirror):
    assert paths(command("samples")) == {}
    refusal("reproduce", "lung-ensemble")
    assert mirror.asked == []
    for _ in range(2):
        assert paths(command("samples", "--fetch", "chest-ct"))["chest-ct"].read_bytes() == ZIP
    assert mirror.asked == ["/lidc_0003.zip"]


def test_one_failure_does_not_cost_the_others(refusal):
    assert "lung_bhattacharjee.parquet” could not be fetched" in refusal("samples", "--fetch", "lung-genes", "chest-ct")
    assert DOWNLOADS["chest-ct"].on_disk()


@pytest.mark.parametrize(
    ("body", "promised", "why"),
    [
        (ZIP[:1000], 2000, "cut off"),
        (b"<html>Sign in to the network", None, "not the file"),
        (ZIP[:1000], len(ZIP), "limit of 2 MB"),
        (ZIP[:2_000_001], None, "limit of 2 MB"),
    ],
    ids=["cut off", "login page", "promises too much", "sends too much"],
)
def test_a_bad_download_leaves_nothing_behind(mirror, body, promised, why):
    mirror.files["/lidc_0003.zip"] = body, promised
    with pytest.raises(InputError, match=why):
        replace(DOWNLOADS["chest-ct"], most_megabytes=2).fetch()
    assert list(downloads.folder().iterdir()) == []


def test_a_folder_that_holds_them_works_without_a_network(command, refusal, mirror, tmp_path, monkeypatch):
    (held := tmp_path / "stick/ct").mkdir(parents=True)
    assert "holds none" in refusal("samples", "--fetch", "--from", held.parent)
    (held / "lidc_0003.zip").write_bytes(ZIP)
    assert paths(command("samples", "--fetch", "--from", held.parent)) == {
        "chest-ct": downloads.folder() / "lidc_0003.zip"
    }
    monkeypatch.setenv(downloads.FOLDER, str(held.parent))
    assert paths(command("samples")) == {"chest-ct": held / "lidc_0003.zip"}
    assert mirror.asked == []


def test_a_failure_says_where_to_get_it_by_hand(refusal):
    assert "get it from zenodo.org" in refusal("samples", "--fetch", "lung-slides")


def test_all_are_fetched_at_once_and_then_open_by_name(command, mirror, tmp_path, monkeypatch):
    bodies = {
        "chest-ct": images.zipped({"1.dcm": dicom(chest().hu[NODULE[0]]), "LICENSE": "CC BY"}).content,
        "lung-genes": BY_SAMPLE.to_parquet(),
        "breast-genes": images.zipped({"Breast.arff": FILES["arff"][0]}).content,
        "lung-slides": images.zipped(images.pngs(f"LC/train/{c}/{n}.png" for c in "ab" for n in range(6))).content,
    }
    mirror.files = {f"/{DOWNLOADS[name].file}": (body, len(body)) for name, body in bodies.items()}
    save_file({}, tmp_path / "weights")
    monkeypatch.setenv("CANCERDASH_WEIGHTS", str(tmp_path / "weights"))
    assert set(paths(command("samples", "--fetch"))) == set(DOWNLOADS)
    assert command("scan", "chest-ct")["nodules"][0]["suspicion"] > 0.3
    assert [command("inspect", name)["rows"] for name in list(bodies)[1:]] == [12, 12, 12]


@pytest.mark.parametrize("content", [b"pixels", b"pixles"])
def test_a_zip_is_kept_only_if_it_matches_its_published_checksums(mirror, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("1.dcm", content)
        archive.writestr("md5hashes.csv", f"Filename,MD5Hash\n1.dcm,{hashlib.md5(b'pixels').hexdigest()}\n")
    mirror.files["/lidc_0003.zip"] = (file.getvalue(), 0)
    if content == b"pixels":
        assert DOWNLOADS["chest-ct"].fetch().read_bytes() == file.getvalue()
    else:
        with pytest.raises(InputError, match="published checksum"):
            DOWNLOADS["chest-ct"].fetch()
        assert not DOWNLOADS["chest-ct"].on_disk()
