"""The disk cache saves compiles, and whatever happens to it, a host's answer is the same."""

import fcntl
import json
import os
import re
import shutil
import signal
import stat
import subprocess
import time
from pathlib import Path

import pytest

from tests.e2e.harness import Host, serve
from tests.e2e.harness.answers import ask, prompt
from tools import llama, models
from tools.paths import BUILD, PLUGIN

# These count on one program for a model. `test_static.py` has the cache of the target that has several.
but_static = pytest.mark.targets("cpu", "portable")
pytestmark = pytest.mark.targets("cpu", "portable", everyday=["cpu"])

MODEL = "llama-f32"
# Root ignores permissions unless it gives that up.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []


def start(host, model=MODEL, wrapper=(), **settings):
    flags = ["-c", 256, "-p", "Once upon a time", "--save-logits", "--logits-output-dir", "."]
    return host.start("llama-debug", model, *flags, settings=settings, wrapper=wrapper)


def finish(process):
    """The `Run` and the bytes of its last logits."""
    run = process.finish()
    [logits] = (file for file in process.folder.glob("*.bin") if not file.stem.endswith("-tokens"))
    return run, logits.read_bytes()


@pytest.fixture(scope="module")
def uncached(tmp_path_factory, target):
    host = Host(tmp_path_factory.mktemp("uncached"), plugin=True, target=target)
    _, logits = finish(start(host, COMPILED_MODEL_CACHE_DIR="off"))
    assert not host.cache.exists()
    return logits


@pytest.fixture
def answer(openvino, uncached):
    """Runs a host, which must give the same bits as one without a cache, after so many compiles."""

    def answer(*, compiles, **options):
        run, logits = finish(start(openvino, **options))
        assert logits == uncached
        assert (run.counters["compiles"], run.counters["disk_hits"]) == (compiles, 1 - compiles)
        return run

    return answer


@pytest.fixture
def entry(openvino, answer):
    """The one entry of a warm cache."""
    answer(compiles=1)
    [path] = entries(openvino)
    return path


def entries(host):
    return sorted(host.cache.glob("*.ovcache"))


def miss(run):
    [reason] = re.findall(r"model cache MISS (.*)", run.log)
    return reason


def warning(run):
    [text] = re.findall(r" W ggml-openvino: (.*)", run.log)
    return text


@but_static
def test_it_is_on_by_default_and_private(openvino, answer):
    cold, warm = answer(compiles=1), answer(compiles=0)
    [path] = entries(openvino)
    assert miss(cold) == "the cache is empty"
    assert f"model cache WROTE {path}" in cold.messages
    assert f"model cache HIT {path}" in warm.messages
    assert stat.S_IMODE(openvino.cache.stat().st_mode) == 0o700


def test_ten_equal_runs_add_and_rewrite_nothing(openvino, answer, entry):
    def files():
        kept = set(openvino.cache.iterdir()) - {openvino.cache / "ovcache.stats"}
        return {file: (file.stat().st_ino, file.stat().st_mtime_ns) for file in kept}

    before = files()
    for _ in range(10):
        answer(compiles=0)
    assert files() == before


@but_static
def test_a_copied_and_renamed_model_hits(answer, entry, tmp_path):
    answer(compiles=0, model=shutil.copy(models.get(MODEL), tmp_path / "another name.gguf"))


def test_another_graph_misses_and_says_so(openvino, entry):
    run, _ = finish(start(openvino, "llama-f16"))
    assert re.match("the graph (differs|and the weights differ)", miss(run))


def test_another_build_misses_and_says_so(answer, entry, tmp_path):
    library = bytearray(PLUGIN.read_bytes())
    # The build ID follows its ELF note's type and owner.
    library[library.index(b"\3\0\0\0GNU\0") + 8] ^= 1
    (tmp_path / PLUGIN.name).write_bytes(library)
    run = answer(compiles=1, wrapper=["env", f"GGML_BACKEND_PATH={tmp_path / PLUGIN.name}"])
    assert miss(run).startswith("the plug-in build differs")


