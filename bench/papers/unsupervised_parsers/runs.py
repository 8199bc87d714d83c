"""Trained parsers, kept outside the tree. Each is saved whole when done, so a study resumes."""

from __future__ import annotations

import hashlib
import os
import time
from pathlib import Path

import torch
from torch import nn

from ensdep.cli.output import note

from .text import Text
from .training import PARSERS, train

_SOURCES = ("models.py", "priors.py", "text.py", "training.py")


def trained(name: str, seed: int, text: Text, cache: Path, max_epochs: int) -> nn.Module:
    """The parser from the cache. It is trained first if the text or the code has changed."""
    code = hashlib.sha256(b"".join(Path(__file__).with_name(s).read_bytes() for s in _SOURCES))
    folder = cache / f"unsupervised-{text.digest}-{code.hexdigest()[:12]}-{max_epochs}"
    path = folder / f"{name.replace('&', '-and-')}-{seed}.pt"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        start, unfinished = time.process_time(), path.with_suffix(f".{os.getpid()}.part")
        torch.save(train(name, text, seed, max_epochs).state_dict(), unfinished)
        unfinished.replace(path)
        note(f"trained {name} with seed {seed} in {time.process_time() - start:.0f} CPU seconds")
    model = PARSERS[name][0](text)
    model.load_state_dict(torch.load(path, weights_only=True))
    return model
