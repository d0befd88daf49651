"""Searches for a model's settings."""

from cancerdash.methods.catalogue.method import Method, Setting

FEATURES = Setting("features", bool, False, "Search for the features to keep together with the settings.")

METHODS = [
    Method(
        "tune",
        "gwo",
        "Grey wolf optimiser",
        "A pack of candidate settings closes in on its three best members.",
        "cancerdash.methods.search.tune:WolfSearch",
        (
            Setting("wolves", int, 6, "Candidates in the pack.", 3, 200),
            Setting("iterations", int, 5, "Rounds of the hunt.", 1, 1000),
            FEATURES,
        ),
        source="Mirjalili, Mirjalili and Lewis 2014",
        inputs=("table", "images"),
        outcomes=("classes", "time-to-event"),
    ),
    Method(
        "tune",
        "random",
        "Random search",
        "Tries settings at random: the yardstick for any cleverer search.",
        "cancerdash.methods.search.tune:RandomSearch",
        (Setting("evaluations", int, 30, "Candidates to try.", 1, 200_000), FEATURES),
        source="Bergstra and Bengio 2012",
        inputs=("table", "images"),
        outcomes=("classes", "time-to-event"),
    ),
    Method(
        "tune",
        "taguchi",
        "Taguchi array",
        "Tries a low and a high level of every setting in a balanced plan, then narrows in on the better ones.",
        "cancerdash.methods.search.taguchi:TaguchiSearch",
        (Setting("rounds", int, 3, "How often the ranges are halved.", 1, 10), FEATURES),
        source="Taguchi 1986",
        inputs=("table", "images"),
        outcomes=("classes", "time-to-event"),
    ),
]
