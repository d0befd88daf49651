"""The Python interface. The command line and the dashboard run the same code."""

from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from cancerdash.data import read as reading
from cancerdash.data.cohort import Cohort
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.source import Source
from cancerdash.errors import InputError, unknown
from cancerdash.model.external_cohort import read_external
from cancerdash.model.external_validation import ExternalValidation
from cancerdash.model.model import Model
from cancerdash.model.predict import Predictions
from cancerdash.report.documents.sheets import csv_bytes, excel_bytes
from cancerdash.study import engine
from cancerdash.study.analyses.compare import compare
from cancerdash.study.analyses.permutation import permutation_test
from cancerdash.study.dask_cluster import executor_for
from cancerdash.study.recipe import Recipe
from cancerdash.study.study import Study
from cancerdash.workspace import analyses
from cancerdash.workspace.files import write
from cancerdash.workspace.folder import StudyFolder
from cancerdash.workspace.model_file import model_bytes, read_model

__all__ = [
    "InputError",
    "Model",
    "Recipe",
    "compare",
    "load_model",
    "load_study",
    "permutation_test",
    "read",
    "run",
    "save_model",
    "save_predictions",
    "save_report",
    "validate",
]


def read(*data: reading.Data, **options: Any) -> Cohort:
    """Read files, a sample or a DataFrame. The options are the fields of `Roles` and `Layout`, such as `target`."""
    return reading.read(data, *_reading_options(options))[0]


def _reading_options(options: dict[str, Any]) -> tuple[Roles, Layout]:
    known = {**Roles.model_fields, **Layout.model_fields}
    for name in options.keys() - known:
        raise unknown("option", name, known)
    options |= {name: [options[name]] for name in ("drop", "keep", "omit") if isinstance(options.get(name), str)}
    try:
        roles = Roles(**{name: value for name, value in options.items() if name in Roles.model_fields})
        layout = Layout(**{name: value for name, value in options.items() if name in Layout.model_fields})
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"The option “{problem['loc'][0]}” {problem['msg'].removeprefix('Input ')}.") from None
    return roles, layout


def run(
    cohort: Cohort,
    recipe: Recipe | None = None,
    *,
    out: str | PathLike[str] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Study:
    """Validate a recipe on a cohort. With `out`, the study and its best model are stored in that folder.

    Folds run in `workers` processes, by default one a core, or on the Dask cluster at `scheduler`.
    """
    executor = executor_for(workers, scheduler)
    if out is None:
        return engine.run(cohort, recipe or Recipe(), executor=executor)
    return StudyFolder(Path(out)).begin(cohort, recipe or Recipe()).run(cohort, executor)


def load_study(folder: str | PathLike[str]) -> Study:
    return StudyFolder(Path(folder)).load()


def load_model(path: str | PathLike[str]) -> Model:
    """A model file, or the best model of a study folder."""
    if not Path(path).exists():
        raise InputError(
            f"There is no model “{path}”. Give a model file, or the folder that `cancerdash train` printed."
        )
    return StudyFolder(Path(path)).model() if Path(path).is_dir() else read_model(Source(Path(path).name, Path(path)))


def save_model(model: Model, path: str | PathLike[str]) -> None:
    """Write a model file. `Model.of(study)` gives a study's best model, and `Model.of(study, name)` any other."""
    write(Path(path), model_bytes(model))


def validate(model: Model, *data: reading.Data, **options: Any) -> ExternalValidation:
    """Score a model on an outside cohort. The options are those of `read`; the outcome defaults to the model's."""
    return ExternalValidation.of(model, read_external(model, data, *_reading_options(options)))


def save_predictions(predictions: Predictions, path: str | PathLike[str]) -> None:
    """Write every row as `.csv` or `.xlsx`, or a single patient's page as `.html`."""
    suffix = Path(path).suffix.lower()
    if suffix in (".csv", ".xlsx"):
        write(Path(path), (csv_bytes if suffix == ".csv" else excel_bytes)(predictions.to_frame()))
    elif suffix == ".html" and len(predictions) == 1:
        from cancerdash.report.documents.pages import patient_page

        write(Path(path), patient_page(predictions[0]))
    else:
        raise InputError(f"Cannot write “{path}”. Name a .csv or .xlsx file or, for a single patient, an .html file.")


def save_report(study: Study | str | PathLike[str], path: str | PathLike[str]) -> None:
    """Write the report of a study, or of a study folder with its permutation test, as one HTML file."""
    from cancerdash.report.documents.pages import study_report

    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page, so its name must end in .html, and “{path}” does not.")
    if isinstance(study, Study):
        write(Path(path), study_report(study, None if study.caveats else Model.of(study)))
    else:
        stored = StudyFolder(Path(study))
        loaded = stored.load()
        model = None if loaded.caveats else stored.model()
        write(Path(path), study_report(loaded, model, analyses.read(stored, permutation_test)))
