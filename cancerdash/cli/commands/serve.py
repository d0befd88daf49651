"""Open the dashboard. This is what `cancerdash` alone does."""

import os
from argparse import ArgumentParser, Namespace

from cancerdash.cli import options
from cancerdash.paths import APP, SCHEDULER, WORKSPACE
from cancerdash.server import access

DEMO_UPLOAD_MB = 100


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--host", default="localhost", help="the address to listen on; any other needs sign-in or --demo"
    )
    parser.add_argument("--port", type=int, metavar="N", help="default: 8501, or the next that is free")
    parser.add_argument("--demo", action="store_true", help="let anyone in, each with a temporary workspace")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run folds on this Dask cluster")
    options.add_workspace(parser)


def run(args: Namespace) -> None:
    from streamlit.web.cli import main

    settings = {
        WORKSPACE: args.workspace and args.workspace.resolve(),
        access.DEMO: args.demo,
        SCHEDULER: args.scheduler,
    }
    os.environ.update({name: str(value) for name, value in settings.items() if value})
    flags = {"address": args.host, "port": args.port, "maxUploadSize": args.demo and DEMO_UPLOAD_MB}
    main(["run", str(APP / "app.py"), *(f"--server.{name}={v}" for name, v in flags.items() if v)], "cancerdash")
