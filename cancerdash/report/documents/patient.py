"""One patient's prediction as a page to print."""

from cancerdash.model.predict import Prediction
from cancerdash.report.charts.images import explained_picture
from cancerdash.report.documents.rendering import render
from cancerdash.report.text import answer

ON_ONE_PAGE = {"reasons": 8, "values": 36, "answers": 10}


def patient_page(prediction: Prediction) -> str:
    leading = prediction.reasons.leading(ON_ONE_PAGE["reasons"]) if prediction.reasons else []
    return render(
        "patient.html",
        answer=answer,
        prediction=prediction,
        model=prediction.batch.model,
        answers=[] if prediction.refused else answer.by_answer(prediction)[: ON_ONE_PAGE["answers"]],
        reasons=leading,
        largest=max((abs(reason.effect) for reason in leading), default=0) or 1,
        values=prediction.leading_values(ON_ONE_PAGE["values"]),
        picture="" if prediction.image is None else explained_picture(prediction),
    )
