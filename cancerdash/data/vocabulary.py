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
    r"survival|surv|surviv(ed?|or)|follow ?up|(?<!5 )fu|os|efs|i?dfs|rfs|pfs|dss|css|d?mfs|dfi|pfi|vital|death|dead|"
    r"died|deceased|alive|mortality|recur\w*|relaps\w*|progress(ion|ed)|cens|cens(or|rec|dead)\w*|cnsr"
)

# Each pattern is searched for in a `plain` name. The outcome's are in order of confidence.
OUTCOME = (
    _whole("class|classes|classification|labels?|class label|target|outcome|y|diagnosis|diagnose|diagnostico"),
    _whole(
        "malignant|malignancy|cancer|metastasis|recurrence|recurred|relapse|biopsy|disease|response|responder|subtype|"
        "phenotype|tissue|condition|result|status|event|case|(tumou?r|cancer|sample|tissue) type|disease (state|status)"
    ),
    _word("class|label|target|outcome|diagnosis|malignant|cancer|recurrence|relapse"),
    _word("group|type"),
)
EARLIER = re.compile(
    r"\b(prior|previous|prev|past|family|history|hx|father|mother|risk|score|since(?! (last )?(follow|surgery)))\b|"
    r"\bage\b(?! (at|of) (death|last|exit|event|recur|relaps|progress|censor|follow))"
)
PATIENT = _whole(
    rf"(bcr |unique )?({_PERSON})( ?({_NUMBER}))?|(study|record) ?id|pid(num)?|mrn|usubjid|subjid|"
    r"(medical record|nhs) n\w+|(case )?submitter id"
)
PERSON = re.compile(r"^(?!record|study|case)" + PATIENT.pattern)  # a record's or a case's number may be the row's own
CONTACT = _word(r"ssn|zip|postcode|(tele)?phone|mobile|fax")
IDENTIFIER = re.compile(
    rf"\b(id|identifier|uid|uuid|accession|barcode)\b|{CONTACT.pattern}|"
    rf"^((sample|specimen|record|row|serial|seq|line|lab)( ?({_NUMBER}))*|{_NUMBER}|"
    r"rownames|index|idx|obs|unnamed \d+)$"
)
FILE = _whole(r"((file|image|scan) ?)?path|file( ?name)?|folder")
PERSONAL = _word("name|surname|e ?mail|address|comments?|notes?|remarks?|title")
BIRTH = re.compile(r"birth|\b(dob|b ?date|born)\b")
SITE = _word("site|cent(er|re)|hospital|clinic|inst|institution|registry|cohort|country|region|doctor|surgeon")
BATCH = re.compile(
    r"\b(batch\w*|plate|run|lane|flow ?cell|chip|slide|scanner|platform|lab|cent(er|re)|hospital|"
    r"institution|inst|cohort|tss)\b|"
    r"^((study|source|tissue source|collection|recruiting) )?site( id| code| name)?$|^file$"
)
# An id if it has many values, and else a count, an answer, a stage (pT) or a kind of donor.
COUNTER = _whole("no|nr|num|number|code|key|case|line|lab|index|idx|obs|pt|pat|donor")
CODED = re.compile(r"histolog|morpholog|topograph|mutation|\b(icd\w*|mut|variant|type|subtype|drug|diagnosis)\b")
BASELINE = re.compile(r"\b(sex|gender|male|female|race|ethnicity|stage|grade|smok\w*|treat\w*|trt|rx|arm)\b")
GENE = _whole(
    r"(gene|probe|probeset|hugo|ensembl|entrez|transcript|feature)s?( (ids?|names?|symbols?|gene|set))*|"
    r"symbol|id ref|geneid"
)
MEASURED = _word("age|years?|weight|height|size|count|score|dose")  # whole numbers, however evenly they are spread
AFTERWARDS = re.compile(
    rf"\b({_ENDPOINT})\b|\b(last (contact|seen|visit|date)|(year|date) (of )?last$|"
    r"time to|(disease|event) free|(after|post) diagnosis|exit)\b|"
    r"^tte$"
)
TIME = re.compile(
    r"time\b|\b(months?|mos?|mm|days?|weeks?|years|yrs|yy|duration|wait|follow ?up|fu|tte|surv|survival)\b|"
    r"^(time|days)|^(t|os|efs|dfs|rfs|pfs|dss|lenfol)$"
)
BARE_TIME = _whole(
    r"((s|f|fu|obs|event|failure|observation|study) ?)?time( (in )?(d|m|y|days|weeks|months|years|yrs))?|"
    r"times|days|weeks?|months|years|duration|t|tte|lenfol"
)
EVENT = re.compile(rf"\b({_ENDPOINT}|event)\b|^((patient |final )?status|fu?stat|outcome|delta|fail(ed|ure)?|d|e)$")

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
