"""Installs the C++ libraries into a folder, for pip's build, whose own Python has py-rattler."""

import os
import sys

from tools.deps.catalog import BOOST, LIBRARIES

_, folder = sys.argv
command = ["-B", "-m", "tools.deps.conda", "--no-deps", "--cache", f"{folder}-cache", folder]
os.execv(sys.executable, [sys.executable, *command, *LIBRARIES, BOOST])
