"""The one exception that users see."""

import logging
import os
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from cancerdash.words import listing

DEBUG = "CANCERDASH_DEBUG"  # set it to log whole tracebacks
OUT_OF_MEMORY = "It ran out of memory. Use less data, select fewer features, or choose smaller settings."


class InputError(Exception):
    """Something the user can put right. The message says what is wrong, where, and what to do.

    `option` names the option that would mend it, as in Python (`target`, `genes_in`). The command adds its flag to the
    message, and the dashboard can point to its control, so the message itself names neither.
    """

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option


def logged(error: BaseException) -> str:
    """Log a bug, and return what to tell the user.

    An exception's message may quote a patient's values, so only its type and place are logged.
    """
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    places = (f"{Path(frame.filename).name}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__))
    log = logging.getLogger("cancerdash")
    log.error("%s at %s", type(error).__name__, " > ".join(places), exc_info=error if os.getenv(DEBUG) else None)
    return f"It stopped with an internal error ({type(error).__name__}). The log says where."


def unknown(what: str, name: str, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`, with the nearest of them."""
    options = list(choices)
    by_lower_case = {option.lower(): option for option in options}
    near = get_close_matches(name.lower(), by_lower_case, n=1)
    guess = f" Did you mean “{by_lower_case[near[0]]}”?" if near else ""
    remedy = f"Choose from {listing(options, most=15)}." if options else "There are none to choose from."
    return InputError(f"There is no {what} “{name}”.{guess} {remedy}")
