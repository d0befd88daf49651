"""The results of a study's analyses. They lie in its folder, and are deleted with it."""

from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from cancerdash.study.analyses import STORED_NAMES, Analysis, Result
from cancerdash.study.stages import digest
from cancerdash.workspace import format1
from cancerdash.workspace.files import reading, write
from cancerdash.workspace.folder import ANALYSES, StudyFolder


def path_of(stored: StudyFolder, analysis: Analysis[Any], *arguments: Any) -> Path:
    # With the study's date, since a folder given by `--out` may later hold another study.
    which = digest([stored.record().created, "\0".join(map(str, arguments))])
    return stored.path / ANALYSES / f"{STORED_NAMES[analysis]}-{which}.json"


def read(stored: StudyFolder, analysis: Analysis[Result], *arguments: Any) -> Result | None:
    """The stored result, or None if there is none yet."""
    path = path_of(stored, analysis, *arguments)
    if not path.exists() and stored.record().format == 1:
        path = format1.analysis_path(stored.path, STORED_NAMES[analysis])
    if not path.exists():
        return None
    with reading("The result"):
        return _adapter(analysis).validate_json(path.read_bytes())


def save(stored: StudyFolder, result: Result, analysis: Analysis[Result], *arguments: Any) -> None:
    if stored.finished:  # and not deleted meanwhile
        write(path_of(stored, analysis, *arguments), _adapter(analysis).dump_json(result))


def make(folder: str, analysis: Analysis[Any], arguments: list[Any], options: dict[str, Any]) -> None:
    """The job that runs an analysis on a stored study."""
    stored = StudyFolder(Path(folder))
    save(stored, analysis(stored.load(), *arguments, **options), analysis, *arguments)


def _adapter(analysis: Analysis[Result]) -> TypeAdapter[Result]:
    return TypeAdapter(get_type_hints(analysis)["return"])
