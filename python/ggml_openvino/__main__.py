"""Becomes the command, which lies in this package beside the plug-in."""

import os
import signal
import sys

from ggml_openvino import _distant_openvino, path


def main() -> None:
    # Python ignores these, and the host would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    if folder := _distant_openvino():
        os.environ["LD_LIBRARY_PATH"] = f"{os.environ.get('LD_LIBRARY_PATH', '')}:{folder}".lstrip(":")
    os.execv(path().with_name("ggml-openvino"), ["ggml-openvino", *sys.argv[1:]])


if __name__ == "__main__":
    main()
