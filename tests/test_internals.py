"""Each use of a library's private parts, against the library's public behaviour."""

import ast
import asyncio
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.neighbors import KNeighborsClassifier
from starlette.formparsers import MultiPartParser
from starlette.requests import Request
from streamlit.testing.v1 import AppTest

from cancerdash import internals
from cancerdash.methods.portable import STAND_INS
from cancerdash.paths import PACKAGE
from tests import cohorts


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("estimator", [HistGradientBoostingClassifier(max_iter=5), KNeighborsClassifier()])
def test_what_is_read_from_a_fitted_estimator_predicts_as_it_does(estimator, classes):
    cohort = cohorts.table(classes=classes)
    fitted = estimator.fit(cohort.values, cohort.outcome.y)
    stand_in = STAND_INS[type(fitted).__name__](fitted)
    np.testing.assert_allclose(stand_in.predict_proba(cohort.values), fitted.predict_proba(cohort.values))


@pytest.mark.parametrize(("limit", "on_disk"), [(1_000_000, True), (3_000_000, False)])
def test_an_upload_under_the_limit_never_reaches_the_disk(monkeypatch, limit, on_disk):
    monkeypatch.setattr(MultiPartParser, "spool_max_size", MultiPartParser.spool_max_size)
    internals.keep_uploads_in_memory(limit)
    body = (
        b'--x\r\nContent-Disposition: form-data; name="f"; filename="f"\r\n\r\n' + bytes(2_000_000) + b"\r\n--x--\r\n"
    )

    async def receive():
        return {"type": "http.request", "body": body}

    async def has_a_file():
        scope = {"type": "http", "headers": [(b"content-type", b"multipart/form-data; boundary=x")]}
        async with Request(scope, receive).form() as form:
            return form["f"].file.name is not None

    with ThreadPoolExecutor() as thread:  # the browser tests leave an event loop running in this one
        assert thread.submit(asyncio.run, has_a_file()).result() == on_disk


def test_a_forgotten_upload_leaves_streamlits_memory():
    def script():
        import streamlit as st
        from streamlit.runtime.scriptrunner import get_script_run_ctx
        from streamlit.runtime.uploaded_file_manager import UploadedFileRec

        from cancerdash import internals

        run = get_script_run_ctx()
        run.uploaded_file_mgr.add_file(run.session_id, UploadedFileRec("scan", "scan.dcm", "", b"pixels"))
        st.text(len(run.uploaded_file_mgr.get_files(run.session_id, ["scan"])))
        internals.forget_upload("scan")
        st.text(len(run.uploaded_file_mgr.get_files(run.session_id, ["scan"])))

    assert [text.value for text in AppTest.from_function(script, default_timeout=60).run().text] == ["1", "0"]


def test_no_other_module_imports_a_librarys_insides():
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "internals.py"}:
        modules = [node.module for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.ImportFrom)]
        assert not [name for name in modules if "._" in name or name.startswith("streamlit.runtime")], path
