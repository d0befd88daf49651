"""What is said about one spot: a nodule with its suspicion, a mass, or a refusal."""

from dataclasses import dataclass
from typing import Any

from cancerdash.scan.mask import Mask
from cancerdash.scan.outline import Outline
from cancerdash.scan.volume import Place, Volume

MODEL_VERSION = "3"
MASS_MM, SMALLEST_MM = 30, 3
LEAST_CONFIDENCE = 0.5  # below this, a suggestion is doubtful

_NOT_EXCLUDED = "This does not exclude a lesion: if you see one, measure it by hand."
OUTSIDE = f"This spot is outside the lungs. {_NOT_EXCLUDED}"
NO_NODULE = f"No nodule was recognised at this spot. {_NOT_EXCLUDED}"
VESSEL = f"This spot looks like the aorta or another large vessel. {_NOT_EXCLUDED}"
MASS = "A mass needs work-up. It is beyond the 30 mm that the model was trained on, so it gets no score."
MEANING = (
    "Suspicion is the probability that radiologists would rate the nodule suspicious. It is not the probability of "
    "cancer, and a low suspicion does not cancel follow-up."
)
AN_AID = (
    "Suggestions are an aid and will miss nodules, ground glass above all. A scan with no mark is not thereby clear."
)
NOT_A_DEVICE = "Research and teaching software, not a medical device."


@dataclass(frozen=True)
class Spot:
    place: Place
    outline: Outline | None = None
    long_mm: float = 0
    short_mm: float = 0
    score: float | None = None
    type: str | None = None
    spiculated: bool | None = None
    calcified: bool | None = None
    mask: Mask | None = None  # the outline in 3D, which a single slice or a picture does not have
    volume_mm3: float | None = None
    solid_mm: float | None = None  # the long diameter of the solid part; 0 for ground glass
    side: str | None = None  # the patient's "left" or "right"
    confidence: float | None = None  # that a suggestion is a lesion at all; a clicked spot has none
    clicked: Place | None = None  # where that is in another slice than `place`
    beside_mass: bool = False
    is_cut_off: bool = False  # by the first or last slice
    refused: str = ""
    by_hand: bool = False  # the diameters are the user's
    scan_cautions: tuple[str, ...] = ()

    @property
    def diameter_mm(self) -> float:
        return round((self.long_mm + self.short_mm) / 2, 2)

    @property
    def is_mass(self) -> bool:
        return self.diameter_mm > MASS_MM

    @property
    def is_doubtful(self) -> bool:
        return self.confidence is not None and self.confidence < LEAST_CONFIDENCE

    @property
    def suspicion(self) -> float | None:
        """The score presumes a nodule, so a doubtful mark shows none until it is accepted."""
        return None if self.is_mass or self.is_doubtful else self.score

    @property
    def cautions(self) -> list[str]:
        scored = self.suspicion is not None
        own = {
            MASS: self.is_mass,
            "It is wider in another slice than the one chosen, and was assessed there.": self.clicked is not None,
            "It touches what may be a mass. If it is part of that, the score does not apply.": self.beside_mass,
            "It reaches the end of the scan, so it may be larger than measured.": self.is_cut_off,
            "Where a mass meets the hilum or chest wall its outline is rough.": self.is_mass and not self.by_hand,
            "The suspicion comes from the image, and ignores corrected diameters.": scored and self.by_hand,
            "Under 3 mm, this is smaller than the nodules that were rated.": scored and self.diameter_mm < SMALLEST_MM,
            "The model is less sure of nodules that are not solid.": scored and self.type != "solid",
        }
        return [caution for caution, applies in own.items() if applies] + list(self.scan_cautions)

    @property
    def headline(self) -> str:
        size = f"{self.diameter_mm:.0f} mm" if self.diameter_mm >= 10 else f"{self.diameter_mm:.1f} mm"
        if self.is_doubtful:
            return f"Doubtful mark, {size}: may be a vessel or a scar"
        if self.is_mass:
            return f"Mass of about {size}: needs work-up"
        if self.suspicion is not None:
            return f"{str(self.type).capitalize()} nodule, {size}: suspicion {percent(self.suspicion)}"
        return f"Measured by hand, {size}: no score" if self.by_hand else "Not assessed"

    def describe(self, volume: Volume) -> dict[str, Any]:
        where = dict(zip(("col", "row", "z_mm"), volume.stored(self.clicked or self.place), strict=True))
        if self.refused:
            return where | {"refused": self.refused}
        names = ("suspicion", "diameter_mm", "long_mm", "short_mm", "type", "spiculated", "calcified", "cautions")
        sizes = ("volume_mm3", "solid_mm", "side", "confidence")
        found = {"mass": self.is_mass, "assessed_z_mm": volume.stored(self.place)[2]}
        return where | found | {name: getattr(self, name) for name in (*names, *sizes)}


def percent(probability: float) -> str:
    """Never 0% or 100%, which no model here can know."""
    if not 0.001 <= probability <= 0.99:
        return "under 0.1%" if probability < 0.5 else "over 99%"
    return f"{probability:.1%}" if probability < 0.0995 else f"{probability:.0%}"
