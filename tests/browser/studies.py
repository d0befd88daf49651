"""Small data and studies, put straight into a served workspace."""

import numpy as np
import pandas as pd

import cancerdash
from cancerdash.workspace.studies import Workspace, train


def patients(rows=80, seed=0):
    rng = np.random.default_rng(seed)
    ill = np.arange(rows) % 2
    return pd.DataFrame(
        {
            "tumour_size": rng.normal(20 + 6 * ill, 4).round(1),
            "age": rng.integers(40, 80, rows),
            "marker": rng.normal(ill, 1).round(2),
            "grade": rng.choice(["low", "high"], rows),
            "diagnosis": np.where(ill, "malignant", "benign"),
        }
    )


def written(frame, path):
    frame.to_csv(path, index=False)
    return path


def begun(server, data, models=("logistic", "naive-bayes"), **reading):
    return Workspace(server.workspace).begin(
        cancerdash.read(data, **reading), cancerdash.Recipe(models=models, folds=3)
    )


def stored(server, data, models=("logistic", "naive-bayes"), **reading):
    folder = begun(server, data, models, **reading)
    train(folder.path)
    return folder


def in_address(page, server):
    return Workspace(server.workspace).study(page.url.partition("study=")[2].partition("&")[0])


def names(server):
    return {folder.path.name for folder in Workspace(server.workspace).studies()}
