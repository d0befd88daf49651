"""Assess lung nodules in a chest CT: the spots you name, or else the suggested ones."""

import math
from argparse import ArgumentParser, Namespace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cancerdash.cli import options, output
from cancerdash.errors import InputError

if TYPE_CHECKING:
    from cancerdash.scan.volume import Volume


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", nargs="*", metavar="PATH", help="DICOM (files, a folder, a zip), NIfTI, PNG or JPEG")
    parser.add_argument(
        "--at", action="append", default=[], metavar="COL,ROW[,Z_MM]", help="a spot, counted from 0 as stored"
    )
    parser.add_argument("--spots", type=Path, metavar="FILE.csv", help="spots in many scans: path,col,row,z_mm")
    parser.add_argument("--series", type=int, metavar="N", help="the Nth best series for lung (default: the best)")
    parser.add_argument("--pixel-mm", type=float, metavar="MM", help="the scale of a PNG or JPEG (default: estimated)")
    options.add_json(parser)


def run(args: Namespace) -> None:
    if bool(args.path) == bool(args.spots) or (args.spots and args.at):
        raise InputError("Name a scan, with --at for each spot if you wish, or else a file of spots with --spots.")
    result = _listed(args) if args.spots else _one_scan(args)
    from cancerdash.scan.spot import AN_AID, MEANING, MODEL_VERSION, NOT_A_DEVICE

    notes = [*([] if args.at or args.spots else [AN_AID]), MEANING, NOT_A_DEVICE]
    if args.json:
        output.print_json(result | {"notes": notes, "model_version": MODEL_VERSION})
    else:
        _print(result, notes)


def _opened(args: Namespace, *paths: Path) -> tuple["Volume", list[str]]:
    """The volume, and the labels of all the series with its own first."""
    from cancerdash.data.downloads import DOWNLOADS
    from cancerdash.data.source import Source
    from cancerdash.scan.formats.read import best_chest, chest, series_in

    named = {path: DOWNLOADS[str(path)].source() for path in paths if str(path) in DOWNLOADS and not path.exists()}
    found = series_in([named.get(path) or Source(path.name, path) for path in paths], args.pixel_mm)
    if args.series is not None and not 1 <= args.series <= len(found):
        raise InputError(f"--series must be from 1 to {len(found)}: {'; '.join(series.label for series in found)}.")
    number, volume = (args.series - 1, chest(found[args.series - 1])) if args.series else best_chest(found)
    if args.pixel_mm is not None and not volume.is_picture:
        raise InputError("--pixel-mm is for a PNG or JPEG. This scan has a scale of its own.")
    return volume, [series.label for series in (found.pop(number), *found)]


def _one_scan(args: Namespace) -> dict[str, Any]:
    asked = [_numbers(text) for text in args.at]
    volume, (label, *others) = _opened(args, *map(Path, args.path))
    places = [volume.place(*numbers) for numbers in asked]
    from cancerdash.scan.assess import assess, suggest

    spots = [assess(volume, place) for place in places] if places else suggest(volume)
    nodules = [spot.describe(volume) for spot in spots]
    return {"nodules": nodules, "series": label, "other_series": others, "cautions": list(volume.cautions)}


def _numbers(text: str) -> list[float]:
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        numbers = []
    if len(numbers) not in (2, 3) or not all(map(math.isfinite, numbers)):
        raise InputError(f"Write --at as COL,ROW or COL,ROW,Z_MM, such as 364,354,-186.5, not “{text}”.")
    return numbers


def _listed(args: Namespace) -> dict[str, Any]:
    """In the file's order. One spot or scan that cannot be assessed is refused, and does not stop the others."""
    from cancerdash.scan.assess import assess
    from cancerdash.scan.formats.spots import listed_spots

    asked, opened = listed_spots(args.spots), lru_cache(1)(partial(_opened, args))
    answers, problems = {}, []
    for spot in sorted(set(asked), key=lambda spot: spot.path):
        try:
            volume = opened(args.spots.parent / spot.path)[0]
            answers[spot] = assess(volume, volume.place(spot.col, spot.row, spot.z_mm)).describe(volume)
        except InputError as problem:
            problems.append(problem)
            answers[spot] = spot._asdict() | {"refused": str(problem)}
    if len(problems) == len(answers):
        raise problems[0]
    return {"nodules": [{"path": spot.path} | answers[spot] for spot in asked]}


def _print(result: dict[str, Any], notes: list[str]) -> None:
    from cancerdash.scan.spot import percent

    shared = result.get("cautions", [])
    if "series" in result:
        others = f" Also there (see --series): {'; '.join(result['other_series'])}." if result["other_series"] else ""
        output.print_paragraph(" ".join([f"{result['series']}.{others}", *shared]))
    if not result["nodules"]:
        output.print_line("No spot is suggested.")
    for number, spot in enumerate(result["nodules"], 1):
        z = "" if spot["z_mm"] is None else f", z {spot['z_mm']:g} mm"
        if spot.get("assessed_z_mm", spot["z_mm"]) != spot["z_mm"]:
            z += f" (assessed at {spot['assessed_z_mm']:g})"
        where = f"{spot.get('path', '')} col {spot['col']:g}, row {spot['row']:g}{z}".strip()
        if "refused" in spot:
            said = [spot["refused"]]
        else:
            size = f"{spot['diameter_mm']:.1f} mm ({spot['long_mm']} by {spot['short_mm']})"
            looks = [name for name in ("spiculated", "calcified") if spot[name]]
            nodule = not spot["mass"] and f"{', '.join([*looks, spot['type']])} nodule"
            said = [f"{nodule}, {size}; suspicion {percent(spot['suspicion'])}." if nodule else f"mass, {size}."]
            said += [caution for caution in spot["cautions"] if caution not in shared]
        output.print_paragraph(f"{where}: {' '.join(said)}", f"{number}. ")
    output.print_paragraph(" ".join(notes))
