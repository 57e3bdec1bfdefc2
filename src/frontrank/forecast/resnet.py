"""Img2Vec: the 512 numbers that ResNet-18 computes from a picture before it classifies it."""

import os
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from huggingface_hub import hf_hub_download
from jax import Array
from safetensors import SafetensorError
from safetensors.numpy import load_file

from frontrank.core.arrays import Floats, Singles
from frontrank.core.errors import DataError, SetupError
from frontrank.core.messages import phrase

REPOSITORY, FILE = "timm/resnet18.a1_in1k", "model.safetensors"
IMAGENET_MEAN, IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
NORM_EPSILON = 1e-5

Tensors = dict[str, Array]


def load_resnet(folder: str | os.PathLike[str] | None) -> Tensors:
    """The weights from `folder`, or from Hugging Face's cache, which fetches them once."""
    path = _download() if folder is None else Path(folder).expanduser()
    path = path / FILE if path.is_dir() else path
    try:
        stored = load_file(path)
        tensors = {name: jax.device_put(each.astype(np.float32)) for name, each in stored.items()}
        width = jax.eval_shape(_embed, tensors, np.zeros((32, 32), np.float32)).shape
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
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


def embed(tensors: Tensors, pictures: Singles) -> Floats:
    """One vector for each grey picture, whose pixels run from 0 (black) to 1 (white)."""
    return np.array([_embed(tensors, picture) for picture in pictures], dtype=float)


@jax.jit
def _embed(tensors: Tensors, picture: Array) -> Array:
    colours = (picture[None, :, :, None] - jnp.array(IMAGENET_MEAN)) / jnp.array(IMAGENET_SPREAD)
    maps = jax.nn.relu(_convolve(tensors, "conv1", "bn1", colours.astype(jnp.float32), 2))
    margins = ((0, 0), (1, 1), (1, 1), (0, 0))
    maps = jax.lax.reduce_window(maps, -jnp.inf, jax.lax.max, (1, 3, 3, 1), (1, 2, 2, 1), margins)
    for layer in (1, 2, 3, 4):
        maps = _block(tensors, f"layer{layer}.0", maps, stride=1 if layer == 1 else 2)
        maps = _block(tensors, f"layer{layer}.1", maps, stride=1)
    return maps.mean(axis=(0, 1, 2))


def _block(tensors: Tensors, name: str, maps: Array, stride: int) -> Array:
    inner = jax.nn.relu(_convolve(tensors, f"{name}.conv1", f"{name}.bn1", maps, stride))
    inner = _convolve(tensors, f"{name}.conv2", f"{name}.bn2", inner, 1)
    if stride > 1:
        maps = _convolve(tensors, f"{name}.downsample.0", f"{name}.downsample.1", maps, stride)
    return jax.nn.relu(inner + maps)


def _convolve(tensors: Tensors, layer: str, norm: str, maps: Array, stride: int) -> Array:
    """A convolution, then its batch normalisation with the stored statistics."""
    kernel = tensors[f"{layer}.weight"]
    margin = kernel.shape[-1] // 2
    convolved = jax.lax.conv_general_dilated(
        maps,
        kernel,
        (stride, stride),
        [(margin, margin)] * 2,
        dimension_numbers=("NHWC", "OIHW", "NHWC"),
    )
    gain = tensors[f"{norm}.weight"] / jnp.sqrt(tensors[f"{norm}.running_var"] + NORM_EPSILON)
    return (convolved - tensors[f"{norm}.running_mean"]) * gain + tensors[f"{norm}.bias"]
