"""Fit the calibration, and print the model card's tables: python -m training.calibrate DATA_FOLDER OUT"""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from cancerdash.scan.networks.calibration import GRADES, Calibration

REFUSED_SHARE = 0.015  # of true nodules
GROUPS = 10
# On LIDC's scales. Texture: 1 ground glass, 5 solid. Spiculation: 1 none, 5 marked. Calcification: 3 solid, 6 none.
RATED_CUTS = {"texture": [2.33, 3.67], "spiculation": [2.5], "calcification": [4.5]}


def calibration_from(rows: pd.DataFrame) -> Calibration:
    fit = LogisticRegression().fit(rows[["suspicious"]], rows.label == "suspicious")
    # A network's ratings shrink to the mean, so each is cut where it gives a grade as often as radiologists do.
    cuts = {
        name: [float(rows[name].quantile((rows[f"{name}_rated"] < cut).mean())) for cut in theirs]
        for name, theirs in RATED_CUTS.items()
    }
    least_present = float(rows.present.quantile(REFUSED_SHARE))
    return Calibration(float(fit.intercept_[0]), float(fit.coef_[0, 0]), least_present, cuts)


def rated(rows: pd.DataFrame, name: str) -> pd.Series:
    return pd.Series(
        np.array(GRADES[name])[np.digitize(rows[f"{name}_rated"], RATED_CUTS[name])], rows.index, name=name
    )


def cross_fitted(rows: pd.DataFrame, hits: pd.DataFrame) -> pd.DataFrame:
    """Each group of patients in `rows`, scored by a calibration and a threshold from the other groups in `hits`."""
    parts = []
    for group, part in rows.groupby("group"):
        fitted = calibration_from(hits[hits.group != group])
        grades = {f"{name}_grade": fitted.grade(name, part) for name in GRADES}
        grades["type"] = fitted.type_by_density(part)
        refused = part.present < fitted.least_present
        parts.append(part.assign(suspicion=fitted.suspicion(part), refused=refused, **grades))
    return pd.concat(parts)


def auc(rows: pd.DataFrame, score: str = "suspicion") -> float:
    return roc_auc_score(rows.label == "suspicious", rows[score])


def figures(rows: pd.DataFrame) -> dict[str, str]:
    """A refused nodule still counts in every figure."""
    sure, suspicious = rows[rows.label != "uncertain"], rows.label == "suspicious"
    if suspicious.sum() < 2:
        return {}
    slope = LogisticRegression(C=np.inf).fit(logit(rows[["suspicion"]]), suspicious).coef_[0, 0]
    return {
        "Nodules (suspicious)": f"{len(rows):,} ({suspicious.sum()})",
        "AUC without uncertain": f"{auc(sure):.3f}",
        "AUC with uncertain": f"{auc(rows):.3f}",
        "Calibration slope": f"{slope:.2f}",
        "Dice": f"{rows.dice.mean():.3f}",
        "Diameter error, mm": f"{(rows.mean_mm - rows.true_mm).abs().mean():.2f}",
        "Refused": f"{rows.refused.mean():.1%}",
    }


def groups(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    sizes = pd.cut(rows.diameter_mm, [0, 6, 10, 99], right=False, labels=["under 6 mm", "6 to 10 mm", "10 mm and over"])
    for by in (sizes, rated(rows, "texture"), rows.vendor.str.split().str[0].str.upper()):
        yield from rows.groupby(by)


def print_table(rows: dict[str, dict[str, str]]) -> None:
    columns = list(next(iter(rows.values())))
    lines = [
        ["", *columns],
        ["---"] * (len(columns) + 1),
        *([name, *row.values()] for name, row in rows.items() if row),
    ]
    print("\n".join(f"| {' | '.join(line)} |" for line in lines), end="\n\n")


def print_details(rows: pd.DataFrame) -> None:
    bands = rows.groupby(pd.cut(rows.suspicion, [0, 0.05, 0.2, 0.5, 0.8, 1]))
    print_table(
        {
            f"{band.left:.0%} to {band.right:.0%}": {
                "Nodules": f"{len(part):,}",
                "Mean suspicion": f"{part.suspicion.mean():.1%}",
                "Rated suspicious": f"{(part.label == 'suspicious').mean():.1%}",
            }
            for band, part in bands
        }
    )
    by_kind = [("All", rows), ("Suspicious", rows[rows.label == "suspicious"]), *groups(rows)]
    print_table({name: {"Marked by the finder": f"{part.marked.mean():.0%}"} for name, part in by_kind})
    sure = rows[rows.label != "uncertain"]
    patients, random = list(sure.groupby("patient").indices.values()), np.random.default_rng(0)
    draws = (
        np.concatenate([patients[at] for at in random.integers(len(patients), size=len(patients))]) for _ in range(500)
    )
    print("AUC, 95% interval:", np.quantile([auc(sure.iloc[draw]) for draw in draws], [0.025, 0.975]).round(3))
    print(f"AUC under one calibration for all: {auc(sure, 'suspicious'):.4f}; cross-fitted: {auc(sure):.4f}")
    print(f"AUC of the radiologist's diameter: {auc(sure, 'diameter_mm'):.3f}")
    print(f"Error against the diameter of equal area: {(rows.mean_mm - rows.diameter_mm).abs().mean():.2f} mm")
    for name in GRADES:
        print(pd.crosstab(rated(rows, name), rows[f"{name}_grade"]))
    print(pd.crosstab(rated(rows, "texture"), rows.type))


def main(folder: Path, out: Path) -> None:
    nodules = pd.read_csv(folder / "nodules/nodules.csv")
    nodules["group"] = pd.factorize(nodules.patient)[0] % GROUPS
    read = pd.concat(map(pd.read_csv, sorted(out.glob("held-out-*.csv"))), ignore_index=True)
    kinds = dict(list(read.merge(nodules, left_on="row", right_index=True, suffixes=("", "_rated")).groupby("kind")))
    fitted = {kind: asdict(calibration_from(kinds[kind])) for kind in ("scan", "picture")}
    (out / "calibration.json").write_text(json.dumps(fitted, indent=2) + "\n")
    scan, picture = (cross_fitted(kinds[kind], kinds[kind]) for kind in fitted)
    print_table({name: figures(rows) for name, rows in [("All", scan), ("All, as PNG", picture), *groups(scan)]})
    print_details(scan)
    print(f"Clicks on lung beside a nodule that are refused: {cross_fitted(kinds['beside'], scan).refused.mean():.1%}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
