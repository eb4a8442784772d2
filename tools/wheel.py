"""Builds the manylinux wheel into dist/. It needs no newer glibc or libstdc++ than OpenVINO's wheel may."""

import os
import shlex
import sys
import tempfile
from pathlib import Path

from tools import deps
from tools.errors import exit_on_error
from tools.paths import ROOT
from tools.quiet import run_quietly

PLATFORM = "manylinux_2_28_x86_64"

_AUDITWHEEL = ("auditwheel", "pyelftools", "packaging")
_ADVICE = "The wheel is not made."


def build_variables(scratch: Path) -> dict[str, str]:
    """What makes pip's build one for PLATFORM. The folder must last until that build has ended."""
    compiler = deps.require("manylinux-compiler") / "bin/x86_64-conda-linux-gnu-g++"
    old = deps.require("manylinux-libstdcxx") / "lib/libstdc++.so.6"
    # As in manylinux's own images: the system's libstdc++ is shared with OpenVINO, and only what the oldest
    # one lacks is linked in. The linker finds this script in place of the library.
    (scratch / "libstdc++.so").write_text(f'INPUT("{old}" -l:libstdc++.a)\n')
    flags = shlex.join([f"-L{scratch}", "-Wl,--exclude-libs,libstdc++.a", "-Wl,--enable-new-dtags"])
    return {"CXX": str(compiler), "LDFLAGS": flags}


def label(wheel: Path, folder: Path) -> None:
    """Has auditwheel prove that the wheel fits PLATFORM, and write it to the folder under that tag."""
    variables = {
        "PYTHONPATH": os.pathsep.join(str(deps.require(name)) for name in _AUDITWHEEL),
        "PATH": f"{deps.require('patchelf') / 'bin'}{os.pathsep}{os.environ['PATH']}",
    }
    command: list[str | Path] = [sys.executable, "-m", "auditwheel", "repair", "--only-plat"]
    # These come with the openvino wheel.
    command += ["--exclude", "libopenvino.so.*", "--exclude", "libtbb.so.*"]
    run_quietly([*command, "--plat", PLATFORM, "--wheel-dir", folder, wheel], variables, _ADVICE)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        variables = build_variables(scratch)
        print("==> Building the wheel, which takes some minutes", file=sys.stderr, flush=True)
        pip: list[str | Path] = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", scratch]
        run_quietly([*pip, ROOT], variables, _ADVICE)
        [wheel] = scratch.glob("*.whl")
        label(wheel, ROOT / "dist")
        print(ROOT / "dist" / wheel.name.replace("linux_x86_64", PLATFORM))


if __name__ == "__main__":
    exit_on_error(main)
