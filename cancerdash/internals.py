"""Everything that relies on a library's private parts. `tests/test_internals.py` fails when one of them changes."""

from typing import Any

from cancerdash.arrays import Array


def boosted_trees(fitted: Any) -> tuple[Array, list[list[Array]]]:
    """A `HistGradientBoostingClassifier`'s starting log odds, and its trees' nodes by iteration and output."""
    return fitted._baseline_prediction[0], [[tree.nodes for tree in iteration] for iteration in fitted._predictors]


def neighbours(fitted: Any) -> tuple[Array, Array]:
    """A `KNeighborsClassifier`'s training rows and their classes."""
    return fitted._fit_X, fitted.classes_[fitted._y]


def keep_uploads_in_memory(most_bytes: int) -> None:
    """Starlette passes an upload over 1 MB through a temporary file, and Streamlit has no setting for that."""
    from starlette.formparsers import MultiPartParser

    MultiPartParser.spool_max_size = most_bytes


def forget_upload(file_id: str) -> None:
    """Streamlit would hold every upload until its visitor leaves."""
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    session: Any = get_script_run_ctx()
    session.uploaded_file_mgr.remove_file(session.session_id, file_id)
