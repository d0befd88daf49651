"""What the names of columns and classes usually mean."""

import re
from collections.abc import Sequence
from unicodedata import normalize

MISSING = frozenset(
    {
        *("?", "??", ".", "..", "...", "--", "---", "'--", "\\n", "na", "n/a", "n.a.", "n.a", "n.d.", "nan", "<na>"),
        *(
            "null",
            "missing",
            "unknown",
            "unk",
            "no data",
            "discrepancy",
            "inf",
            "+inf",
            "-inf",
            "infinity",
            "-infinity",
        ),
        *("not available", "not applicable", "not reported", "not evaluated", "not done", "not recorded"),
        *("#n/a", "#na", "#nv", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?"),
    }
)
# These mean "missing" among numbers, but may be a category of their own among words.
MISSING_AMONG_NUMBERS = frozenset({"-", "–", "—", "none", "nil", "nd", "x", "*"})
IMAGE_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".dcm", ".dicom", ".ima"),
    *(".heic", ".avif", ".nii", ".svs"),  # so that they are listed as skipped, and not passed over in silence
)


def is_missing(word: str) -> bool:
    return word.casefold().strip("[]()") in MISSING


def plain(name: str) -> str:
    """A name as lower-case words with single spaces: `PatientID` and `patient_id` both give `patient id`."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", normalize("NFKC", name)))).casefold()


def _whole(choices: str) -> re.Pattern[str]:
    return re.compile(rf"^({choices})$")


def _word(choices: str) -> re.Pattern[str]:
    return re.compile(rf"\b({choices})\b")


_PERSON = "patient|pat|pt|subject|subj|participant|individual|person|donor|case|paciente|patienten"
_NUMBER = "id|no|nr|num|number|code|key|name|identifier|barcode|#"
_ENDPOINT = (
    r"survival|surv|follow ?up|(?<!5 )fu|os|dfs|rfs|pfs|dss|dmfs|dfi|pfi|vital|death|dead|died|deceased|alive|"
    r"mortality|recur\w*|relaps\w*|progress(ion|ed)|cens|censrec|censor\w*"
)

# Each pattern is searched for in a `plain` name. The outcome's are in order of confidence.
OUTCOME = (
    _whole("class|classes|classification|labels?|class label|target|outcome|y|diagnosis|diagnose|diagnostico"),
    _whole(
        "malignant|malignancy|cancer|metastasis|recurrence|recurred|relapse|biopsy|disease|response|responder|subtype|"
        "phenotype|tissue|condition|result|status|event|(tumou?r|cancer|sample|tissue) type|disease (state|status)"
    ),
    _word("class|label|target|outcome|diagnosis|malignant|cancer|recurrence|relapse|group|type"),
)
EARLIER = _word("prior|previous|prev|past|family|history|hx|since|father|mother|age|risk|score")
PATIENT = _whole(
    rf"(bcr |unique )?({_PERSON})( ?({_NUMBER}))?|(study|record) ?id|pid|mrn|usubjid|subjid|(medical record|nhs) n\w+"
)
IDENTIFIER = re.compile(
    rf"\b(id|identifier|uid|uuid|accession|barcode|ssn|zip|postcode|(tele)?phone|mobile|fax)\b|"
    rf"^((sample|specimen|record|row|serial|line|lab)( ?({_NUMBER}))*|{_NUMBER}|index|idx|obs|unnamed \d+)$"
)
FILE = _whole(r"((file|image|scan) ?)?path|file( ?name)?|folder")
PERSONAL = _word("name|surname|e ?mail|address|comments?|notes?|remarks?|title")
GENE = _whole(
    r"(gene|probe|probeset|hugo|ensembl|entrez|transcript|feature)s?( (ids?|names?|symbols?|gene|set))*|"
    r"symbol|id ref|geneid"
)
MEASURED = _word("age|years?|weight|height|size|count|score|dose")  # whole numbers, however evenly they are spread
AFTERWARDS = re.compile(
    rf"\b({_ENDPOINT})\b|\b(last (contact|seen|visit)|time to|disease free|(after|post) diagnosis)\b|^(d|t|st|t0|tte)$"
)
TIME = re.compile(r"\b([a-z]{0,4}time|months?|days?|years|yrs|duration|follow ?up|tte|survival)\b|^(t|os|dfs|rfs|pfs)$")
BARE_TIME = _whole(r"[a-z]{0,4}time( \w+)?|(time in )?(months|days|years)|duration|t")
EVENT = re.compile(rf"\b({_ENDPOINT}|event)\b|^(status|fustat|outcome|d)$")

_NEGATIVE = _word(
    "no|non|not|never|without|free|diseasefree|benign|normal|healthy|control|negative|neg|alive|living|censored|"
    "absent|false|good|low|adjacent|nein|b|n"
)
_POSITIVE = _word(
    r"yes|malignant|malign\w*|tumou?r|cancer\w*|\w*carcinoma|case|patient|disease|positive|pos|dead|died|death|"
    r"deceased|recur\w*|relaps\w*|metasta\w*|progress\w*|event|present|true|poor|high|ja|m|r|y"
)


def names_an_id(words: str) -> bool:
    return bool(IDENTIFIER.search(words) or PATIENT.search(words))


def names_a_file(text: str) -> bool:
    return text.lower().endswith((*IMAGE_SUFFIXES, ".zip", ".gz"))


def gravity(label: str) -> int:
    """1 for a class that names a disease or an event, -1 for one that denies it, and 0 where it does not say."""
    words = plain(label)
    if label == "-" or _NEGATIVE.search(words) or re.match("no[nt]?(tumou?r|cancer|recur|malig|relaps)", words):
        return -1
    return 1 if label == "+" or _POSITIVE.search(words) else 0


def positive_of(labels: Sequence[str], sizes: Sequence[int]) -> str:
    """The class that is the disease or event: by its name, else the higher number, else the rarer."""

    def evidence(position: int) -> tuple[int, float, int]:
        number = re.match(r"-?\d+(\.\d+)?(?=$|:)", labels[position])
        return gravity(labels[position]), float(number[0]) if number else 0, -sizes[position]

    return labels[max(range(len(labels)), key=evidence)]
