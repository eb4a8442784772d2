"""Becomes the command, which lies in this package beside the plug-in."""

import os
import signal
import sys

from ggml_openvino import _command, _environment


def main() -> None:
    # Python ignores these, and the host would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execve(_command(), ["ggml-openvino", *sys.argv[1:]], _environment())


if __name__ == "__main__":
    main()
