"""Methods for tables."""

from cancerdash.methods.catalogue.classifiers import C50_SETTINGS, C50_SOURCE, MODELS
from cancerdash.methods.catalogue.method import Method, Setting, Shape

ANY_OUTCOME = ("classes", "time-to-event")
MOST_FEATURES_BY_DEFAULT = 2_000
FEWEST_GENES_FOR_DEPTH = 20

K = Setting("k", int, None, "How many features to keep.", 1)
SHARE = Setting(
    "share", float, None, "The share of features to keep. With nothing set, a tenth, and at least 10.", 0, 1
)


def _has_counts(shape: Shape) -> bool:
    """Whether these are raw counts, of enough genes to tell a sample's depth from its biology."""
    return shape.counts and shape.columns >= FEWEST_GENES_FOR_DEPTH


PREPARE = [
    Method(
        "prepare",
        "log-cpm",
        "Log counts per million",
        "Takes sequencing depth out of raw read counts, drops the genes that are rarely seen, and takes the logarithm.",
        "cancerdash.methods.prepare.counts:LogCPM",
        (
            Setting(
                "min_count",
                float,
                10,
                "A gene is seen in a sample that has this many reads of it, at the median depth.",
                0,
            ),
            Setting("share", float, 0.1, "The share of training samples in which a gene must be seen.", 0, 1),
            Setting("prior", float, 2, "Reads added to every count, so that zero has a logarithm.", 0.01),
        ),
        source="Robinson and Oshlack 2010",
        outcomes=ANY_OUTCOME,
        native=True,
        default=lambda shape: "log-cpm" if _has_counts(shape) else None,
    ),
    Method(
        "prepare",
        "log",
        "Logarithm",
        "Takes log2(1 + x), keeping the sign, so that a few huge values do not drown the rest.",
        "cancerdash.methods.prepare.scale:Log",
        (Setting("skewed", bool, False, "Only the columns that have a long upper tail and no negative value."),),
        outcomes=ANY_OUTCOME,
        native=True,
        default=lambda shape: "log:skewed=true" if shape.wide and not _has_counts(shape) else None,
    ),
    Method(
        "prepare",
        "standardize",
        "Standardise",
        "Gives every numeric column mean 0 and standard deviation 1, so that units do not matter.",
        "cancerdash.methods.prepare.scale:Standardize",
        outcomes=ANY_OUTCOME,
        native=True,
        default=lambda shape: "standardize" if shape.columns else None,
    ),
    Method(
        "prepare",
        "min-max",
        "Min-max scaling",
        "Maps every numeric column's training range to 0–1.",
        "cancerdash.methods.prepare.scale:MinMax",
        outcomes=ANY_OUTCOME,
        native=True,
    ),
    Method(
        "prepare",
        "bin-smooth",
        "Bin smoothing",
        "Sorts each column, or each image's pixels, into bins, and gives a bin's values one typical value.",
        "cancerdash.methods.prepare.smooth:BinSmooth",
        (
            Setting("bins", int, 10, "How many bins.", 2, 256),
            Setting("equal", str, "frequency", "What the bins have in common.", choices=("frequency", "width")),
            Setting("by", str, "mean", "What a value becomes.", choices=("mean", "median", "boundary")),
        ),
        source="Han, Kamber and Pei 2011",
        inputs=("table", "images"),
        outcomes=ANY_OUTCOME,
        native=True,
        learns_nothing_from=("images",),
    ),
]

SELECT = [
    Method(
        "select",
        "anova",
        "ANOVA",
        "Keeps the features whose means differ most between the classes, by an F test.",
        "cancerdash.methods.select.filters:Anova",
        (K, Setting("p", float, None, "Keep features with a p-value below this. With nothing set, 0.05.", 0, 1)),
        exclusive=("k", "p"),
        default=lambda s: f"anova:k={MOST_FEATURES_BY_DEFAULT}" if s.columns > MOST_FEATURES_BY_DEFAULT else None,
    ),
    Method(
        "select",
        "fisher",
        "Fisher score",
        "Keeps the features that vary most between the classes, relative to within them.",
        "cancerdash.methods.select.filters:Fisher",
        (K, SHARE),
        exclusive=("k", "share"),
        source="Duda, Hart and Stork 2001",
    ),
    Method(
        "select",
        "pca",
        "Principal components",
        "Replaces the features with the few combinations of them that vary most.",
        "cancerdash.methods.select.filters:Components",
        (
            Setting("k", int, None, "How many components to keep.", 1),
            Setting("variance", float, None, "The share of variance to keep. With nothing set, 0.95.", 0, 1),
        ),
        exclusive=("k", "variance"),
        outcomes=ANY_OUTCOME,
    ),
    Method(
        "select",
        "info-gain",
        "Information gain",
        "Cuts each feature into intervals, and keeps those whose interval says something of the class.",
        "cancerdash.methods.select.information:InfoGain",
        (
            Setting("k", int, None, "How many features to keep. With nothing set, all that have any gain.", 1),
            Setting("share", float, None, "The share of features to keep.", 0, 1),
        ),
        exclusive=("k", "share"),
        source="Fayyad and Irani 1993",
        native=True,
    ),
    Method(
        "select",
        "best-first",
        "Best-first search",
        "Builds a set of features that go with the class but not with each other, backing up when it is stuck.",
        "cancerdash.methods.select.information:BestFirst",
        (Setting("patience", int, 5, "Steps without a better set before it stops.", 1, 100),),
        source="Hall 1999",
        native=True,
    ),
    Method(
        "select",
        "taguchi",
        "Taguchi array",
        "Runs a balanced plan of trials, each with half the features, and keeps those whose presence helps.",
        "cancerdash.methods.select.taguchi:Taguchi",
        (Setting("model", str, "knn", "What is trained in each trial.", choices=("knn", "ann", "logistic")),),
        source="Taguchi 1986",
    ),
    Method(
        "select",
        "c50",
        "C5.0 selection",
        "Grows and prunes a C5.0 tree, and keeps the features that it asks about.",
        "cancerdash.methods.models.c50.estimators:C50Selector",
        C50_SETTINGS,
        source=C50_SOURCE,
        native=True,
    ),
    Method(
        "select",
        "gwo",
        "Grey wolf selection",
        "A pack of feature sets closes in on the three with which nearest neighbours predict best.",
        "cancerdash.methods.select.subsets:WolfSubset",
        (
            Setting("wolves", int, 10, "Feature sets in the pack.", 3, 200),
            Setting("iterations", int, 20, "Rounds of the hunt.", 1, 1000),
        ),
        source="Mirjalili, Mirjalili and Lewis 2014",
    ),
    Method(
        "select",
        "random",
        "Random feature sets",
        "Tries feature sets at random, judged as the wolves' are: the yardstick for grey wolf selection.",
        "cancerdash.methods.select.subsets:RandomSubset",
        (Setting("evaluations", int, 200, "Feature sets to try.", 1, 200_000),),
    ),
]

METHODS = [*PREPARE, *SELECT, *MODELS]
