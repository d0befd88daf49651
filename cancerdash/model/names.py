"""Which column of a new file is which of a model's."""

from collections import defaultdict
from collections.abc import Sequence

from cancerdash.data import vocabulary
from cancerdash.data.genes.names import gene_key
from cancerdash.errors import InputError
from cancerdash.words import quoted


def matching(wanted: Sequence[str], given: Sequence[str]) -> dict[str, str]:
    """For each wanted name that has one, the given name that is the same but for case, spacing and punctuation.

    A gene also matches another version of its id.
    """
    exact = set(wanted) & set(given)
    found = {name: name for name in wanted if name in exact}
    for key in (
        gene_key,
        lambda name: "".join(name.casefold().split()),
        _letters,
    ):  # the stricter first: CD4+ is not CD4-
        taken = set(found.values())
        offered, asked = defaultdict(list), defaultdict(list)
        for name in wanted:
            if name not in found:
                asked[key(name)].append(name)
        for name in given if asked else ():
            if name not in taken:
                offered[key(name)].append(name)
        for alike, names in asked.items():
            if len(offered[alike]) > 1:
                raise InputError(f"The columns {quoted(offered[alike])} could each be “{names[0]}”. Rename one.")
            if alike and offered[alike] and len(names) == 1:
                found[names[0]] = offered[alike][0]
    return found


def _letters(name: str) -> str:
    """A name without its separators. A sign at its end is no separator."""
    return vocabulary.plain(name).replace(" ", "") + (name[-1] if name[-1:] in ("+", "-", "%") else "")
