"""A model and its predictions, in words and rows."""

from cancerdash.model.explain import ALL_OTHERS, Reason, Reasons
from cancerdash.model.fitted import FittedModel
from cancerdash.model.predict import Prediction
from cancerdash.report.text.tables import Rows, TitledTable
from cancerdash.words import count

ASSOCIATION = "These are associations in the training data. They do not show causes, or what a treatment would change."
GRAD_CAM = "Grad-CAM: warm regions weighed most for the class called. It is coarse, and is no outline of a lesion."
REFUSALS = (
    "The model refuses a row with a value that cannot be: one that is negative where none was, is not among a coded "
    "column's values, or lies far beyond the training range. It also refuses a row that lacks most of what it needs, "
    "unless training had such gaps too, a lone sample whose genes are on another scale, and an image that is unlike "
    "the training images. Other gaps and unusual values get an answer with a caution."
)
# The calculator fills in the same sentences.
SENTENCES = {
    "answer": "Of 100 {subjects} like this one, {share} {befalls}.",
    "training_rate": "In the training cohort it was {share} of 100.",
    "your_rate": "This is for your prevalence of {percent}%.",
    "uncertain": "Uncertain: the held-out results do not support one class at {confidence} confidence.",
    "supported": "The held-out results support “{label}” at {confidence} confidence.",
}


def about_model(model: FittedModel) -> str:
    outcome = model.outcome
    metric = outcome.metrics[outcome.ranking_metric]
    return (
        f"{model.full_label}, trained on {count(len(outcome.y), model.input.noun)} to predict {outcome.subject}. "
        f"Held-out {metric.label} {metric.show_score(model.scores[outcome.ranking_metric])}, where guessing gives 0.5. "
        f"{model.validation}"
    ).strip()


def held_out_scores(model: FittedModel) -> TitledTable:
    outcome, baseline = model.outcome, model.outcome.baseline()
    rows = [
        {
            "Metric": outcome.metrics[name].label,
            "Held out": outcome.metrics[name].show_score(model.scores[name]),
            "Guessing": outcome.metrics[name].show(baseline[name]),
        }
        for name in outcome.headline
    ]
    note = "Brackets hold 95% intervals. The scores are of rows that were held out of the study's own data."
    return TitledTable(rows, "Held-out scores", note)


def of_100(share: float) -> str:
    """No model can rule an outcome in or out, so it is never 0 or 100."""
    return "fewer than 1" if share < 0.01 else "more than 99" if share > 0.99 else f"about {share * 100:.0f}"


def percent(share: float) -> str:
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"


def in_words(prediction: Prediction) -> str:
    batch, answer = prediction.batch, prediction.subject
    share, befalls = of_100(batch.probability[prediction.row, answer]), batch.model.estimand.befalls(answer)
    return SENTENCES["answer"].format(subjects=batch.model.input.subjects, share=share, befalls=befalls)


def in_context(prediction: Prediction) -> str:
    """How common the answer is anyway, whether the held-out results support calling it, and which model gave it."""
    batch, answer = prediction.batch, prediction.subject
    if batch.shares[answer] == batch.model.estimand.shares[answer]:
        said = [SENTENCES["training_rate"].format(share=of_100(batch.shares[answer]))]
    else:
        said = [SENTENCES["your_rate"].format(percent=f"{batch.shares[answer] * 100:g}")]
    if batch.model.conformal_cutoffs.size:
        support = SENTENCES["uncertain" if prediction.uncertain else "supported"]
        said.append(support.format(label=prediction.label, confidence=f"{batch.confidence:.0%}"))
    return " ".join([*said, f"Model: {batch.model.full_label}."])


def points(effect: float) -> str:
    return f"{effect * 100:+.{1 if abs(effect) >= 0.001 else 2}f}".replace("-", "−")


def reason_name(reason: Reason) -> str:
    return f"{reason.column} = {reason.value}" if reason.value else reason.column


def by_answer(prediction: Prediction) -> Rows:
    """Every class's probability or, for an event, its chance by each year or time."""
    batch = prediction.batch
    if times := {name: each for name, each in batch.details.items() if name.startswith("by_")}:
        return [
            {f"By {name.split('_')[1]}": name.split("_")[2], "Chance": percent(each[prediction.row])}
            for name, each in times.items()
        ]
    ranked = sorted(zip(prediction.probabilities.items(), batch.shares, strict=True), key=lambda each: -each[0][1])
    return [{"Class": label, "Probability": percent(p), "Prevalence": percent(share)} for (label, p), share in ranked]


def about_reasons(reasons: Reasons) -> str:
    said = [
        f"SHAP values: how far each value moves the probability of “{reasons.label}”, against the values of typical "
        "training patients."
    ]
    first, *others = reasons.each
    if first.column == ALL_OTHERS and abs(first.effect) > 10 * abs(others[0].effect):
        said.append("The model spreads its weight over many columns, so none counts for much alone.")
    return " ".join([*said, ASSOCIATION])
