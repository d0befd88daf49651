"""Run benchmarks, and write their sections of docs/measurements.md: python -m benchmarks DATA_FOLDER [NAME…]

With no name it runs them all, which takes about an hour. `--peers` is a folder that holds any of the environments
`orange`, `mealpy`, `sksurv` and `r`. A peer that is not there is left out.
"""

import re
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs/measurements.md"
PEERS = {
    "tables": {"orange": "orange/bin/python"},
    "methods": {"mealpy": "mealpy/bin/python", "rscript": "r/bin/Rscript", "glmnet": "r/bin/Rscript"},
    "recurrence": {"peer": "sksurv/bin/python"},
}
# The page names each benchmark, with its arguments, in a comment. What it prints goes between that and the next one.
SECTION = re.compile(r"(?s)(?P<opening><!-- (?P<name>\w+)(?P<arguments>[^>]*) -->\n).*?(?P<closing><!-- end -->)")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--peers", type=Path, default=Path("peers"))
    options = parser.parse_args()
    for section in SECTION.finditer(PAGE.read_text("utf-8")):
        if options.names and section["name"] not in options.names:
            continue
        words = [options.data if word == "DATA" else word for word in section["arguments"].split()]
        peers = {option: options.peers / program for option, program in PEERS.get(section["name"], {}).items()}
        words += [f"--{option}={path}" for option, path in peers.items() if path.exists()]
        command = [sys.executable, "-m", f"benchmarks.{section['name']}", *words]
        print(printed := subprocess.check_output(command, encoding="utf-8"), flush=True)
        written = f"{section['opening']}\n{printed.strip()}\n\n{section['closing']}"
        PAGE.write_text(PAGE.read_text("utf-8").replace(section[0], written), "utf-8")


if __name__ == "__main__":
    main()