SPOILERS = {
    "damaged": lambda content: content[:-1000] + bytes([content[-1000] ^ 1]) + content[-999:],
    "truncated": lambda content: content[: len(content) // 2],
    "foreign": lambda content: b"not an entry\n" * 1000,
}


@but_static
@pytest.mark.parametrize("fault", SPOILERS)
def test_a_bad_entry_is_a_miss_with_a_reason_and_is_replaced(openvino, answer, entry, fault):
    entry.write_bytes(SPOILERS[fault](entry.read_bytes()))
    assert miss(answer(compiles=1)).startswith(f"{entry} is {fault}")
    answer(compiles=0)
    assert entries(openvino) == [entry]


def test_another_models_entry_under_this_ones_name_is_foreign(openvino, answer, entry):
    finish(start(openvino, "llama-f16"))
    [other] = set(entries(openvino)) - {entry}
    other.replace(entry)
    assert miss(answer(compiles=1)).startswith(f"{entry} is foreign")
    answer(compiles=0)


@pytest.mark.parametrize(
    ("moment", "written"),
    [(fcntl.DN_CREATE, False), (fcntl.DN_MODIFY, False), (fcntl.DN_RENAME, True)],
    ids=["created", "half-written", "renamed"],
)
def test_a_killed_writer_blocks_nobody_and_leaves_nothing_behind(openvino, answer, moment, written):
    openvino.cache.mkdir(0o700, parents=True)
    (openvino.cache / "ovcache.lock").touch()
    folder = os.open(openvino.cache, os.O_RDONLY)
    writer = start(openvino)
    # The kernel kills the writer, which holds the lock, on its way out of the call that changes the folder.
    fcntl.fcntl(folder, fcntl.F_SETOWN, writer.popen.pid)
    fcntl.fcntl(folder, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(folder, fcntl.F_NOTIFY, moment)
    assert writer.finish(check=False).status == -signal.SIGKILL
    os.close(folder)

    started = time.monotonic()
    answer(compiles=int(not written))
    assert time.monotonic() - started < 60, "it waited for the dead holder of the lock"
    assert sorted(file.suffix for file in openvino.cache.iterdir()) == [".lock", ".ovcache", ".stats"]


@but_static
def test_a_write_that_finds_no_room_costs_a_warning(openvino, answer):
    # A full disk takes privileges to make. This limit is less than an entry, and more than a log.
    assert "File too large" in warning(answer(compiles=1, wrapper=["prlimit", "--fsize=65536"]))
    assert {file.name for file in openvino.cache.iterdir()} == {"ovcache.lock", "ovcache.stats"}


@pytest.mark.full
@pytest.mark.targets("portable")
def test_a_passing_lack_of_memory_costs_no_entry(openvino):
    model = "smollm2-q4_0"
    finish(start(openvino, model))
    [entry] = entries(openvino)
    statuses = set()
    for mebibytes in range(600, 2600, 125):
        process = start(openvino, model, wrapper=["prlimit", f"--as={mebibytes << 20}"])
        statuses.add(process.finish(check=False).status == 0)
        assert entries(openvino) == [entry]
    assert statuses == {False, True}
    assert finish(start(openvino, model))[0].counters["compiles"] == 0


def test_a_read_only_folder_costs_a_warning(openvino, answer):
    openvino.cache.mkdir(0o500, parents=True)
    assert "Permission denied" in warning(answer(compiles=1, wrapper=AS_A_USER))
    assert entries(openvino) == []


def test_a_read_only_warm_cache_hits(openvino, answer, entry):
    for path in (*openvino.cache.iterdir(), openvino.cache):
        path.chmod(0o500)
    assert " W ggml-openvino" not in answer(compiles=0, wrapper=AS_A_USER).log


def test_a_missing_folder_is_made_and_an_impossible_one_costs_a_warning(answer, tmp_path):
    folder = tmp_path / "not/there/yet"
    answer(compiles=1, COMPILED_MODEL_CACHE_DIR=folder)
    answer(compiles=0, CACHE_DIR=folder)
    impossible = folder / "ovcache.lock/below-a-file"
    assert str(impossible) in warning(answer(compiles=1, COMPILED_MODEL_CACHE_DIR=impossible))


def test_the_folder_can_be_deleted_under_a_running_server(openvino):
    def with_adapter_at(scale):
        return ask(server, prompt(20), cache_prompt=False, lora=[{"id": 0, "scale": scale}]).values.tobytes()

    answers = []
    for _ in range(2):
        with serve(openvino, MODEL, "--lora", models.get("llama-lora")) as server:
            before = with_adapter_at(1)
            shutil.rmtree(openvino.cache)
            # The bare model is another program, which needs the folder again.
            answers.append(with_adapter_at(0))
            assert with_adapter_at(1) == before
        assert len(entries(openvino)) == 1
    assert answers[0] == answers[1]


def test_eight_processes_that_start_together_compile_once(openvino, uncached):
    processes = [start(openvino) for _ in range(8)]
    runs, logits = zip(*map(finish, processes), strict=True)
    assert sorted(run.counters["compiles"] for run in runs) == [0] * 7 + [1]
    assert set(logits) == {uncached}


def test_a_folder_that_others_can_write_to_is_refused(openvino, answer, entry):
    openvino.cache.chmod(0o777)
    run = answer(compiles=1)
    assert f"the folder {openvino.cache} is refused" in warning(run)
    assert run.counters["disk_writes"] == 0


def test_the_cap_evicts_the_least_recently_used(openvino, answer, entry):
    finish(start(openvino, "llama-f16"))
    [unused] = set(entries(openvino)) - {entry}
    answer(compiles=0)
    finish(start(openvino, "llama-bf16", CACHE_MAX_SIZE=entry.stat().st_size * 5 // 2))
    assert (entry.exists(), unused.exists(), len(entries(openvino))) == (True, False, 2)


@but_static
def test_with_cache_only_a_miss_is_a_clear_error(openvino, answer):
    run = openvino.complete(MODEL, settings={"COMPILED_MODEL_CACHE_ONLY": 1}, check=False)
    assert run.status > 0
    assert re.search(
        r" E ggml-openvino: .*the cache is empty.*GGML_OPENVINO_COMPILED_MODEL_CACHE_ONLY", run.log
    )
    answer(compiles=1)
    answer(compiles=0, COMPILED_MODEL_CACHE_ONLY=1)


def command(host, *words, status=0, wrapper=()):
    done = subprocess.run(
        [*wrapper, BUILD / "ggml-openvino", "cache", *words],
        env=llama.clean_environment() | {"XDG_CACHE_HOME": str(host.folder)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout) if "--json" in words else done.stdout


def test_the_command_describes_real_entries(openvino, answer):
    compiled = re.search(r"compiled (.*) in (\d+) ms", answer(compiles=1).log)
    answer(compiles=0)
    [listed] = command(openvino, "list", "--json")["entries"]
    assert [Path(listed["path"])] == entries(openvino)
    assert listed["description"] == compiled[1]
    assert listed["compile_seconds"] == int(compiled[2]) / 1000
    assert listed["size_bytes"] == Path(listed["path"]).stat().st_size
    assert listed["last_used"] >= listed["written"]
    parts = {"plug-in build", "OpenVINO version", "device", "target", "compile properties", "graph"}
    assert set(listed["key"]) == parts | (
        set() if openvino.target == "cpu" else {"capabilities", "codebooks", "weights"}
    )
    assert compiled[1] in command(openvino, "list")
    stats = command(openvino, "stats", "--json")
    assert (stats["entry_count"], stats["size_bytes"]) == (1, listed["size_bytes"])


def test_the_command_verifies_prunes_and_clears_real_entries(openvino, answer, entry):
    finish(start(openvino, "llama-f16"))
    [other] = set(entries(openvino)) - {entry}
    assert command(openvino, "verify", "--json")["bad_entries"] == []
    other.write_bytes(SPOILERS["damaged"](other.read_bytes()))
    assert [bad["path"] for bad in command(openvino, "verify", "--json", status=1)["bad_entries"]] == [
        str(other)
    ]
    assert command(openvino, "prune", "--json")["removed_count"] == 1
    answer(compiles=0)

    notes = openvino.cache / "notes.txt"
    notes.touch()
    assert command(openvino, "clear", "--json")["removed_count"] == 1
    assert notes.exists()
    answer(compiles=1)


def test_the_command_prunes_nothing_that_it_merely_cannot_read(openvino, answer, entry):
    entry.chmod(0)
    assert command(openvino, "prune", "--json", wrapper=AS_A_USER)["removed_count"] == 0
    assert command(openvino, "list", "--json", wrapper=AS_A_USER)["entries"][0]["status"] == "unreadable"
    entry.chmod(0o600)
    answer(compiles=0)
