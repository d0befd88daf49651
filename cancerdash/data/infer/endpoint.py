"""What the names and values of an event say that it is."""

import re
from collections.abc import Sequence

from cancerdash.data import vocabulary

DEATH, DEATH_FROM_DISEASE = "death", "death from the disease"
_DIED = r"\b(death|dead|died|deceased)\b"
_OTHER_CAUSE = r"\b(others?|unrelated|non ?cancer|not cancer|without|no evidence)\b"
# The first that matches is taken.
ENDPOINTS = {
    "recurrence or progression": r"recur\w* progress",
    "recurrence or death": r"\b(i?dfs|rfs)|\b(disease|recurrence|relapse) free|^censrec$",
    "progression or death": r"\bpfs|progression free",
    "metastasis or death": r"\bd?mfs|metastasis free",
    "death from other causes": rf"^(?=.*{_DIED})(?=.*{_OTHER_CAUSE})|^doc$",
    DEATH_FROM_DISEASE: rf"\b(dss|css|dod)\b|(disease|cancer|cause) specific|"
    rf"^(?=.*{_DIED})(?=.*\b(disease|cancer|tumou?r|\w+oma|leuka?emia)\b)",
    "recurrence": r"recur|relaps|\bdfi\b|^r$",
    "progression": r"progress|\bpfi\b",
    "metastasis": r"metasta",
    DEATH: rf"{_DIED}|\b(os|overall survival|vital|mortality|alive|living|survived?|censdead)\b|"
    r"^surv(ival)?( status)?$",
}
_CENSORED = re.compile(r"\b(alive|living|censor\w*|lost|ltfu?|withdr\w*|ongoing|none|ned|awd)\b")


def endpoint_in(text: str) -> str | None:
    words = vocabulary.plain(text)
    return next((endpoint for endpoint, pattern in ENDPOINTS.items() if re.search(pattern, words)), None)


def is_censoring(label: str) -> bool:
    """Whether a value says that the patient had no event of any kind when last seen."""
    words = vocabulary.plain(label)
    return bool(_CENSORED.search(words)) or (vocabulary.gravity(label) < 0 and not re.search(_DIED, words))


def is_death(label: str) -> bool:
    return not is_censoring(label) and (endpoint_in(label) or "").startswith(DEATH)


def in_words(column: str, chosen: Sequence[str], others: Sequence[str], names: Sequence[str]) -> str:
    """What it is for `column` to have one of the `chosen` values and none of the `others`.

    The values' own words come first. Where there are just two values, the words in `names` come next.
    """
    quoted = f"“{column}” = {' or '.join(chosen)}"
    if len(chosen) > 1 and all(map(is_death, chosen)) and not any(map(is_death, others)):
        return DEATH
    if any(is_censoring(label) and len(label) > 3 for label in chosen):
        return quoted
    said = [endpoint_in(label) for label in chosen]
    if all(said):
        return (
            quoted if set(said) & set(map(endpoint_in, _events(others))) else " or ".join(dict.fromkeys(map(str, said)))
        )
    if len(chosen) == 1 and len(others) <= 1:
        return next(filter(None, map(endpoint_in, names)), quoted)
    return quoted


def _events(labels: Sequence[str]) -> list[str]:
    return [label for label in labels if not is_censoring(label)]
