"""Assess lung nodules in a chest CT, compare them with an earlier scan, and give a guideline's next step."""

import math
import sys
from argparse import ArgumentParser, Namespace
from functools import lru_cache
from pathlib import Path
from typing import Any

from cancerdash import progress
from cancerdash.cli import options, output
from cancerdash.errors import InputError

OUTPUTS = (".html", ".json", ".dcm")


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", nargs="*", metavar="PATH", help="DICOM (files, a folder, a zip), NIfTI, MetaImage, NRRD or a picture")
    add("--at", action="append", default=[], metavar="COL,ROW[,Z_MM]", help="a spot, counted from 0 as stored")
    add("--spots", type=Path, metavar="FILE.csv", help="spots in many scans: path,col,row,z_mm")
    add("--series", type=int, metavar="N", help="the Nth best series for lung (default: the best)")
    add("--prior", action="append", metavar="PATH", help="an earlier scan of the same patient")
    add("--days", type=int, metavar="N", help="the days between the scans, where their files have no dates")
    add("--same-patient", action="store_true", help="compare the scans although their patient identifiers differ")
    add("--guideline", type=str.lower, metavar="NAME", help="fleischner, lung-rads or bts")
    add("--patient", nargs="+", action="extend", default=[], metavar="KEY=VALUE", help="such as age=67 risk=high")
    add("--out", type=Path, action="append", default=[], metavar="FILE", help=".html (page), .json (case), .dcm (SEG)")
    add("--pixel-mm", type=float, metavar="MM", help="the size of a pixel, if the file does not give it")
    add("--slice-mm", type=float, metavar="MM", help="the step between slices, likewise")
    add("--axes", metavar="LPS", help="where the stored columns, rows and slices run to, likewise")
    options.add_json(parser)


def run(args: Namespace) -> None:
    if bool(args.path) == bool(args.spots) or (args.spots and args.at):
        raise InputError("Name a scan, with --at for each spot if you wish, or else a file of spots with --spots.")
    if args.spots and (args.prior or args.days or args.guideline or args.patient or args.out):
        raise InputError("A file of spots may be of many patients, so it takes no earlier scan, guideline or --out.")
    result = _listed(args) if args.spots else _one_scan(args)
    for question in result.get("questions", []):
        question["option"] = "--" + question["option"].replace("_", "-")
    if args.json:
        output.print_json(result)
    else:
        _print(result)


def _reading(args: Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ("series", "pixel_mm", "slice_mm", "axes")}


def _one_scan(args: Namespace) -> dict[str, Any]:
    scans = [*args.path, *(args.prior or [])]
    for path in args.out:
        if path.suffix.lower() not in OUTPUTS:
            raise InputError(f"“{path.name}” must end in .html, .json or .dcm.", option="out")
        if path.suffix.lower() == ".dcm" and any(path.resolve() == Path(scan).resolve() for scan in scans):
            raise InputError(f"“{path.name}” is the scan itself. Choose another name.", option="out")
    at, patient = [_numbers(text) for text in args.at], dict(map(_answer, args.patient))
    from cancerdash.report.documents.scan import exported
    from cancerdash.scan.case.opening import assess_scan
    from cancerdash.scan.case.summary import describe
    from cancerdash.workspace.files import write

    comparing = {"prior": args.prior, "days": args.days, "same_patient": args.same_patient}
    with progress.listening(output.show_progress if sys.stderr.isatty() else None):
        case = assess_scan(args.path, at=at, guideline=args.guideline, patient=patient, **comparing, **_reading(args))
    for path, content in [(path, exported(case, path.suffix.lower())) for path in args.out]:
        write(path, content)
    return describe(case)


def _numbers(text: str) -> list[float]:
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        numbers = []
    if len(numbers) not in (2, 3) or not all(map(math.isfinite, numbers)):
        raise InputError(f"Write --at as COL,ROW or COL,ROW,Z_MM, such as 364,354,-186.5, not “{text}”.")
    return numbers


def _answer(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"Write an answer as KEY=VALUE, such as age=67, not “{text}”.", option="patient")
    return key, value


