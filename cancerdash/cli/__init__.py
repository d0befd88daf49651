"""The command line. Each module in `commands` is one command, with a docstring, `arguments(parser)` and `run(args)`."""

import argparse
import gc
import logging
import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from cancerdash import __version__
from cancerdash.cli import commands
from cancerdash.errors import OUT_OF_MEMORY, InputError


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def script() -> NoReturn:
    """`main` as a process. Sweeping the libraries for garbage, as they load and at exit, is a tenth of a run."""
    gc.set_threshold(200_000)
    # Folds and scans keep the cores busy themselves, and idle BLAS threads would spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status = main()
    gc.freeze()
    sys.exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words.insert(0, "serve")
    logging.basicConfig(format="%(levelname)s %(name)s: %(message)s")
    try:
        arguments = parser().parse_args(words)
        arguments.run(arguments)
        sys.stdout.flush()
    except InputError as error:
        flag = f" (--{error.option.replace('_', '-')})" if error.option else ""
        print(f"cancerdash: {error}{flag}", file=sys.stderr)
        return 2
    except MemoryError:
        print(f"cancerdash: {OUT_OF_MEMORY}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # its reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        print("cancerdash: Stopped.", file=sys.stderr)
        return 130
    return 0


def parser() -> Parser:
    top = Parser(prog="cancerdash", description="Cancer prediction that never flatters a model.")
    top.add_argument("--version", action="version", version=f"cancerdash {__version__}")
    subparsers = top.add_subparsers(metavar="COMMAND", required=True)
    for module in pkgutil.iter_modules(commands.__path__):
        command = import_module(f"{commands.__name__}.{module.name}")
        subparser = subparsers.add_parser(
            module.name,
            help=command.__doc__,
            description=command.__doc__,
            formatter_class=argparse.RawTextHelpFormatter,
        )
        command.arguments(subparser)
        subparser.set_defaults(run=command.run)
    return top
