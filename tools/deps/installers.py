"""The ways in which a dependency gets into its folder."""

import shlex
import shutil
import sys
import uuid
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tools.paths import DEPS, VENV
from tools.quiet import run_quietly

_PYTHON = VENV / "bin/python"
_CONSTRAINTS = Path(__file__).with_name("constraints.txt")
_IDENTITY = VENV / "identity"


class Installer(ABC):
    needs: tuple[str, ...]

    def folder(self, name: str) -> Path:
        return DEPS / name

    def recipe(self) -> str:
        """Changes whenever what is installed would."""
        return repr(self)

    @abstractmethod
    def install(self, folder: Path) -> None:
        """Must cope with whatever an interrupted run left behind."""


@dataclass
class Venv(Installer):
    """The virtual environment, still empty."""

    needs: tuple[str, ...] = ()

    def recipe(self) -> str:
        return f"Python {sys.version_info.major}.{sys.version_info.minor} {_CONSTRAINTS.read_text()}"

    def install(self, folder: Path) -> None:
        advice = "On Debian and Ubuntu, Python's venv module is in the package python3-venv."
        _run(sys.executable, "-m", "venv", "--clear", folder, advice=advice)
        _IDENTITY.write_text(uuid.uuid4().hex)


@dataclass
class VenvPackages(Installer):
    """PyPI packages in the virtual environment."""

    packages: tuple[str, ...]
    needs: tuple[str, ...] = ("venv",)

    def folder(self, name: str) -> Path:
        return VENV

    def recipe(self) -> str:
        # A new environment has a new identity, and none of the old one's packages.
        return f"{self.packages} {_IDENTITY.read_text()}"

    def install(self, folder: Path) -> None:
        # pip would take a half-written package for installed. Versions never change within one environment.
        _pip_install("--ignore-installed", "--constraint", _CONSTRAINTS, *self.packages)


@dataclass
class PipFolder(Installer):
    """One PyPI package in a folder of its own; with `cmake_args`, built from source for this CPU."""

    requirement: str
    cmake_args: tuple[str, ...] = ()
    needs: tuple[str, ...] = ("venv",)

    def install(self, folder: Path) -> None:
        partial = folder.with_name(f"{folder.name}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        arguments: list[str | Path] = ["--no-deps", "--target", partial, self.requirement]
        if self.cmake_args:
            print("    This compiles llama.cpp, which takes some minutes.", file=sys.stderr, flush=True)
            # pip's wheel cache does not tell builds with different options apart.
            arguments += ["--no-cache-dir", "--no-binary", self.requirement.partition("==")[0]]
        _pip_install(*arguments, env={"CMAKE_ARGS": shlex.join(self.cmake_args)})
        shutil.rmtree(folder, ignore_errors=True)
        partial.rename(folder)


@dataclass
class PipPrefix(Installer):
    """PyPI packages that are shared libraries, which pip puts into a prefix's `lib`."""

    requirements: tuple[str, ...]
    needs: tuple[str, ...] = ("venv",)

    def install(self, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        _pip_install("--ignore-installed", "--prefix", folder, *self.requirements)


@dataclass
class CondaPrefix(Installer):
    """conda-forge packages in a prefix of their own."""

    specs: tuple[str, ...]
    # Without their dependencies, as suits headers and static libraries.
    alone: bool = False
    needs: tuple[str, ...] = ("rattler",)

    def install(self, folder: Path) -> None:
        # A prefix cannot be renamed into place. Finished downloads stay in the package cache.
        shutil.rmtree(folder, ignore_errors=True)
        options = ["--no-deps"] if self.alone else []
        _run(_PYTHON, "-m", "tools.deps.conda", *options, folder, *self.specs)


@dataclass
class WindowsPython(Installer):
    """Python for Windows with some PyPI packages, for Wine to run."""

    version: str
    requirements: tuple[str, ...]
    needs: tuple[str, ...] = ("rattler",)

    def install(self, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        _run(_PYTHON, "-m", "tools.deps.conda", "--windows", folder, f"python {self.version}.*")
        wheels = ("--only-binary=:all:", "--platform=win_amd64", f"--python-version={self.version}")
        _pip_install("--no-deps", *wheels, "--target", folder / "Lib/site-packages", *self.requirements)


def _pip_install(*arguments: str | Path, env: Mapping[str, str] | None = None) -> None:
    _run(_PYTHON, "-m", "pip", "install", "--disable-pip-version-check", *arguments, env=env)


def _run(
    *command: str | Path,
    env: Mapping[str, str] | None = None,
    advice: str = "Run make again to resume the set-up.",
) -> None:
    run_quietly(command, env or {}, advice)
