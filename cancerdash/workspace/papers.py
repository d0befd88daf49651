"""A visitor's latest check of each paper, and the data that they gave for it."""

import json
import secrets
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cancerdash.data.source import Source
from cancerdash.papers.datasets import cohorts_for, missing
from cancerdash.papers.paper import Paper, paper_called
from cancerdash.papers.reproduce import reproduce
from cancerdash.papers.result import Reproduction
from cancerdash.workspace.files import write
from cancerdash.workspace.studies import Workspace

RESULT, GIVEN = "result.json", "given.json"


@dataclass(frozen=True)
class PaperFolder:
    """The flattered studies themselves are never stored, so no other screen can take one for an honest study."""

    path: Path

    @classmethod
    def of(cls, workspace: Workspace, paper: Paper) -> "PaperFolder":
        return cls(workspace.path / "papers" / paper.name)

    def result(self) -> Reproduction | None:
        with suppress(OSError, ValueError):  # one that is absent or damaged is computed again
            return Reproduction.model_validate_json((self.path / RESULT).read_bytes())
        return None

    def given(self) -> list[Path]:
        """The visitor's own files or folder, if the result is of those."""
        with suppress(OSError, ValueError):
            return list(map(Path, json.loads((self.path / GIVEN).read_bytes())))
        return []

    def receive(self, sources: Sequence[Source]) -> list[Path]:
        """Where `check` will find each. Uploads are copied here, and the result and its data stay as they are."""
        paths = []
        for source in sources:
            if isinstance(source.content, bytes):
                paths.append(self.path / secrets.token_hex(4) / Path(source.name).name)
                write(paths[-1], source.content)
            else:
                paths.append(source.content)
        return paths

    def tidy(self) -> None:
        """Remove the copies of uploads that gave no result, or whose result has been replaced."""
        for folder in set(self.path.glob("*/")) - {path.parent for path in self.given()}:
            shutil.rmtree(folder, ignore_errors=True)

    def delete(self) -> None:
        if self.path.exists():
            shutil.rmtree(self.path)


def check(folder: str, given: Sequence[str], may_download: bool = False) -> None:
    """Check the paper on the `given` files, or else on its own data. Only a check that ends replaces the last."""
    stored = PaperFolder(Path(folder))
    paper = paper_called(stored.path.name)
    try:
        if may_download and (download := missing(paper)):
            download.fetch()
        result = reproduce(paper, cohorts_for(paper, list(map(Path, given))))
        write(stored.path / GIVEN, json.dumps(given))
        write(stored.path / RESULT, result.model_dump_json())
    finally:
        stored.tidy()
