"""Validate models on data, and store the study with its best model."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from cancerdash.cli import options, output
from cancerdash.errors import InputError
from cancerdash.methods.catalogue import NOUNS, methods_of
from cancerdash.progress import listening

if TYPE_CHECKING:
    from cancerdash.study.recipe import Recipe


def arguments(parser: ArgumentParser) -> None:
    options.add_data(parser)
    options.add_roles(parser)
    recipe = parser.add_argument_group("recipe (what is left out is chosen to suit the data)")
    recipe.add_argument("--recipe", type=Path, metavar="FILE", help="a recipe.toml; other options override it")
    for kind, noun in NOUNS.items():
        field = "models" if kind == "model" else kind
        recipe.add_argument(f"--{kind}", dest=field, action="append", metavar="M", help=f"a {noun}; may be repeated")
    recipe.add_argument(
        "--encoding", choices=["indicators", "target"], help="of very many categories (default: target)"
    )
    recipe.add_argument("--folds", type=int, metavar="N", help="default: 10, or fewer for a small class or large data")
    recipe.add_argument("--holdout", type=float, metavar="SHARE", help="hold out this share, in place of folds")
    recipe.add_argument("--validate-by", metavar="COL", help="leave out each site in turn, in place of folds")
    recipe.add_argument("--validate-from", metavar="COL=VALUE", help="train on rows before that date, test on the rest")
    recipe.add_argument("--repeats", type=int, metavar="N", help="default: 1")
    recipe.add_argument("--seed", type=int, metavar="N", help="default: 0")
    recipe.add_argument("--force", action="extend", nargs="+", metavar="COL", help="in every model, and never shrunk")
    recipe.add_argument(
        "--reference", action="append", metavar="COL=LEVEL", help="the category that ratios compare with"
    )
    recipe.add_argument("--subgroup", metavar="COL", help="also score each value, or each third, of this column")
    recipe.add_argument("--vary", metavar="STEP:KEY=A,B", help="a sweep, as in anova:k=5,20,80 or select=anova,fisher")
    parser.add_argument("--permutations", type=int, metavar="N", help="rerun on N shuffled outcomes, for a p-value")
    parser.add_argument("--workers", type=int, metavar="N", help="processes to use (default: one a core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run the folds on this Dask cluster")
    parser.add_argument("--out", type=Path, metavar="DIR", help="store the study here, not in the workspace")
    options.add_workspace(parser)
    options.add_json(parser)
    parser.epilog = _methods()


def run(args: Namespace) -> None:
    from cancerdash.cli.study import print_study
    from cancerdash.report.text import sentences
    from cancerdash.report.text.explore import about_tries
    from cancerdash.study.analyses.permutation import check_count, permutation_test
    from cancerdash.study.executors.dask_cluster import executor_for
    from cancerdash.study.folds import search_time
    from cancerdash.workspace import analyses
    from cancerdash.workspace.folder import StudyFolder
    from cancerdash.workspace.studies import Workspace, train
    from cancerdash.workspace.tries import studies_of, tries_of

    recipe, executor = _recipe(args), executor_for(args.workers, args.scheduler)
    if args.permutations:
        check_count(args.permutations)
    if args.features:  # a forced column is meant as a feature
        args.features = list(dict.fromkeys([*args.features, *(recipe.force or ())]))
    cohort = options.answered_cohort_from(args)
    if slow := search_time.warning(cohort, recipe):
        print(slow, search_time.remedy(cohort, recipe), file=sys.stderr)
    with listening(output.show_progress):
        if args.out:
            folder = StudyFolder(args.out)
            study = folder.train(cohort, recipe, executor)
        else:
            folder = Workspace.at(args.workspace).begin(cohort, recipe)
            study = train(folder.path, cohort, executor)
        test = permutation_test(study, args.permutations, executor) if args.permutations else None
    if test:
        analyses.save(folder, test, permutation_test)
    siblings = [] if args.out else studies_of(Workspace.at(args.workspace), cohort)
    tries = tries_of(siblings, cohort) if len(siblings) > 1 else None
    if args.json:
        tested = {"permutations": test.describe()} if test else {}
        tested |= {"tries": tries.describe()} if tries else {}
        output.print_json(study.describe() | tested | {"headline": sentences.answer(study), "study": str(folder.path)})
    else:
        print_study(study, test)
        if tries:
            print()
            output.print_paragraph(about_tries(tries, cohort.outcome))
        output.print_line(f"\nStored in {folder.path}")


def _recipe(args: Namespace) -> "Recipe":
    from cancerdash.study.recipe import Recipe

    try:
        recipe = Recipe.from_toml(args.recipe.read_text("utf-8-sig")) if args.recipe else Recipe()
    except (OSError, UnicodeError):
        raise InputError(f"Cannot read the recipe “{args.recipe}”. Give the path of a TOML file in UTF-8.") from None
    given = {name: value for name in Recipe.model_fields if (value := getattr(args, name, None)) is not None}
    return recipe.changed(**given)


def _methods() -> str:
    lines = ["M is `name` or `name:key=value,key=value`, and `none` for no step. Steps run in the order given."]
    for kind in NOUNS:
        lines.append(f"\n--{kind}")
        for method in methods_of(kind).values():
            lines.append(f"  {method.name:<18}{method.help}")
            for setting in method.settings:
                default = "" if setting.default is None else f" Default: {str(setting.default).lower()}."
                choices = f" One of {', '.join(setting.choices)}." if setting.choices else ""
                lines.append(f"    {setting.name + '=':<16}{setting.help}{choices}{default}")
    return "\n".join(lines)
