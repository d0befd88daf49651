"""Genes measured on another platform: how that is noticed, and how a cohort is brought to the training scale.

No outcome is used. Values are (samples, genes).
"""

from dataclasses import dataclass, replace

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.model.profile import Profile, logged, mean_and_spread, quantiles, unlogged
from cancerdash.model.rows import Rows

FEWEST_GENES = 40  # numeric columns, for a table to be taken as one platform's measurements
FEWEST_COMPARED, MOST_REFERENCE = 10, 500  # genes
FEWEST_VALUES = 8  # for a reference gene, which is no mutation or code
FEWEST_SAMPLES = 10  # for a cohort to show its own scale
MOST_OUTSIDE = 0.4
LEAST_SHARED = 0.25  # of a model's genes, for the others to be estimated from them
# How many times further from the centre, or nearer to it, than any training sample a sample may lie; and a cohort.
SAMPLE_MARGIN, COHORT_MARGIN, MOST_OF_A_COHORT = 1.5, 1.1, 0.75
MOST_LOGGED = 50  # no logarithm of an intensity or a count comes near this

RESCALED = (
    "These samples are on another scale than the training data, as if from another platform. Each gene was shifted "
    "and stretched to its training scale, with no use of the outcomes. That assumes a similar mix of patients: in a "
    "cohort with a very different mix, such as one class alone, the probabilities will be wrong."
)
ESTIMATED = (
    "The file lacks {absent:,} of the model's {needed:,} genes. They were estimated from the others, by how the genes "
    "went together in training. A model that is trained on only the genes that both cohorts have is safer."
)
OFF_SCALE = (
    "Its genes are on another scale than the training data, as if from another platform or unit. That can be "
    f"corrected only for a whole cohort: give it with at least {FEWEST_SAMPLES - 1} other samples that were measured "
    "in the same way, and with no others."
)


def genes_among(columns: Columns) -> Array:
    """A mask of the columns that one platform measured. A clinical table has none."""
    is_matrix = columns.genes.sum() >= FEWEST_GENES or columns.counts or bool(columns.clinical)
    return columns.genes & is_matrix


@dataclass(frozen=True, eq=False)
class Reference:
    """Genes from all over the training matrix. Selected ones would not do, since they also move with the classes."""

    positions: Array  # among the training columns
    mean: Array  # these two are of `logged` values
    spread: Array
    reach: Array  # the least and the greatest `distance` of a training sample

    @staticmethod
    def among(genes: Array) -> Array:
        """Which of these positions to take."""
        return genes[np.linspace(0, len(genes) - 1, min(len(genes), MOST_REFERENCE)).astype(int)]

    @classmethod
    def of(cls, values: Array, positions: Array) -> "Reference | None":
        varied = (np.diff(np.sort(values, axis=0), axis=0) > 0).sum(axis=0) + 1 >= FEWEST_VALUES
        if varied.sum() < FEWEST_GENES:
            return None
        reference = cls(positions[varied], *mean_and_spread(logged(values[:, varied])), np.empty(0))
        distance = reference.distance(values[:, varied])
        return replace(reference, reach=np.array([np.fmin.reduce(distance), np.fmax.reduce(distance)]))

    def distance(self, values: Array) -> Array:
        """Each sample's median distance from the genes' means, in standard deviations. NaN if it has too few."""
        (median,) = quantiles(np.abs(logged(values) - self.mean).T / self.spread[:, None], (0.5,))
        return np.where((~np.isnan(values)).sum(axis=1) >= FEWEST_GENES, median, np.nan)

    def strangeness(self, values: Array) -> Array:
        """How many times each sample lies beyond the training samples' reach, on either side. Up to 1 is within it."""
        distance, (nearest, furthest) = self.distance(values), self.reach
        return np.nan_to_num(np.maximum(distance / furthest, nearest / distance.clip(1e-12)))


