"""New images: how they are read, and when they are too unlike the training images for an answer."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.data.columns import Columns
from cancerdash.data.images import holds_images, read_pictures
from cancerdash.data.images.pictures import GREY_SPREAD, LARGEST_SIDE
from cancerdash.data.read import Data, read, sources_of
from cancerdash.data.roles import Layout, Roles
from cancerdash.errors import InputError
from cancerdash.model.external.classes import in_classes_of
from cancerdash.model.external.cohort import ExternalCohort
from cancerdash.model.image_statistics import IMAGE_STATISTICS, STRANGE, UNUSUAL, MahalanobisRegion, image_statistics
from cancerdash.model.intake.base import Intake
from cancerdash.model.profile import Profile
from cancerdash.model.rows import Recoding, Rows


class ImageIntake(Intake):
    @staticmethod
    def profile_of(cohort: Cohort, steps: Sequence[Any], order: Array) -> tuple[Profile, MahalanobisRegion]:
        statistics = image_statistics(cohort.values)
        return Profile.of(statistics, IMAGE_STATISTICS, order, cohort.fingerprint), MahalanobisRegion.of(statistics)

    def read(self, data: Sequence[Data], layout: Layout | None = None, recoding: Recoding | None = None) -> Rows:
        if isinstance(data[0], Mapping) or hasattr(data[0], "dtypes") or not holds_images(sources := sources_of(data)):
            raise InputError("This model was trained on images. Give an image, or a folder or zip of them.")
        shape = self.model.shape
        pictures = read_pictures(sources, shape)
        values = np.concatenate([pictures.values, np.zeros((len(pictures.skipped), *shape), np.uint8)])
        refused = {
            row: f"The image cannot be read: {why}"
            for row, why in enumerate(pictures.skipped.values(), len(pictures.names))
        }
        if shape[2] == 1:  # made grey, a stained slide or a photograph could pass for a scan
            tints = np.ptp(read_pictures(sources, (16, 16, 3)).values, axis=3).mean(axis=(1, 2))
            in_colour = "This image is in colour, and the model was trained on grey ones."
            refused |= dict.fromkeys(np.flatnonzero(tints > GREY_SPREAD).tolist(), in_colour)
        return Rows(values, [*pictures.names, *pictures.skipped], "file", refused=refused)

    def read_external(self, data: Sequence[Data], roles: Roles, layout: Layout, recoding: Recoding) -> ExternalCohort:
        rows = self.read(data)
        cohort, _ = read(data, roles.changed(positive=None), layout)
        position = {name: row for row, name in enumerate(rows.ids)}
        rows = rows.take([position[name] for name in cohort.ids])
        return ExternalCohort(cohort.name, rows, in_classes_of(self.model, cohort.outcome), cohort.groups)

    def as_rows(self, values: Array) -> Rows:
        return Rows(values)

    def blank(self) -> Array:
        if max(self.model.shape) > LARGEST_SIDE:
            raise ValueError(self.model.shape)
        return np.zeros((1, *self.model.shape), np.uint8)

    def refusals(self, rows: Rows) -> dict[int, str]:
        blank = rows.values.min(axis=(1, 2, 3)) == rows.values.max(axis=(1, 2, 3))
        strange = np.flatnonzero(blank | (self._distance(rows) > STRANGE)).tolist()
        why = "In brightness, colour or detail, this image is unlike any that the model was trained on."
        return dict.fromkeys(strange, why)

    def cautions(self, rows: Rows) -> list[list[str]]:
        edge = "This image is at the edge of what the model saw in training."
        return [[edge] if distance > UNUSUAL else [] for distance in self._distance(rows)]

    def _distance(self, rows: Rows) -> Array:
        assert self.model.image_region
        return self.model.image_region.distance(image_statistics(rows.values))

    def profiled(self, values: Array) -> tuple[Array, Columns]:
        return image_statistics(values), IMAGE_STATISTICS

    def _predict_batch(self, values: Array) -> Array:
        return self.model.predict_values(values)

    def image(self, row: Array) -> Array:
        return row

    def heat(self, row: Array, answer: int) -> Array | None:
        from cancerdash.methods.vision.gradcam import grad_cam

        heat = grad_cam(self.model.steps, self.model.estimator, row[None], np.array([answer]))
        return None if heat is None else heat[0]
