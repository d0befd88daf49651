"""One patient's prediction as a page to print."""

from cancerdash.model.explain import shown
from cancerdash.model.predict import Prediction
from cancerdash.report.charts.images import explained_picture
from cancerdash.report.documents.rendering import render
from cancerdash.report.text import answer

ON_ONE_PAGE = {"reasons": 8, "values": 36, "answers": 10}


def patient_page(prediction: Prediction) -> str:
    batch, model = prediction.batch, prediction.batch.model
    row, values, picture = batch.rows.values[prediction.row], {}, ""
    if model.takes_images:
        picture = explained_picture(prediction)
    else:
        columns = sorted(model.explainer.columns[: ON_ONE_PAGE["values"]])
        values = {model.needs.names[column]: shown(model.needs, column, row[column]) for column in columns}
    leading = prediction.reasons.leading(ON_ONE_PAGE["reasons"]) if prediction.reasons else []
    return render(
        "patient.html",
        answer=answer,
        prediction=prediction,
        model=model,
        answers=[] if prediction.refused else answer.by_answer(prediction)[: ON_ONE_PAGE["answers"]],
        reasons=leading,
        largest=max((abs(reason.effect) for reason in leading), default=0) or 1,
        values=values,
        picture=picture,
    )
