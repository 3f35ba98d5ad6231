"""Embeddings of photographs by a pretrained network, from the Hugging Face hub or from a folder.

Only safetensors weights are loaded, and none of a model's own code is run.
"""

import hashlib
import threading
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from dissim.base.errors import InputError
from dissim.datasets.photos import picture

PREFIX = "pretrained:"
FILES = ["config.json", "preprocessor_config.json", "model*.safetensors*"]
# PyTorch has threads of its own, so one batch runs at a time.
_running = threading.Lock()


def locate(name: str, revision: str | None = None, *, download: bool = True) -> tuple[Path, str]:
    """The folder of a model, and its revision: the hub's commit, or a checksum of a user's folder.

    A `name` on the hub may end in @revision. Without one, a copy that is already here serves.
    """
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError(
            f"{name} needs PyTorch and transformers, as in dissim's extra `pretrained`"
        )
    if Path(name).is_dir():
        folder, found = Path(name), folder_checksum(name)
    else:
        repository, _, named = name.partition("@")
        folder = _from_hub(repository, revision or named or None, download)
        found = folder.name
    if not _is_whole(folder):
        raise InputError(
            f"{name} must have config.json, preprocessor_config.json and weights as safetensors"
        )
    if revision not in (None, found):
        raise InputError(f"the files in {name} have changed since the model was trained")
    return folder, found


@cache
def folder_checksum(folder: str) -> str:
    """The SHA-256 of the checksums of a model's files."""
    total = hashlib.sha256()
    for path in sorted(path for pattern in FILES for path in Path(folder).glob(pattern)):
        with path.open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()


def _is_whole(folder: Path) -> bool:
    return all(any(folder.glob(pattern)) for pattern in FILES)


def _from_hub(repository: str, revision: str | None, download: bool) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        config = try_to_load_from_cache(repository, FILES[0], revision=revision)
        if isinstance(config, str) and _is_whole(Path(config).parent):
            return Path(config).parent
        if download:
            return Path(snapshot_download(repository, revision=revision, allow_patterns=FILES))
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{repository} is no folder, and cannot be downloaded: {cause}") from None
    raise InputError(
        f"it needs {repository}, which is not on this machine. To download that, add "
        f"--measure {PREFIX}{repository}, or in Python load_model(path, measure=...)"
    )


def learn(name: str, *_: object) -> dict[str, np.ndarray]:
    """Nothing is learned from the objects, but the revision is fixed."""
    return {"revision": np.array(locate(name)[1])}


@lru_cache(maxsize=2)
def _load(name: str, revision: str) -> tuple[Any, Any]:
    folder = locate(name, revision)[0]
    from transformers import AutoImageProcessor, AutoModel

    safely = {"trust_remote_code": False, "local_files_only": True}
    try:
        processor = AutoImageProcessor.from_pretrained(folder, **safely)
        # A model's configuration could otherwise ask for a kernel that is fetched from the hub.
        network = AutoModel.from_pretrained(
            folder, use_safetensors=True, attn_implementation="eager", dtype="float32", **safely
        )
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{name} cannot be loaded as a model of images: {cause}") from None
    # A model of images and text, such as CLIP, has a network for each.
    return processor, getattr(network, "vision_model", network).eval()


def embed(name: str, photos: Sequence[np.ndarray], state: Mapping[str, np.ndarray]) -> np.ndarray:
    """The first token and the mean of the others, or the mean of a convolutional network's map.

    Each is scaled to unit length.
    """
    with _running:
        processor, network = _load(name, str(state["revision"]))
        import torch

        # The whole photograph counts, where the processor would cut off its margins.
        size = dict(getattr(processor, "crop_size", None) or processor.size)
        side = size.get("height") or size["shortest_edge"]
        images = [picture(photo).convert("RGB").resize((side, side)) for photo in photos]
        inputs = processor(images, do_resize=False, do_center_crop=False, return_tensors="pt")
        with torch.inference_mode():
            output = network(**inputs).last_hidden_state.numpy()
    parts = [output.mean((2, 3))] if output.ndim == 4 else [output[:, 0], output[:, 1:].mean(1)]
    return np.hstack([part / np.linalg.norm(part, axis=1, keepdims=True) for part in parts])
