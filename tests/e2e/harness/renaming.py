"""The plug-in knows ops and types by the host's names. So a ggml in which one has another name is, to the
plug-in, a newer host with something new.
"""

import re

from tools import deps


def renaming_preload(folder, old, new):
    """Writes such a ggml into `folder`, and returns the `LD_PRELOAD` that gives it to the stock programs."""
    libraries = deps.require("llama.cpp") / "lib"
    original = (libraries / "libggml-base.so.0").read_bytes()
    # The linker may have kept a name only as the tail of a longer text. Functions keep their names.
    renamed, count = re.subn(rb"(?<![a-z]_)%b\0" % old.encode(), b"%b\0" % new.encode(), original)
    assert count > 0
    assert len(renamed) == len(original)
    library = folder / "libggml-base.so.0"
    library.write_bytes(renamed)
    return f"{libraries}/libstdc++.so.6 {library}"
