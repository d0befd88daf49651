"""Data that is one click away. Each sample is described by a TOML file in `assets/samples`."""

import tomllib
from functools import cache
from pkgutil import resolve_name

from pydantic import BaseModel

from cancerdash.data.source import Source
from cancerdash.paths import ASSETS


class Sample(BaseModel, frozen=True):
    name: str
    label: str
    kind: str  # table, genes, recurrence or images
    about: str
    credit: str
    file: str
    models: tuple[str, ...] | None = None  # for one click, where the defaults would need a download
    made_by: str = ""  # `module:function` that returns the file's bytes, where it is not in the folder

    def source(self) -> Source:
        content = resolve_name(self.made_by)() if self.made_by else ASSETS / "samples" / self.file
        return Source(self.file, content, self.name)


@cache
def samples() -> dict[str, Sample]:
    found = {
        path.stem: Sample(name=path.stem, **tomllib.loads(path.read_text("utf-8")))
        for path in ASSETS.glob("samples/*.toml")
    }
    return dict(sorted(found.items(), key=lambda item: (item[1].kind != "table", item[1].kind, item[0])))


def wdbc() -> bytes:
    """scikit-learn's copy, under the column names that the data usually goes by."""
    from sklearn.datasets import load_breast_cancer

    from cancerdash.data.formats.wisconsin import CELL_FEATURES

    data = load_breast_cancer()
    rows = [[data.target_names[y], *map(str, x)] for x, y in zip(data.data, data.target, strict=True)]
    return "\n".join(",".join(row) for row in [["diagnosis", *CELL_FEATURES], *rows]).encode()
