"""A model, a prediction and a validation in words and rows."""

from cancerdash.metrics.score import Score
from cancerdash.model.explain import ALL_OTHERS, Reason, Reasons
from cancerdash.model.fitted import FittedModel
from cancerdash.model.predict import Prediction
from cancerdash.report.text.tables import Rows
from cancerdash.words import count

ASSOCIATION = "These are associations in the training data. They do not show causes, or what a treatment would change."


GRAD_CAM = "Grad-CAM: warm regions weighed most for the class called. It is coarse, and is no outline of a lesion."


def about_model(model: FittedModel) -> str:
    outcome = model.outcome
    metric = outcome.metrics[outcome.ranking_metric]
    rows = count(len(outcome.y), model.input.noun)
    return (
        f"{model.label}, trained on {rows} to predict {outcome.subject}. Held-out {metric.label} "
        f"{metric.show_score(model.scores[outcome.ranking_metric])}, where guessing gives 0.5."
    )


def of_100(share: float) -> str:
    """No model can rule an outcome in or out, so it is never 0 or 100."""
    return "fewer than 1" if share < 0.01 else "more than 99" if share > 0.99 else f"about {share * 100:.0f}"


def percent(share: float) -> str:
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"


def in_words(prediction: Prediction) -> str:
    batch, answer = prediction.batch, prediction.subject
    whom = batch.model.input.subjects
    share = of_100(batch.probability[prediction.row, answer])
    return f"Of 100 {whom} like this one, {share} {batch.model.estimand.befalls(answer)}."


def in_context(prediction: Prediction) -> str:
    """How common the answer is anyway, and whether the held-out results support calling it."""
    batch, answer = prediction.batch, prediction.subject
    trained = batch.model.estimand.shares[answer]
    context = f"In the training cohort it was {of_100(trained)} of 100."
    if batch.shares[answer] != trained:
        context += f" The answer is adjusted to your prevalence of {batch.shares[answer] * 100:g}%."
    if not batch.model.conformal_cutoffs.size:
        return context
    if prediction.uncertain:
        return (
            f"Uncertain: the held-out results do not support one class at {batch.confidence:.0%} confidence. {context}"
        )
    return f"{context} The held-out results support “{prediction.label}” at {batch.confidence:.0%} confidence."


def points(effect: float) -> str:
    return f"{effect * 100:+.{1 if abs(effect) >= 0.001 else 2}f}".replace("-", "−")


def reason_name(reason: Reason) -> str:
    return f"{reason.column} = {reason.value}" if reason.value else reason.column


def signed(score: Score, scale: float = 1, digits: int = 3) -> str:
    value, low, high = (
        f"{each * scale:+.{digits}f}".replace("-", "−") for each in (score.value, score.low, score.high)
    )
    return "–" if "nan" in value else f"{value} ({low} to {high})"


def by_answer(prediction: Prediction) -> Rows:
    """Every class's probability or, for an event, its chance by each year."""
    years = {name: each for name, each in prediction.batch.details.items() if name.startswith("by_year_")}
    if years:
        return [
            {"By year": name.split("_")[-1], "Chance": percent(each[prediction.row])} for name, each in years.items()
        ]
    shares = zip(prediction.probabilities.items(), prediction.batch.model.estimand.shares, strict=True)
    ranked = sorted(shares, key=lambda each: -each[0][1])
    return [{"Class": label, "Probability": percent(p), "In training": percent(share)} for (label, p), share in ranked]


def about_reasons(reasons: Reasons) -> str:
    spread_thin = reasons.each[0].column == ALL_OTHERS and abs(reasons.each[0].effect) > 10 * abs(
        reasons.each[1].effect
    )
    thin = " The model spreads its weight over many columns, so none counts for much alone." * spread_thin
    return (
        f"SHAP values. Typical patients of the training cohort get {percent(reasons.base)} for “{reasons.label}”, "
        f"and each value moves that up or down.{thin} {ASSOCIATION}"
    )


def picture(prediction: Prediction) -> str:
    """The image as the model got it, under its Grad-CAM where there is one, as an address that holds it.

    A row of a table has none.
    """
    from cancerdash.report.charts.images import inline, overlay, png

    image, heat = prediction.image, prediction.heat
    if image is None:
        return ""
    return inline(png(image) if heat is None else overlay(image, heat))