def compared(profile: Profile, genes: Array) -> Array:
    """The mask of genes without those that hold codes, such as mutations, which no platform changes."""
    return genes & ~np.isin(np.arange(len(genes)), list(map(int, profile.coded)))


def most_outside(profile: Profile) -> float:
    """The share of a sample's genes that may lie outside their limits. The fewer the training rows, the more do."""
    return MOST_OUTSIDE + 2 / (len(profile.hashes) + 1)


def on_training_scale(rows: Rows, profile: Profile, genes: Array, strangeness: Array) -> Rows:
    """The rows, rescaled if they are a cohort on another scale. Otherwise each sample that is on one is refused.

    `genes` masks the rows' columns, and `strangeness` is that of `Reference`, or zeros where there is none.
    """
    genes = compared(profile, genes)
    values, (low, high) = rows.values[:, genes], profile.limits[:, genes]
    filled = (~np.isnan(values)).sum(axis=1)
    outside = ((values < low) | (values > high)).sum(axis=1) > most_outside(profile) * filled
    outside &= filled >= FEWEST_COMPARED
    measured = filled > 0
    off_scale = (outside | (strangeness > COHORT_MARGIN))[measured]
    if len(off_scale) >= FEWEST_SAMPLES and off_scale.mean() >= MOST_OF_A_COHORT:
        rescaled = rows.values.copy()
        rescaled[:, genes] = _rescaled(values, profile.usual[:, genes])
        return replace(rows, values=rescaled, warnings=[*rows.warnings, RESCALED])
    refused = np.flatnonzero(outside | (strangeness > SAMPLE_MARGIN)).tolist()
    return replace(rows, refused={**dict.fromkeys(refused, OFF_SCALE), **rows.refused})


def with_absent_genes(rows: Rows, profile: Profile, genes: Array) -> Rows | None:
    """A cohort's rows with the genes that its platform lacks, or None where it has too few samples or genes.

    Their training means would draw every answer towards the commoner class. Instead each sample is placed on the line
    along which the training rows' predictions rise, by the genes that it has, and the others are read off that line.
    """
    absent = genes & np.isnan(rows.values).all(axis=0)
    present = genes & ~absent & (profile.spread > 0)
    if len(rows) < FEWEST_SAMPLES or present.sum() < max(FEWEST_GENES, LEAST_SHARED * genes.sum()):
        return None
    trend = profile.centroids[-1] - profile.centroids[0]
    line = trend[present] / profile.spread[present]
    deviations = (rows.values[:, present] - profile.mean[present]) / profile.spread[present]
    places = np.nan_to_num(deviations) @ line / (~np.isnan(deviations) @ line**2).clip(1e-12)
    values = rows.values.copy()
    values[:, absent] = (profile.mean[absent] + np.outer(places, trend[absent])).clip(*profile.limits[:, absent])
    values[np.ix_(np.isnan(deviations).mean(axis=1) > 0.5, absent)] = np.nan  # so that it is refused for its gaps
    warning = ESTIMATED.format(absent=absent.sum(), needed=genes.sum())
    return replace(rows, values=values, warnings=[*rows.warnings, warning])


def _rescaled(values: Array, usual: Array) -> Array:
    """Each gene with its 5th and 95th percentiles moved to the (2, genes) `usual` ones, on a log scale.

    The ends of a marker that is either on or off stay put as the mix of patients changes, which its mean does not.
    """
    values = logged(values) if _is_unlogged(values) else values
    low, high = logged(usual) if _is_unlogged(usual) else usual
    own_low, own_high = quantiles(values, (0.05, 0.95))
    width = np.where(own_high > own_low, own_high - own_low, np.nan)  # a gene that does not vary says nothing
    # A few samples far out must not pass for values that cannot be.
    moved = low + ((values - own_low) / width).clip(-0.5, 1.5) * (high - low)
    return unlogged(moved) if _is_unlogged(usual) else moved


def _is_unlogged(values: Array) -> bool:
    return bool((np.abs(values) > MOST_LOGGED).mean() > 0.01)
