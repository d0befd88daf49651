"""Slices for the viewer, as 16-bit Hounsfield units, so that the browser does the windowing."""

import secrets
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary, WeakValueDictionary

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

if TYPE_CHECKING:
    from cancerdash.scan.volume import Volume

AXES = {"axial": 0, "coronal": 1, "sagittal": 2}
SLAB_MM = 10  # of a maximum-intensity projection

# Only a visitor's draft holds their volume, so its address dies when that expires or they open another.
_volumes: "WeakValueDictionary[str, Volume]" = WeakValueDictionary()
_tokens: "WeakKeyDictionary[Volume, str]" = WeakKeyDictionary()


def address_of(volume: "Volume") -> str:
    """Relative to the page. The guard lets it work only for the browser that is told it."""
    token = _tokens.setdefault(volume, secrets.token_hex(32))
    _volumes[token] = volume
    return f"slices/{token}"


def _slice(request: Request) -> Response:
    volume, number = _volumes.get(request.path_params["token"]), request.path_params["number"]
    axis = AXES.get(request.query_params.get("plane", "axial"))
    if volume is None or axis is None or number >= volume.hu.shape[axis]:
        return Response(status_code=404)
    image = volume.reformatted(axis, number, SLAB_MM if "slab" in request.query_params else 0)
    # Compressing would take longer than sending, and no-store keeps the scan out of the browser's disk cache.
    headers = {"Cache-Control": "no-store", "Content-Encoding": "identity"}
    return Response(image.astype("<i2").tobytes(), headers=headers, media_type="application/octet-stream")


SLICES = Route("/slices/{token}/{number:int}", _slice)