def _listed(args: Namespace) -> dict[str, Any]:
    """In the file's order. One spot or scan that cannot be assessed is refused, and does not stop the others."""
    from cancerdash.scan.assess import assess
    from cancerdash.scan.case.opening import open_scan
    from cancerdash.scan.formats.spots import listed_spots
    from cancerdash.scan.spot import MEANING, MODEL_VERSION, NOT_A_DEVICE

    asked, opened = listed_spots(args.spots), lru_cache(1)(open_scan)
    answers, problems = {}, []
    for spot in sorted(set(asked), key=lambda spot: spot.path):
        try:
            volume = opened(args.spots.parent / spot.path, **_reading(args)).volume
            answers[spot] = assess(volume, volume.place(col=spot.col, row=spot.row, z_mm=spot.z_mm)).describe(volume)
        except InputError as problem:
            problems.append(problem)
            answers[spot] = spot._asdict() | {"refused": str(problem)}
    if len(problems) == len(answers):
        raise problems[0]
    nodules = [{"path": spot.path} | answers[spot] for spot in asked]
    return {"nodules": nodules, "notes": [MEANING, NOT_A_DEVICE], "model_version": MODEL_VERSION}


def _print(result: dict[str, Any]) -> None:
    shared = result.get("cautions", [])
    if "series" in result:
        others = f" Also there (see --series): {'; '.join(result['other_series'])}." if result["other_series"] else ""
        output.print_paragraph(" ".join([f"{result['series']}.{others}", *shared]))
    if not result["nodules"]:
        output.print_line("No spot is suggested.")
    for number, spot in enumerate(result["nodules"], 1):
        output.print_paragraph(f"{_where(spot)}: {_about(spot, shared)}", f"{number}. ")
    if doubtful := result.get("doubtful"):
        output.print_paragraph(f"Doubtful, and more likely vessels or scars: {'; '.join(map(_where, doubtful))}.")
    for spot in result.get("prior", {}).get("nodules", []):
        output.print_paragraph(spot["summary"])
    follow_up = result.get("follow_up")
    if follow_up and follow_up["code"]:
        output.print_paragraph(f"Next step: {follow_up['advice']} {follow_up['credit']}")
    for question in result.get("questions", []):
        output.print_paragraph(f"{question['message']} ({question['option']})", "? ")
    output.print_paragraph(" ".join(result["notes"]))


def _where(spot: dict[str, Any]) -> str:
    z = "" if spot["z_mm"] is None else f", z {spot['z_mm']:g} mm"
    if spot.get("assessed_z_mm", spot["z_mm"]) != spot["z_mm"]:
        z += f" (assessed at {spot['assessed_z_mm']:g})"
    side = f", {spot['side']} lung" if spot.get("side") else ""
    return f"{spot.get('path', '')} col {spot['col']:g}, row {spot['row']:g}{z}{side}".strip()


def _about(spot: dict[str, Any], already_said: list[str]) -> str:
    from cancerdash.scan.spot import percent

    if "refused" in spot:
        return spot["refused"]
    looks = [name for name in ("spiculated", "calcified") if spot[name]] + ([spot["type"]] if spot["type"] else [])
    facts = ["mass" if spot["mass"] else f"{', '.join(looks)} nodule".strip()]
    facts.append(f"{spot['diameter_mm']:.1f} mm ({spot['long_mm']} by {spot['short_mm']})")
    if spot["volume_mm3"]:
        facts.append(f"{spot['volume_mm3']:,.0f} mm³")
    if spot["type"] == "part-solid" and spot["solid_mm"]:
        facts.append(f"solid part {spot['solid_mm']:.1f} mm")
    chances = {"suspicion": spot["suspicion"], "Brock": spot.get("brock"), "Mayo": spot.get("mayo")}
    said = "; ".join([", ".join(facts), *(f"{name} {percent(p)}" for name, p in chances.items() if p is not None)])
    change = [spot["change"]["summary"]] if "change" in spot else []
    return " ".join([f"{said}.", *change, *(caution for caution in spot["cautions"] if caution not in already_said)])
