"""The Python interface. The command line and the dashboard run the same code."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import ValidationError

from cancerdash.data import read as reading
from cancerdash.data.cohort import Cohort
from cancerdash.data.read import Data
from cancerdash.data.roles import DateOrder, Layout, Roles, Unit
from cancerdash.data.source import Source
from cancerdash.errors import InputError, unknown
from cancerdash.model import external_validation
from cancerdash.model.external_validation import ExternalValidation
from cancerdash.model.model import Model
from cancerdash.model.predict import Predictions
from cancerdash.model.rows import Recoding
from cancerdash.report.documents.sheets import csv_bytes, excel_bytes
from cancerdash.study.analyses.permutation import permutation_test
from cancerdash.study.appraise import run_study
from cancerdash.study.executors.dask_cluster import executor_for
from cancerdash.study.recipe import Recipe
from cancerdash.study.study import Study
from cancerdash.workspace import analyses
from cancerdash.workspace.files import write
from cancerdash.workspace.folder import StudyFolder
from cancerdash.workspace.model_file import model_bytes, read_model

if TYPE_CHECKING:
    from cancerdash.scan.case.case import Case

File = str | PathLike[str]
Several = str | Sequence[str]


def read(
    *data: Data,
    target: str | None = None,
    positive: str | None = None,
    patient: str | None = None,
    time: str | None = None,
    start: str | None = None,
    end: Several = (),
    date_order: DateOrder | None = None,
    event: str | None = None,
    endpoint: str | None = None,
    competing: str | None = None,
    unit: Unit | None = None,
    where: Several = (),
    features: Several = (),
    drop: Several = (),
    keep: Several = (),
    merge: Mapping[str, str] | None = None,
    omit: Several = (),
    split_copies: bool = False,
    sheet: str | None = None,
    decimal: Literal[".", ","] | None = None,
    genes_in: Literal["rows", "columns"] | None = None,
    categorical: Several = (),
    numeric: Several = (),
    missing: Several = (),
    annotation: File | None = None,
    class_level: int | None = None,
    shared_with: Several = (),
    label_order: Literal["first-seen", "numbered"] | None = None,
    file_ids: Literal["shared", "separate"] | None = None,
    repeated_genes: Literal["merge", "apart"] | None = None,
    strand: Literal["none", "forward", "reverse"] | None = None,
) -> Cohort:
    """Read data into a cohort. What you leave out is inferred, or else asked in `cohort.questions`.

    Args:
        data: Files, a folder or zip of images, a sample's name, or one pandas DataFrame.
        target: The column of classes.
        positive: The value that is the disease or the event. Several, with commas between them, count as one.
        patient: The column that says whose row it is, or `""` for none.
        time: The column with the time to the event, or to the last visit.
        start: In place of `time`, the column of dates from which follow-up runs.
        end: The columns of dates at which it ends. A row's earliest counts.
        date_order: How to read a date such as 01/02/2020.
        event: The column that says whether the event came.
        endpoint: The event in words, such as `"relapse"`.
        competing: The column of an event that rules the other out, or `""` for none.
        unit: The unit of `time`.
        where: Conditions that a row must meet, such as `"stage=I,II"` or `"age>=50"`.
        features: The only columns to learn from.
        drop: Columns to leave out.
        keep: Columns to keep, even if they look like ids or leaks.
        merge: New names for classes. Classes with the same name become one.
        omit: Values of the outcome whose rows are left out.
        split_copies: Whether equal rows may fall on both sides of a split.
        sheet: The sheet of a workbook. By default it is the largest.
        decimal: The decimal mark, where the file leaves it unclear.
        genes_in: Which way a matrix runs.
        categorical: Columns that hold categories, even if they are numbers.
        numeric: Columns that hold quantities.
        missing: Codes for a gap, such as `"age=999"`.
        annotation: A file that maps probes to genes.
        class_level: For images, the level of folders that holds the classes.
        shared_with: A second cohort's files. Only the genes that they also have are kept.
        label_order: How a CLS file's names go with its labels.
        file_ids: Whether an id that is in two stacked files is one patient.
        repeated_genes: Whether several rows of one gene become one feature.
        strand: Which of STAR's columns of counts to read.

    Returns:
        A cohort whose `values` are (rows, columns), or (rows, height, width, channels) for images.
    """
    options = {name: value for name, value in locals().items() if name != "data" and value is not None}
    return reading.read(data, *_reading_options(options))[0]


def _reading_options(options: Mapping[str, Any]) -> tuple[Roles, Layout]:
    known = {**Roles.model_fields, **Layout.model_fields}
    given: dict[str, Any] = {}
    for name, value in options.items():
        if name not in known:
            raise unknown("option", name, known)
        value = str(value) if isinstance(value, PathLike) else value
        given[name] = [value] if isinstance(value, str) and known[name].default == () else value
    try:
        roles = Roles(**{name: value for name, value in given.items() if name in Roles.model_fields})
        layout = Layout(**{name: value for name, value in given.items() if name in Layout.model_fields})
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"The option “{problem['loc'][0]}” {problem['msg'].removeprefix('Input ')}.") from None
    return roles, layout


def run(
    cohort: Cohort,
    recipe: Recipe | None = None,
    *,
    out: File | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Study:
    """Train a recipe's models on a cohort, and score them on rows that they did not see.

    Args:
        cohort: What `read` returned.
        recipe: What to train and how to test it. By default it is chosen to suit the data.
        out: A folder to store the study and its best model in. Without it nothing is stored.
        workers: How many processes run the folds. By default there is one for each core.
        scheduler: The address of a Dask scheduler, to run the folds there instead.
    """
    executor = executor_for(workers, scheduler)
    if out is None:
        return run_study(cohort, recipe or Recipe(), executor=executor)
    return StudyFolder(Path(out)).train(cohort, recipe or Recipe(), executor)


def load_study(folder: File) -> Study:
    """Open a stored study.

    Args:
        folder: The folder that `train` printed, or that `run` was given as `out`.
    """
    return StudyFolder(Path(folder)).load()


def load_model(path: File) -> Model:
    """Open a stored model. No code from the file is run.

    Args:
        path: A model file, or a study's folder for its best model.
    """
    if not Path(path).exists():
        raise InputError(
            f"There is no model “{path}”. Give a model file, or the folder that `cancerdash train` printed."
        )
    return StudyFolder(Path(path)).model() if Path(path).is_dir() else read_model(Source(Path(path).name, Path(path)))


def save_model(model: Model, path: File) -> None:
    """Write a model file.

    Args:
        model: `Model.of(study)` gives a study's best model, and `Model.of(study, name)` any other.
        path: The file to write. It is a zip.
    """
    write(Path(path), model_bytes(model))


def validate(model: Model, *data: Data, recoding: Recoding | None = None, **options: Any) -> ExternalValidation:
    """Score a model on an outside cohort whose outcomes are known.

    Args:
        model: The model to test.
        data: Files or a DataFrame, as for `read`.
        recoding: How the cohort's columns and values answer to the model's, where they differ.
        options: Any option of `read`. The outcome is looked for under the names that it had in training.
    """
    return external_validation.validate(model, data, *_reading_options(options), recoding)


def save_predictions(predictions: Predictions, path: File) -> None:
    """Write predictions to a file.

    Args:
        predictions: What `Model.predict` returned.
        path: A `.csv` or `.xlsx` file for every row, or an `.html` page for a single patient.
    """
    suffix = Path(path).suffix.lower()
    if suffix in (".csv", ".xlsx"):
        write(Path(path), (csv_bytes if suffix == ".csv" else excel_bytes)(predictions.to_frame()))
    elif suffix == ".html" and len(predictions) == 1:
        from cancerdash.report.documents.patient import patient_page

        write(Path(path), patient_page(predictions[0]))
    else:
        raise InputError(f"Cannot write “{path}”. Name a .csv or .xlsx file or, for a single patient, an .html file.")


def save_report(study: Study | File, path: File, *, split_by: str | None = None) -> None:
    """Write a study's report, as one page that works offline.

    Args:
        study: A study, or its folder. A folder adds its title, and its permutation test if it has one.
        path: The `.html` file to write.
        split_by: The column by which the table of patients is split. By default it is the outcome.
    """
    from cancerdash.report.documents.study import study_report

    page = _web_page(path, "report")
    if isinstance(study, Study):
        write(page, study_report(study, None if study.caveats else Model.of(study), split_by=split_by))
    else:
        stored = StudyFolder(Path(study))
        loaded, test = stored.load(), analyses.read(stored, permutation_test)
        write(page, study_report(loaded, stored.model(), test, stored.title, split_by))


def save_calculator(model: Model, path: File) -> None:
    """Write a calculator: one page that gives a model's predictions offline, and holds no patient's row.

    Args:
        model: A logistic, Cox or elastic-net model.
        path: The `.html` file to write.
    """
    from cancerdash.report.documents.calculator import calculator_page

    write(_web_page(path, "calculator"), calculator_page(model))


def save_case(case: "Case", path: File) -> None:
    """Write what was found in a scan.

    Args:
        case: What `assess_scan` returned.
        path: An `.html` page to print, a `.json` case file, or a `.dcm` file of the outlines as DICOM SEG.
            Only the last refers to the patient.
    """
    from cancerdash.report.documents.scan import exported

    if (suffix := Path(path).suffix.lower()) not in (".html", ".json", ".dcm"):
        raise InputError(f"Cannot write “{path}”. Name an .html, .json or .dcm file.")
    write(Path(path), exported(case, suffix))


def _web_page(path: File, what: str) -> Path:
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A {what} is a web page, so its name must end in .html, and “{path}” does not.")
    return Path(path)
