"""Methods for images."""

from typing import Any

from cancerdash.methods.catalogue.method import Method, Setting, Shape
from cancerdash.methods.vision import weights

ON_EACH_IMAGE: dict[str, Any] = {"inputs": ("images",), "learns_nothing_from": ("images",)}


def _size(default: int, low: int = 16) -> Setting:
    return Setting("size", int, default, "The side of the square, in pixels.", low, 224)


def _embed_by_default(shape: Shape) -> str | None:
    return "embed" if shape.wanted != "images" and weights.obtainable() else None


METHODS = [
    Method(
        "prepare", "grey", "Grey scale", "Drops the colour.", "cancerdash.methods.vision.prepare:Grey", **ON_EACH_IMAGE
    ),
    Method(
        "prepare",
        "resize",
        "Resize",
        "Stretches or shrinks every image to one square.",
        "cancerdash.methods.vision.prepare:Resize",
        (_size(224),),
        **ON_EACH_IMAGE,
    ),
    Method(
        "prepare",
        "equalize",
        "Histogram equalisation",
        "Spreads each image's shades evenly from black to white, which raises its contrast.",
        "cancerdash.methods.vision.prepare:Equalize",
        **ON_EACH_IMAGE,
    ),
    Method(
        "prepare",
        "embed",
        "Pretrained features",
        "Describes each image by 448 textures and shapes that a ResNet-18 learned from photographs.",
        "cancerdash.methods.vision.embed:Embed",
        (_size(160, low=32),),
        source="He, Zhang, Ren and Sun 2016; Wightman, Touvron and Jégou 2021",
        gives="table",
        width=448,
        default=_embed_by_default,
        **ON_EACH_IMAGE,
    ),
    Method(
        "prepare",
        "pixels",
        "Pixels as features",
        "Makes each pixel of a thumbnail a feature. It is crude, but needs no download.",
        "cancerdash.methods.vision.prepare:Pixels",
        (_size(16, low=4),),
        gives="table",
        width=256,
        default=lambda shape: "pixels" if shape.wanted == "table" else None,
        **ON_EACH_IMAGE,
    ),
    Method(
        "model",
        "cnn",
        "Convolutional network",
        "Learns its own filters from the images, until it stops improving on patients set aside.",
        "cancerdash.methods.vision.cnn:Cnn",
        (
            _size(64),
            Setting("rate", float, 0.003, "The highest learning rate.", 1e-6, 1, search=(5e-4, 0.01), log=True),
            Setting("filters", int, 16, "Filters in the first layer; later ones have more.", 2, 128, search=(8, 24)),
            Setting("dropout", float, 0.2, "The share of dense units silenced in training.", 0, 0.9, search=(0, 0.5)),
            Setting("units", int, 64, "Units in the dense layer.", 2, 2_048, search=(16, 128), log=True),
            Setting("batch", int, 32, "Images a step.", 4, 512, search=(16, 64), log=True),
            Setting("epochs", int, 25, "The most passes over the training images.", 1, 1_000),
            Setting("mirror", bool, True, "Train on mirrored images too. Turn it off where left and right matter."),
        ),
        source="LeCun, Bottou, Bengio and Haffner 1998",
        inputs=("images",),
        judge="cancerdash.methods.search.trials:ShortTrials",
        default=lambda shape: "cnn" if shape.input == "images" else None,
    ),
]
