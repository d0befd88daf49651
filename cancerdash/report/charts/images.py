"""Pictures to show: images as PNG, with or without their Grad-CAM, and which of them are worth a look."""

import base64
import io
from typing import NamedTuple

import numpy as np
from PIL import Image

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.data.images.pictures import as_picture
from cancerdash.model.predict import Prediction
from cancerdash.study.analyses.compare import paired_difference
from cancerdash.study.study import Study

HEAT, MOST_OPACITY = (255, 140, 0), 0.65  # an orange that shows on grey and on stained tissue
TUNING_METRICS = ("accuracy", "false_negative_rate")


class Mistake(NamedTuple):
    row: int
    called: int
    probability: float


def png(image: Array) -> bytes:
    """One (height, width, channels) image."""
    as_picture(image).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def overlay(image: Array, heat: Array) -> bytes:
    """A PNG of the image in grey, tinted by a (height, width) map in 0–1."""
    grey = as_picture(image).convert("L").convert("RGB")
    opacity = Image.fromarray((255 * MOST_OPACITY * heat).astype(np.uint8))
    return png(np.asarray(Image.composite(Image.new("RGB", grey.size, HEAT), grey, opacity)))


def inline(picture: bytes) -> str:
    """A PNG as an address that holds it, so that no patient's image is served from an address of its own."""
    return f"data:image/png;base64,{base64.b64encode(picture).decode()}"


def explained_picture(prediction: Prediction) -> str:
    """The image as the model got it, under its Grad-CAM where there is one, as an address that holds it."""
    image, heat = prediction.batch.rows.values[prediction.row], prediction.heat
    return inline(png(image) if heat is None else overlay(image, heat))


def spread_over(rows: Array, most: int) -> Array:
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int)]


def alike_groups(cohort: Cohort) -> list[Array]:
    """The look-alikes that are kept together, as the rows of each group."""
    rows = np.array([row - 1 for found in cohort.findings if found.kind == "look-alikes" for row in found.rows], int)
    groups, sizes = np.unique(cohort.groups[rows], return_counts=True)
    return [rows[cohort.groups[rows] == group] for group in groups[sizes > 1]]


def confident_mistakes(study: Study, name: str) -> list[Mistake]:
    """Held-out mistakes, the most confident first, and one from each group so that no patient fills the list."""
    rows, predictions = study.once_each(name)
    called = predictions["called"]
    sureness = predictions["probability"][np.arange(len(rows)), called]
    found: dict[int, Mistake] = {}
    for at in np.argsort(-sureness, kind="stable"):
        if called[at] != study.cohort.outcome.y[rows[at]]:
            found.setdefault(study.cohort.groups[rows[at]], Mistake(rows[at], called[at], sureness[at]))
    return list(found.values())


def tuned_pairs(study: Study) -> list[tuple[str, str]]:
    """Each tuned model that worked, after its plain version."""
    pairs = ((name.rpartition("+")[0], name) for name, contender in study.recipe.contenders.items() if contender.tuner)
    return [pair for pair in pairs if set(pair) <= study.summary.models.keys()]


def before_and_after(study: Study, metric: str) -> list[dict[str, str]]:
    shown, scores, rows = study.cohort.outcome.metrics[metric], study.summary.models, []
    for plain, tuned in tuned_pairs(study):
        change = paired_difference(study.resampling, study.repeats(plain), study.repeats(tuned))[metric]
        rows.append(
            {
                "Model": study.labels[tuned],
                "Before": shown.show_score(scores[plain][metric]),
                "After": shown.show_score(scores[tuned][metric]),
                "Change in points": f"{100 * change.value:+.1f} ({100 * change.low:+.1f} to {100 * change.high:+.1f})",
            }
        )
    return rows
