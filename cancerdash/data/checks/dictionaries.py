"""The standard columns of public sources that are recorded after diagnosis, though their names do not all say so.

Each is a pattern for the start of a name in plain words. Survival times and vital status are known by their own words.
"""

import re

RECORDED_AFTERWARDS = {
    # The Biospecimen Core Resource's follow-up forms, as TCGA, the Genomic Data Commons and cBioPortal name them.
    "TCGA": (
        "(days to )?new (tumor|neoplasm) event",
        "new neoplasm",
        "(person neoplasm (cancer )?|tumor |last known disease )status",
        "treatment (outcome|best response)",
        "primary therapy outcome",
        "measure of response",
        "disease response",
        "(days to )?additional (radiation|pharmaceutical|surgery|treatment completion)",
        "days (to )?last",
        "last (alive|known)",
        "days to (patient progression|tumor progression|form completion)",
        "(day|month|year) of form completion",
        "platinum status",
        "psa most recent",
        "days to psa",
    ),
    "cBioPortal": (
        "disease status",
        "best (overall )?response",
        "durable clinical benefit",
        "int (contact|dod)",
        "year contact",
    ),
    # A later tumour changes the count and the sequence of a patient's tumours, and only survivors can have one.
    "SEER": (
        "cod( to site| rec|$)",
        "codpub",
        "stat rec",
        "srv time",
        "(vsrtsadx|odthclass)",
        "total number of (in situ|benign)",
        "(malig|benbord)count",
        "(sequence number|seq num)$",
    ),
}
_PATTERN = re.compile("|".join(pattern for patterns in RECORDED_AFTERWARDS.values() for pattern in patterns))


def recorded_afterwards(words: str) -> bool:
    return bool(_PATTERN.match(words))
