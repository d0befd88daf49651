"""Where things lie. The app's own files are beside the package in a checkout, and inside it once installed."""

import os
from pathlib import Path

from platformdirs import user_data_path

PACKAGE = Path(__file__).parent
APP = PACKAGE / "_app" if (PACKAGE / "_app").is_dir() else PACKAGE.parent
ASSETS = APP / "assets"
WORKSPACE, SCHEDULER = "CANCERDASH_WORKSPACE", "CANCERDASH_SCHEDULER"


def workspace_path() -> Path:
    return Path(os.environ.get(WORKSPACE) or user_data_path("cancerdash", appauthor=False)).expanduser().resolve()
