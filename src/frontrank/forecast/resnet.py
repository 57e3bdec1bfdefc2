"""Img2Vec: the 512 numbers that ResNet-18 computes from a picture before it classifies it."""

import os
from functools import partial
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.lib.stride_tricks import sliding_window_view
from safetensors import SafetensorError
from safetensors.numpy import load_file

from frontrank.core.arrays import Floats, Singles
from frontrank.core.errors import DataError, SetupError
from frontrank.core.messages import phrase
from frontrank.core.parallel import run_tasks

REPOSITORY, FILE = "timm/resnet18.a1_in1k", "model.safetensors"
IMAGENET_MEAN, IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
NORM_EPSILON = 1e-5

Tensors = dict[str, Singles]


def load_resnet(folder: str | os.PathLike[str] | None) -> Tensors:
    """The weights from `folder`, or from Hugging Face's cache, which fetches them once."""
    path = _download() if folder is None else Path(folder).expanduser()
    path = path / FILE if path.is_dir() else path
    try:
        stored = load_file(path)
        tensors = {name: each.astype(np.float32) for name, each in stored.items()}
        width = _embed(tensors, np.zeros((32, 32), np.float32)).shape
    except (OSError, SafetensorError, LookupError, TypeError, ValueError) as error:
        raise _not_resnet(path) from error
    if width != (512,) or "layer1.2.conv1.weight" in tensors:
        raise _not_resnet(path)
    return tensors


def _not_resnet(path: Path) -> DataError:
    return DataError(
        f"No ResNet-18 weights can be read from {path}. Name a folder that holds the file {FILE} "
        f"of {REPOSITORY}."
    )


def _download() -> Path:
    try:
        return Path(hf_hub_download(REPOSITORY, FILE))
    except Exception as error:  # the hub's client lets its HTTP library's own errors through
        raise SetupError(
            f"Img2Vec needs the weights of {REPOSITORY}, and Hugging Face did not deliver them "
            f"({type(error).__name__}). Put their {FILE} in a folder and give "
            + phrase(
                "{resnet='FOLDER'}, or choose comparators that need none: "
                "{comparators=['pearson', 'image-mse', 'dtw']}."
            )
        ) from error


def embed(tensors: Tensors, pictures: Singles, n_jobs: int | None = 1) -> Floats:
    """One vector for each grey picture, whose pixels run from 0 (black) to 1 (white)."""
    vectors = run_tasks(partial(_embed, tensors), [*pictures], n_jobs, "Comparing pictures")
    return np.array(vectors, dtype=float)


def _embed(tensors: Tensors, picture: Singles) -> Singles:
    """Its maps have the axes (channel, row, column)."""
    colours = ((picture[..., None] - IMAGENET_MEAN) / IMAGENET_SPREAD).transpose(2, 0, 1)
    maps = _convolve(tensors, "conv1", "bn1", colours.astype(np.float32), 2).clip(0)
    maps = _patches(maps, 3, 2).max(axis=(1, 2))
    for layer in (1, 2, 3, 4):
        maps = _block(tensors, f"layer{layer}.0", maps, stride=1 if layer == 1 else 2)
        maps = _block(tensors, f"layer{layer}.1", maps, stride=1)
    return maps.mean(axis=(1, 2))


def _block(tensors: Tensors, name: str, maps: Singles, stride: int) -> Singles:
    inner = _convolve(tensors, f"{name}.conv1", f"{name}.bn1", maps, stride).clip(0)
    inner = _convolve(tensors, f"{name}.conv2", f"{name}.bn2", inner, 1)
    if stride > 1:
        maps = _convolve(tensors, f"{name}.downsample.0", f"{name}.downsample.1", maps, stride)
    return (inner + maps).clip(0)


def _convolve(tensors: Tensors, layer: str, norm: str, maps: Singles, stride: int) -> Singles:
    """A convolution, then its batch normalisation with the stored statistics."""
    kernel = tensors[f"{layer}.weight"]
    convolved = np.tensordot(kernel, _patches(maps, kernel.shape[-1], stride), 3)
    mean, variance, weight, bias = (
        tensors[f"{norm}.{name}"][:, None, None]
        for name in ("running_mean", "running_var", "weight", "bias")
    )
    return (convolved - mean) * (weight / np.sqrt(variance + NORM_EPSILON)) + bias


def _patches(maps: Singles, side: int, stride: int) -> Singles:
    """(channel, side, side, row, column): the square about each pixel, with 0 past the edges."""
    padded = np.pad(maps, [(0, 0), (side // 2,) * 2, (side // 2,) * 2])
    squares = sliding_window_view(padded, (side, side), axis=(1, 2))[:, ::stride, ::stride]
    return np.ascontiguousarray(squares.transpose(0, 3, 4, 1, 2))
