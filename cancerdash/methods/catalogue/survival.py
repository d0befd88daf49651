"""Methods for a time to an event."""

from cancerdash.methods.catalogue.classifiers import TREE
from cancerdash.methods.catalogue.method import Method, Setting
from cancerdash.methods.catalogue.tables import K

TIMED = ("time-to-event",)
CURVES = (
    "cancerdash.metrics.survival.risk_sets.Baseline",
    "cancerdash.outcomes.rescaling.Rescaled",
    "cancerdash.outcomes.rescaling.RescaledCauses",
)
NETS = "cancerdash.methods.models.elastic_net"
MOST_FEATURES_BY_DEFAULT = 200

METHODS = [
    Method(
        "select",
        "cox-score",
        "Cox score",
        "Keeps the features that, each on its own, go most with an earlier or a later event.",
        "cancerdash.methods.select.cox_score:CoxScore",
        (K, Setting("p", float, None, "Keep features with a p-value below this. With nothing set, 0.05.", 0, 1)),
        exclusive=("k", "p"),
        source="Cox 1972",
        outcomes=TIMED,
        default=lambda shape: f"cox-score:k={MOST_FEATURES_BY_DEFAULT}" if shape.wide else None,
    ),
    Method(
        "model",
        "cox",
        "Cox regression",
        "Each feature multiplies the hazard by a fixed ratio, with a ridge penalty that draws the ratios towards 1.",
        "cancerdash.methods.models.survival.cox:Cox",
        (
            Setting(
                "penalty",
                float,
                None,
                "Higher shrinks more, and 0 not at all. Unset, it is estimated from the training rows.",
                0,
                1e9,
                search=(0.1, 1e4),
                log=True,
            ),
            Setting("splines", bool, False, "Let each numeric feature's effect bend.", search=(False, True)),
        ),
        source="Cox 1972; Efron 1977",
        outcomes=TIMED,
        stores=CURVES,
        default=lambda shape: "cox",
    ),
    Method(
        "model",
        "survival-boosting",
        "Survival boosting",
        "Adds small trees one by one, each raising the hazard where there were more events than expected.",
        "cancerdash.methods.models.survival.boosting:SurvivalBoosting",
        (
            Setting("trees", int, 100, "How many trees to add.", 1, 10_000, search=(20, 200)),
            Setting("rate", float, 0.1, "How much each tree counts.", 1e-4, 1, search=(0.02, 0.3), log=True),
            Setting(
                "depth", int, None, "Questions to a leaf. Unset, 2, and 4 from 1,000 events.", 1, 20, search=(1, 4)
            ),
        ),
        source="Friedman 2001; Geurts, Ernst and Wehenkel 2006",
        outcomes=TIMED,
        stores=(TREE, *CURVES),
        default=lambda shape: "survival-boosting" if shape.columns else None,
    ),
    Method(
        "model",
        "elastic-net",
        "Elastic net",
        "Logistic or Cox regression with a penalty that shrinks the weights and sets the weakest to zero.",
        f"{NETS}:ElasticNet",
        (
            Setting(
                "alpha",
                float,
                0.5,
                "The lasso's share of the penalty. Higher keeps fewer features.",
                0.05,
                1,
                search=(0.1, 1),
            ),
            Setting("penalty", float, None, "Higher shrinks more. Unset, it is chosen in five inner folds.", 1e-6, 1e6),
        ),
        source="Zou and Hastie 2005; Simon, Friedman, Hastie and Tibshirani 2011",
        outcomes=("classes", *TIMED),
        stores=(f"{NETS}.LogisticNet", f"{NETS}.CoxNet", *CURVES),
    ),
]
