"""Cancer prediction that never flatters a model. `docs/api.md` describes the public names."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Each is imported on first use, so that `cancerdash --help` and the first screen do not wait for scikit-learn.
_HOMES = {
    "read": "api",
    "Cohort": "data.cohort",
    "Recipe": "study.recipe",
    "run": "api",
    "Study": "study.study",
    "Score": "metrics.score",
    "compare": "study.analyses.compare",
    "permutation_test": "study.analyses.permutation",
    "load_study": "api",
    "save_report": "api",
    "Model": "model.model",
    "load_model": "api",
    "save_model": "api",
    "save_calculator": "api",
    "Predictions": "model.predict",
    "Prediction": "model.predict",
    "save_predictions": "api",
    "validate": "api",
    "Recoding": "model.rows",
    "ExternalValidation": "model.external_validation",
    "assess_scan": "scan.case.opening",
    "Case": "scan.case.case",
    "save_case": "api",
    "Method": "methods.catalogue.method",
    "Setting": "methods.catalogue.method",
    "InputError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'cancerdash' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
