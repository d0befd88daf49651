"""What the server serves besides its pages."""

from starlette.formparsers import MultiPartParser
from starlette.routing import BaseRoute

from cancerdash.data.source import MOST_BYTES
from cancerdash.server.slices import SLICES

# Or an upload over 1 MB passes through a temporary file, and a scan must stay in memory.
MultiPartParser.spool_max_size = MOST_BYTES

ROUTES: list[BaseRoute] = [SLICES]
