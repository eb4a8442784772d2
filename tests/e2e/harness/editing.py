"""Copies of a test model with some of its weights changed."""

import shutil
from contextlib import contextmanager

import gguf

from tools import models


@contextmanager
def edited(model, path):
    """Copies the model to `path`, and yields its tensors as arrays by name, for writing to."""
    reader = gguf.GGUFReader(shutil.copy(models.get(model), path), "r+")
    yield {tensor.name: tensor.data for tensor in reader.tensors}
    reader.data.flush()
