"""Installs what the project needs into `.deps/`, at pinned versions. Runs on a bare Python."""

from tools.deps.catalog import require

__all__ = ["require"]
