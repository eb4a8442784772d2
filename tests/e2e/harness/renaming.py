"""The plug-in knows a host's commit, ops and types by the texts that the host gives. So a real ggml in
which some texts are replaced is, to the plug-in, a host that it has never seen.
"""

import re

from tests.e2e.harness.host import Host
from tools import deps

# The commits that the plug-in knows to be tested.
_COMMITS = {"llama.cpp": "3c585b3", "llama-cpp-python": "f5e6915"}
_FOLDERS = {"llama.cpp": "lib", "llama-cpp-python": "llama_cpp/lib"}


def renaming_preload(folder, names, package="llama.cpp", untested=False):
    """Writes such a ggml into `folder`, and returns the `LD_PRELOAD` that gives it to the package's programs.

    Each new name is as long as the old one.
    """
    libraries = deps.require(package) / _FOLDERS[package]
    [original] = libraries.glob("libggml-base.so.?")
    content = original.read_bytes()
    if names:
        # The linker may have kept a name only as the tail of a longer text. Functions keep their names.
        pattern = rb"(?<![a-z]_)(%b)(?=\0)" % b"|".join(re.escape(old.encode()) for old in names)
        assert {old.decode() for old in re.findall(pattern, content)} == set(names)
        content = re.sub(pattern, lambda old: names[old[0].decode()].encode(), content)
    if untested:
        content = content.replace(_COMMITS[package].encode(), b"0000000")
    assert len(content) == original.stat().st_size
    folder.mkdir(parents=True, exist_ok=True)
    library = folder / original.name
    library.write_bytes(content)
    return " ".join(map(str, [*libraries.glob("libstdc++.so.6"), library]))


class RenamingHost(Host):
    def __init__(self, folder, names, target=None, plugin=True, **options):
        super().__init__(folder, plugin=plugin, target=target)
        self.preload = renaming_preload(folder, names, **options)

    def spawn(self, command, variables):
        return super().spawn(command, variables | {"LD_PRELOAD": self.preload})
