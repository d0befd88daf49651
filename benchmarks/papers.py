"""How long `cancerdash reproduce` takes, and the tables of `docs/papers.md`.

python -m benchmarks.papers DATA_FOLDER [--claims] [--only PAPER…]
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

from cancerdash.metrics.classification import METRICS
from cancerdash.papers.paper import papers
from cancerdash.papers.result import Reproduction

GAP = 0.03  # a measured figure further than this from the reported one is set in bold


def timed(name: str, data: Path) -> tuple[Reproduction, float, float]:
    """A new process's result, with its wall-clock and CPU seconds. The command keeps nothing between runs."""
    command = [sys.executable, "-m", "cancerdash", "reproduce", name, "--data", str(data), "--json"]
    started, before = time.perf_counter(), os.times()
    printed = subprocess.run(command, check=True, capture_output=True).stdout
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Reproduction.model_validate_json(printed), time.perf_counter() - started, cpu


def claims_table(result: Reproduction) -> str:
    lines = ["| Claim | Reported | As published | Leak-free |", "|---|---|---|---|"]
    for claim in result.claims:
        group, name = claim.name.removesuffix(" · Accuracy").split(" · ", 1)
        if (heading := f"| *{group} ({claim.source})* | | | |") not in lines:
            lines.append(heading)
        metric = METRICS[claim.metric]
        cells = [name, metric.show(claim.reported)]
        for score in (claim.as_published, claim.leak_free):
            bold = "**" * (abs(score.value - claim.reported) > GAP)
            cells.append(f"{bold}{metric.show(score.value)}{bold} ({metric.show_interval(score)})")
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--claims", action="store_true", help="print each paper's table of claims too")
    parser.add_argument("--only", nargs="+", choices=papers(), default=list(papers()))
    args = parser.parse_args()
    results = []
    print("| Paper | Seconds | CPU seconds | Reported | As published | Leak-free |\n|---|---|---|---|---|---|")
    for name in args.only:
        result, seconds, cpu = timed(name, args.data)
        claim = result.claims[0]
        figures = f"{claim.reported:.1%} | {claim.as_published.value:.1%} | {claim.leak_free.value:.1%}"
        print(f"| `{name}` | {seconds:.0f} | {cpu:.0f} | {figures} |", flush=True)
        results.append(result)
    for result in results if args.claims else ():
        print(f"\n{result.paper}\n\n{claims_table(result)}")


if __name__ == "__main__":
    main()
