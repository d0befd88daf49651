"""Models of classes, for tables."""

from cancerdash.methods.catalogue.method import Method, Setting

TREE = "sklearn.tree._tree.Tree"
KERNELS = ("rbf", "linear", "polynomial", "sigmoid", "mahalanobis")
WEIGHTS = ("equal", "inverse", "inverse-square")
CRITERIA = ("gini", "entropy")
C50_SETTINGS = (
    Setting("trials", int, 1, "Trees to boost: each attends more to the rows that the last got wrong.", 1, 100),
    Setting("confidence", float, 0.25, "Lower prunes more.", 0.001, 0.5, search=(0.02, 0.5), log=True),
    Setting("leaf", int, 2, "The fewest rows in at least two branches of a question.", 1, search=(1, 20)),
)
C50_SOURCE = "Quinlan 1993; Kuhn and Johnson 2013"

MODELS = [
    Method(
        "model",
        "logistic",
        "Logistic regression",
        "Adds up weighted features, with a ridge penalty that keeps the weights small.",
        "cancerdash.methods.models.classifiers:Logistic",
        (Setting("c", float, 1.0, "Lower means a stronger penalty.", 1e-6, 1e6, search=(1e-3, 100), log=True),),
        default=lambda shape: "logistic",
    ),
    Method(
        "model",
        "svm",
        "Support vector machine",
        "Draws the boundary that leaves the widest margin between the classes.",
        "cancerdash.methods.models.svm:Svm",
        (
            Setting("kernel", str, "rbf", "The boundary's form.", choices=KERNELS),
            Setting("c", float, 1.0, "The cost of a row on the wrong side.", 1e-6, 1e6, search=(0.1, 100), log=True),
            Setting("gamma", float, 1.0, "Higher bends the boundary more.", 1e-6, 1e6, search=(0.01, 10), log=True),
            Setting("degree", int, 3, "The polynomial kernel's degree.", 1, 10),
        ),
        source="Cortes and Vapnik 1995; Platt 1999",
        stores=("cancerdash.methods.models.svm.Whiten",),
        default=lambda shape: "svm" if shape.rows <= 2_500 else None,  # its time grows with the square of the rows
    ),
    Method(
        "model",
        "random-forest",
        "Random forest",
        "Averages many trees, each grown on a random sample of rows and features.",
        "cancerdash.methods.models.forest:Forest",
        (
            Setting("trees", int, 100, "How many trees to grow.", 1, 10_000),
            Setting("depth", int, None, "The most questions from root to leaf.", 1, search=(2, 20)),
            Setting("leaf", int, 1, "The fewest rows in a leaf.", 1, search=(1, 10)),
            Setting(
                "share", float, None, "The share of features tried at a split.", 0, 1, search=(0.02, 0.5), log=True
            ),
        ),
        source="Breiman 2001",
        stores=(TREE,),
        default=lambda shape: "random-forest",
    ),
    Method(
        "model",
        "knn",
        "Nearest neighbours",
        "Lets the most similar training rows vote.",
        "cancerdash.methods.models.classifiers:Neighbours",
        (
            Setting("k", int, 5, "How many neighbours vote.", 1, search=(1, 25)),
            Setting("weights", str, "equal", "How a vote falls with distance.", choices=WEIGHTS, search=WEIGHTS),
        ),
        source="Cover and Hart 1967",
    ),
    Method(
        "model",
        "naive-bayes",
        "Naive Bayes",
        "Multiplies each feature's evidence as if the features were independent.",
        "cancerdash.methods.models.classifiers:NaiveBayes",
        (
            Setting(
                "smoothing",
                float,
                1e-9,
                "Added to every variance, as a share of the largest.",
                1e-15,
                10,
                search=(1e-9, 1),
                log=True,
                argument="var_smoothing",
            ),
        ),
    ),
    Method(
        "model",
        "decision-tree",
        "Decision tree",
        "Asks one question after another, each the one that best separates the classes.",
        "cancerdash.methods.models.classifiers:DecisionTree",
        (
            Setting("depth", int, None, "The most questions to a leaf.", 1, search=(1, 15), argument="max_depth"),
            Setting("leaf", int, 1, "The fewest rows in a leaf.", 1, search=(1, 20), argument="min_samples_leaf"),
            Setting("criterion", str, "gini", "How purity is measured.", choices=CRITERIA, search=CRITERIA),
        ),
        source="Breiman, Friedman, Olshen and Stone 1984",
        stores=(TREE,),
    ),
    Method(
        "model",
        "ann",
        "Neural network",
        "One layer of hidden neurons, trained until it stops improving on rows set aside.",
        "cancerdash.methods.models.mlp:Network",
        (
            Setting("neurons", int, 15, "Hidden neurons.", 1, 2_000, search=(3, 60)),
            Setting("penalty", float, 0.1, "How hard the weights are pulled to zero.", 0, search=(1e-3, 10), log=True),
            Setting("epochs", int, 200, "The most passes over the training rows.", 1, 10_000),
        ),
    ),
    Method(
        "model",
        "boosting",
        "Gradient boosting",
        "Adds small trees one by one, each correcting the errors of those before.",
        "cancerdash.methods.models.classifiers:Boosting",
        (
            Setting("trees", int, 100, "How many trees to add.", 1, 10_000, search=(30, 200)),
            Setting("rate", float, 0.1, "How much each tree counts.", 1e-4, 1, search=(0.02, 0.3), log=True),
            Setting("leaves", int, None, "Leaves a tree. Unset, more as rows grow.", 2, 1_000, search=(2, 31)),
        ),
        source="Friedman 2001",
        stores=("sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor", "functools.partial"),
        default=lambda shape: None if shape.wide else "boosting",
    ),
    Method(
        "model",
        "c50",
        "C5.0 tree",
        "A tree grown by gain ratio and then pruned, which takes categories and gaps as they are.",
        "cancerdash.methods.models.c50.estimators:C50",
        C50_SETTINGS,
        source=C50_SOURCE,
        native=True,
        stores=("cancerdash.methods.models.c50.tree.Branch", "cancerdash.methods.models.c50.tree.Condition"),
    ),
    Method(
        "model",
        "vote",
        "Vote",
        "Lets several models vote. Their mean probability breaks a tie.",
        "cancerdash.methods.models.vote:Vote",
        (
            Setting("members", str, "random-forest+svm+naive-bayes+knn", "The models, joined by +.", argument="names"),
            Setting("rule", str, "majority", "Count votes, or average probabilities.", choices=("majority", "soft")),
        ),
        source="Kittler, Hatef, Duin and Matas 1998",
        native=True,
        members="members",
    ),
    Method(
        "model",
        "average",
        "Average",
        "Averages the probabilities of several models. By default: logistic regression, a forest and boosting.",
        "cancerdash.methods.models.vote:Average",
        (Setting("members", str, "logistic+random-forest+boosting", "The models, joined by +.", argument="names"),),
        native=True,
        members="members",
        # On few rows the best of several models is a noisy pick. Its members are defaults too, so it costs no fit.
        default=lambda shape: "average" if shape.rows <= 2_500 and not shape.wide else None,
    ),
]
