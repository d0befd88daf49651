"""Set cancerdash up in `.venv` and start it.

python run.py          opens the dashboard; further words go to the `cancerdash` command
python run.py test     runs the quick tests side by side; further words go to pytest, and `-m slow` runs the others
"""

import os
import platform
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
SIDE_BY_SIDE = ["--numprocesses=logical", "--maxprocesses=4", "--dist=worksteal"]


def unsupported() -> str:
    """Why PyTorch has no build for this system, or nothing."""
    machine, (libc, version) = platform.machine().lower(), platform.libc_ver()
    if sys.version_info < (3, 11):  # noqa: UP036
        return "cancerdash needs Python 3.11 or later."
    if sys.maxsize < 2**32:
        return "cancerdash needs a 64-bit Python."
    if sys.platform == "darwin" and machine != "arm64":
        return "PyTorch no longer supports Intel Macs. On an Apple chip, use a Python that is built for it (arm64)."
    if sys.platform == "win32" and machine != "amd64":
        return "On Windows, cancerdash needs an x86-64 Python, since PyPI has no PyTorch for others."
    if sys.platform == "linux" and machine not in ("x86_64", "aarch64"):
        return f"PyTorch has no build for Linux on {machine}. It needs x86-64 or 64-bit Arm."
    if sys.platform == "linux" and (libc != "glibc" or tuple(map(int, version.split(".")[:2])) < (2, 28)):
        return "On Linux, cancerdash needs glibc 2.28 or later. Alpine and other musl systems lack it."
    if sys.platform not in ("linux", "darwin", "win32"):
        return f"PyTorch has no build for {sys.platform}. cancerdash runs on Linux, macOS and Windows."
    return ""


def set_up(testing: bool) -> None:
    """Install, unless the same requirements are installed already.

    A PyTorch that is in `.venv`, such as its CPU build, stays.
    """
    lists = ["pyproject.toml", "requirements.txt", *(["requirements-dev.txt"] if testing else [])]
    wanted = "".join((ROOT / name).read_text("utf-8") for name in lists)
    installed = ENVIRONMENT / "installed.txt"
    if installed.exists() and installed.read_text("utf-8").startswith(wanted):
        return
    print("Setting up. The first time takes a few minutes.", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True)
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "-e", ".[dev]" if testing else "."], cwd=ROOT):
        sys.exit("The setup failed; pip's reason is above.")
    installed.write_text(wanted, "utf-8")


def main(words: list[str]) -> int:
    if reason := unsupported():
        sys.exit(reason)
    testing = words[:1] == ["test"]
    set_up(testing)
    command = [str(PYTHON), "-m", "cancerdash", *words]
    if testing:
        command = [str(PYTHON), "-m", "pytest", "-m", "not slow", *(words[1:] or SIDE_BY_SIDE)]
        os.chdir(ROOT)
    if os.name != "nt":
        os.execv(PYTHON, command)  # so that signals reach it
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
