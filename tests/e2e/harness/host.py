"""Starts a program in a private folder, and collects its output and the plug-in's counters."""

import re
import shlex
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tools import llama, models
from tools.paths import PLUGIN

TIMEOUT = 300

# llama.cpp logs its graph splits, and the plug-in's notes, only at this level.
_VERBOSE = ["-lv", "4"]
# These have their own options, and always look at GGML_BACKEND_PATH. The stock build's other programs have
# backends linked in, and look at it only when an option such as `-dev` asks for devices.
_OWN_OPTIONS = {"llama-bench": ["-v"], "llama-simple": []}


@dataclass(frozen=True)
class Run:
    """A process that has ended."""

    status: int
    stdout: str
    log: str
    counters: llama.Counters

    @property
    def splits(self):
        """The most graph splits that any context reported, for any batch size."""
        reports = re.findall(r"graph.* splits = (\d+)(?:(?: \(with bs=\d+\),| /) (\d+))?", self.log)
        assert reports, "the log reports no graph splits"
        return max(int(count) for report in reports for count in report if count)

    @property
    def messages(self):
        """The plug-in's log lines, without their prefix."""
        return re.findall(r"ggml-openvino: (.*)", self.log)

    @property
    def in_f16(self):
        """Whether a device has computed in f16."""
        return any(" computes in f16" in message for message in self.messages)

    def assert_whole(self):
        """The plug-in took everything but the token embedding, which llama.cpp keeps for its CPU backend."""
        assert self.counters.get("graphs_run", 0) > 0
        assert self.counters["refused_ops"] == {}
        assert self.splits <= 2


@dataclass(frozen=True)
class Process:
    """A process that has been started. It writes to files, so it never waits for a reader."""

    popen: subprocess.Popen
    folder: Path
    plugin: bool

    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def resident_mib(self):
        return self._memory_mib("VmRSS")

    def peak_mib(self):
        return self._memory_mib("VmHWM")

    def _memory_mib(self, field):
        status = Path(f"/proc/{self.popen.pid}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+)", status)[1]) / 1024

    def finish(self, check=True):
        """With `check`, it must exit with 0 and the plug-in, if loaded, must have computed."""
        try:
            status = self.popen.wait(TIMEOUT)
        finally:
            self.popen.kill()
            self.popen.wait()
        stdout = (self.folder / "stdout").read_text(errors="replace")
        run = Run(status, stdout, self.log(), llama.read_counters(self.folder / "stats.json"))
        # pytest shows this if the test fails.
        print(f"$ {shlex.join(self.popen.args)}", *run.log.splitlines()[-15:], run.counters, sep="\n")
        if check:
            assert status == 0, f"status {status}; see {self.folder}"
            if self.plugin:
                assert run.counters.get("graphs_run"), f"the plug-in computed nothing; see {self.folder}"
        return run


class Host:
    """The stock llama.cpp. One host's processes share a model cache, which starts empty.

    `settings` are the plug-in's, without their prefix: `settings={"DEVICE": "GPU"}`.
    A `model` is a path, or a name from `tools.models`.
    """

    def __init__(self, folder, plugin, target=None, device=None, environment=None):
        self.folder = folder
        self.plugin = plugin
        self.target = target
        self.environment = environment or {}
        self.settings = {name: value for name, value in {"TARGET": target, "DEVICE": device}.items() if value}
        self.cache = folder / "ggml-openvino"

    def programs_for(self, graphs):
        """The most that so many graphs may compile to, with batches of up to 512 and a context of 2048."""
        # A token and a chunk for each kind of piece, of which a hybrid with experts has the most.
        return graphs * (2 * 16 if self.target == "static" else 1)

    def run(self, program, model, *flags, settings=None, check=True):
        return self.start(program, model, *flags, settings=settings).finish(check)

    def complete(self, model, *flags, prompt="Once upon a time", tokens=16, settings=None, check=True):
        """Generates greedily with llama-completion; `stdout` is the new text alone."""
        fixed = ["-no-cnv", "--no-display-prompt", "--ignore-eos", "--temp", 0, "-c", 512]
        flags = [*fixed, "-p", prompt, "-n", tokens, *flags]
        return self.run("llama-completion", model, *flags, settings=settings, check=check)

    def start(self, program, model, *flags, settings=None, wrapper=()):
        """A `wrapper` is a command such as `env` that turns into the program."""
        command = [*wrapper, llama.program(program)]
        if model is not None:
            command += ["-m", models.get(model) if isinstance(model, str) else model]
        device = ["-dev", llama.DEVICE] if self.plugin and model is not None and "-dev" not in flags else []
        command += [*_OWN_OPTIONS.get(program, _VERBOSE + device), *flags]
        variables = {"GGML_BACKEND_PATH": str(PLUGIN)} if self.plugin else {}
        return self.spawn(command, variables | llama.plugin_variables(settings or {}))

    def spawn(self, command, variables):
        """Starts any command, with this host's cache and counters."""
        self.folder.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix="run-", dir=self.folder))
        # Whether a compile announces itself depends on the machine's load.
        environment = llama.clean_environment() | llama.plugin_variables(
            {"STATS": folder / "stats.json", "VERBOSITY": "quiet", **self.settings}
        )
        # On a busy machine, ggml's spinning threads can stall a run for a minute.
        environment |= {
            "XDG_CACHE_HOME": str(self.folder),
            "OMP_WAIT_POLICY": "passive",
            **self.environment,
            **variables,
        }
        with (folder / "stdout").open("wb") as stdout, (folder / "log").open("wb") as log:
            popen = subprocess.Popen(
                [str(word) for word in command],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=log,
            )
        return Process(popen, folder, self.plugin)
