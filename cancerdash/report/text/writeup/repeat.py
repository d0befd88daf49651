"""The command and the Python that repeat a study, with every option that was given or inferred."""

import shlex
from typing import Any

from cancerdash.data.cohort import Cohort
from cancerdash.data.roles import flags
from cancerdash.methods.catalogue import NOUNS
from cancerdash.study.analyses.permutation import PermutationTest
from cancerdash.study.recipe import field_of
from cancerdash.study.study import Study


def python(study: Study, test: PermutationTest | None = None) -> str:
    files, options = _reading(study.cohort)
    reading = "".join(f"    {file!r},\n" for file in files) + _arguments(options)
    recipe = _arguments(study.recipe.model_dump(exclude_none=True))
    tested = f"print(cancerdash.permutation_test(study, {len(test.shuffled)}).p_value)\n" if test else ""
    return (
        f"import cancerdash\n\ncohort = cancerdash.read(\n{reading})\nrecipe = cancerdash.Recipe(\n{recipe})\n"
        f"study = cancerdash.run(cohort, recipe)\nprint(study.summary.overall)\n{tested}"
    )


def command(study: Study, test: PermutationTest | None = None) -> str:
    """For a POSIX shell. Values follow an equals sign, so that one which starts with a hyphen stays a value."""
    files, options = _reading(study.cohort)
    recipe = study.recipe.model_dump(exclude_none=True)
    steps: dict[str, Any] = {kind: recipe.pop(field_of(kind)) or "none" for kind in NOUNS}
    options |= {**steps, **recipe, "permutations": len(test.shuffled) if test else None}
    paths = (f"./{file}" if file.startswith("-") else file for file in files)
    return shlex.join(["cancerdash", "train", *paths, *flags(options)])


def _reading(cohort: Cohort) -> tuple[tuple[str, ...], dict[str, Any]]:
    options = cohort.roles.model_dump(exclude_defaults=True) | cohort.layout.model_dump(exclude_defaults=True)
    return cohort.files or (cohort.name,), options


def _arguments(options: dict[str, Any]) -> str:
    return "".join(f"    {name}={value!r},\n" for name, value in options.items())
