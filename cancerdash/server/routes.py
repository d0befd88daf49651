"""What the server serves besides its pages."""

from starlette.routing import BaseRoute

from cancerdash import internals
from cancerdash.data.source import MOST_BYTES
from cancerdash.server.slices import SLICES

internals.keep_uploads_in_memory(MOST_BYTES)

ROUTES: list[BaseRoute] = [SLICES]
