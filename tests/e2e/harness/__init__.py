"""Drives the stock llama.cpp's programs, with the plug-in and without. `conftest.py` has the fixtures."""

from tests.e2e.harness.host import Host, Run
from tests.e2e.harness.logits import MODES, TEXT, Logits, kl_divergence, kl_limit, score
from tests.e2e.harness.server import Server, serve

__all__ = ["MODES", "TEXT", "Host", "Logits", "Run", "Server", "kl_divergence", "kl_limit", "score", "serve"]
