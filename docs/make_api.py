"""Write `api.md` from the docstrings of the public names: python -m docs.make_api"""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cancerdash

PAGE = Path(__file__).with_name("api.md")
INTRODUCTION = """# API reference

Every name here is imported from `cancerdash`. [Command line and Python](commands.md#python) has an example.
This page is made from the docstrings by `python -m docs.make_api`.
"""
# What users call on each class. The rest is the engine's.
MEMBERS = {
    "Cohort": ("describe", "column"),
    "Recipe": ("changed",),
    "Study": ("best", "ranked", "design", "baseline", "once_each", "chosen", "effects", "describe"),
    "Model": ("of", "predict"),
    "Predictions": ("to_frame", "describe"),
    "Prediction": ("reasons",),
    "ExternalValidation": ("scores", "calibration", "subgroups", "describe"),
}


def call(name: str, thing: Any) -> str:
    if not (inspect.isfunction(thing) or inspect.ismethod(thing)):
        return name
    parameters = [each for each in inspect.signature(thing).parameters.values() if each.name != "self"]
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    return f"{name}{bare}"


def markdown(docstring: str) -> str:
    """A section such as `Args:` becomes a list under a bold word."""
    text = re.sub(r"\n {8}", " ", docstring)
    text = re.sub(r"(?m)^    ([\w, ]+): ", r"- `\1`: ", text)
    text = re.sub(r"(?m)^(\w+):\n", r"**\1**\n\n", text).replace("**Args**", "**Parameters**")
    return re.sub(r"(?m)^    ", "", text)


def sections() -> Iterator[str]:
    yield INTRODUCTION
    for name in cancerdash.__all__:
        thing = getattr(cancerdash, name)
        signature = f"`{call(name, thing)}`\n\n" if inspect.isfunction(thing) else ""
        yield f"## {name}\n\n{signature}{markdown(inspect.getdoc(thing) or '')}\n"
        for member in MEMBERS.get(name, ()):
            own = getattr(thing, member)
            yield f"### `{call(f'{name}.{member}', own)}`\n\n{markdown(inspect.getdoc(own) or '')}\n"


if __name__ == "__main__":
    PAGE.write_text("\n".join(sections()), "utf-8")
