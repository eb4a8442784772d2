"""Draws calls to libllama from a seed: decodes, rollbacks, copies, shifts, saves, restores and clears.

A small model of the cache keeps the calls valid, and says how long each sequence must be after each.
"""

import copy
import random
from collections import Counter
from dataclasses import dataclass, field

from tests.e2e.harness.library import STOCK_HOST
from tools.models import DESIGNS

SEQUENCES = 3
UBATCH = 128
# llama.cpp pads the cache's length to a multiple of this.
KV_PADDING = 256
# Every sequence has room for so many tokens, and no decode makes one longer.
ROOM = 2 * KV_PADDING


@dataclass(frozen=True)
class Setup:
    """An F32 model of `tools.models`, the options of its context, and the host."""

    family: str
    unified: bool
    flash: bool
    cache: str = "f16"
    # Whether layers with a sliding window get as large a cache as the others, or a small ring.
    full_window: bool = True
    # By how many tokens recurrent state can be rolled back.
    snapshots: int = 0
    package: str = STOCK_HOST

    def __post_init__(self):
        assert self.full_window or not self.unified, "shared cells are never reused, and would fill the ring"

    def __str__(self):
        words = [self.family, "unified" if self.unified else "separate", "flash" if self.flash else "plain"]
        options = {
            self.cache: self.cache != "f16",
            "ring": not self.full_window,
            "snapshots": self.snapshots,
            "newer": self.package != STOCK_HOST,
        }
        return "-".join(words + [word for word, chosen in options.items() if chosen])

    @property
    def model(self):
        return f"{self.family}-f32"

    @property
    def design(self):
        return DESIGNS[self.family]

    @property
    def recurrent(self):
        return any(key.startswith(("ssm.", "shortconv.", "wkv.")) for key in self.design.extra)

    @property
    def window(self):
        return self.design.extra.get("attention.sliding_window")

    @property
    def shifts(self):
        """llama.cpp cannot shift multi-section RoPE, nor caches of unequal sizes."""
        return self.full_window and "rope.dimension_sections" not in self.design.extra

    @property
    def kinds(self):
        """What the operations for this setup must cover."""
        batches = {"prompt", "token", "several sequences", "no outputs", "several ubatches", "long cache"}
        optional = {
            "rollback": not self.recurrent or self.snapshots,
            "refused rollback": self.recurrent,
            "shift": self.shifts,
        }
        always = {"copy", "remove", "restore", "restore all", "clear"}
        return batches | always | {kind for kind, allowed in optional.items() if allowed}

    def parameters(self):
        """The arguments of `libllama.open_context`."""
        options = {name: getattr(self, name) for name in ("unified", "flash", "full_window", "snapshots")}
        sizes = {"context": SEQUENCES * ROOM, "sequences": SEQUENCES, "ubatch": UBATCH}
        return options | sizes | {"cache": (self.cache, self.cache)}


@dataclass(frozen=True)
class Operation:
    """A method of `Context` in `operate_in_libllama.py`, and what must come of it."""

    call: str
    arguments: tuple
    # The lengths of the sequences afterwards.
    lengths: list
    succeeds: bool

    @property
    def outputs(self):
        return sum(self.arguments[3]) if self.call == "decode" else 0

    def __str__(self):
        if self.call != "decode":
            return f"{self.call}({', '.join(map(str, self.arguments))})"
        _, sequences, _, _ = self.arguments
        counts = ", ".join(f"{count} of sequence {owner}" for owner, count in Counter(sequences).items())
        return f"decode({counts}; outputs: {self.outputs})"


@dataclass(eq=False)
class Cell:
    """A token in the cache. Several sequences may hold the same one."""

    # It has once been outside its sliding window, so llama.cpp may have dropped it.
    expired: bool = False


@dataclass
class Sequence:
    # A cell's index is its position.
    cells: list = field(default_factory=list)
    # The kinds of operation that the sequence has been through since its last output.
    unseen: set = field(default_factory=set)


class Generator:
    """Each move adds a few operations, or none if the cache as it stands does not allow it."""

    def __init__(self, setup, seed):
        self.setup = setup
        self.random = random.Random(f"{setup} {seed}")
        self.operations = []
        self.sequences = [Sequence() for _ in range(SEQUENCES)]
        self.saved_sequences = {}
        self.saved_contexts = {}
        # llama.cpp moves the data of a shift, or of a copy between caches, only at the next decode. A save or
        # a restore before then would mix old data with new positions.
        self.pending = False
        # The kinds of operation on which some output depends.
        self.seen = set()

    def add(self, call, *arguments, succeeds=True):
        lengths = [len(sequence.cells) for sequence in self.sequences]
        self.operations.append(Operation(call, arguments, lengths, succeeds))

    def pick(self, least=0, most=ROOM):
        """A sequence of such a length, or None."""
        fitting = [i for i, sequence in enumerate(self.sequences) if least <= len(sequence.cells) <= most]
        return self.random.choice(fitting) if fitting else None

    def pick_cut(self, index):
        """A shorter length that the sequence can go on from, or None."""
        cells = self.sequences[index].cells
        lengths = [length for length in range(1, len(cells)) if not cells[length - 1].expired]
        return self.random.choice(lengths) if lengths else None

    def decode(self, counts, outputs, kinds=()):
        """`counts` has the tokens for each sequence. `outputs` is "none", "last", "some" or "all"."""
        owners = [index for index, count in counts.items() for _ in range(count)]
        if self.random.random() < 0.3:
            self.random.shuffle(owners)
        ends = {index: len(self.sequences[index].cells) + count for index, count in counts.items()}
        traits = {
            "prompt": max(counts.values()) > 1,
            "token": len(owners) == 1,
            "several sequences": len(counts) > 1,
            "no outputs": outputs == "none",
            "several ubatches": len(owners) > UBATCH,
            "long cache": max(ends.values()) > KV_PADDING,
        }
        chance = {"none": 0, "last": 0, "some": 0.3, "all": 1}[outputs]
        positions, wanted = [], []
        for index in owners:
            cells = self.sequences[index].cells
            positions.append(len(cells))
            cells.append(Cell())
            wanted.append(self.random.random() < chance or (outputs != "none" and len(cells) == ends[index]))
        for index in counts:
            sequence = self.sequences[index]
            sequence.unseen |= {*kinds, *(kind for kind, holds in traits.items() if holds)}
            if outputs != "none":
                self.seen |= sequence.unseen
                sequence.unseen = set()
            if self.setup.window:
                for cell in sequence.cells[: 1 - self.setup.window]:
                    cell.expired = True
        self.pending = False
        tokens = [self.random.randrange(self.setup.design.vocabulary) for _ in owners]
        self.add("decode", tokens, owners, positions, wanted)

    def decode_freely(self, counts):
        if all(len(self.sequences[index].cells) + count <= ROOM for index, count in counts.items()):
            self.decode(counts, self.random.choice(["none", "last", "last", "some", "all"]))

    def empty(self, index):
        if self.sequences[index].cells:
            self.sequences[index] = Sequence(unseen={"remove"})
            self.add("seq_rm", index, -1, -1)

    def token(self):
        self.decode_freely({self.pick(): 1})

    def prompt(self):
        self.decode_freely({self.pick(): self.random.randint(2, 40)})

    def long_prompt(self):
        """It takes a sequence to about where the cache's padded length changes. It is slow, and so rare."""
        index = self.pick(most=KV_PADDING - UBATCH - 10)
        if index is not None and not {"long cache", "several ubatches"} <= self.seen:
            end = KV_PADDING + self.random.randint(-4, 8)
            self.decode_freely({index: end - len(self.sequences[index].cells)})

    def several(self):
        indices = self.random.sample(range(SEQUENCES), self.random.randint(2, SEQUENCES))
        sizes = self.random.choice([[1], [1], [self.random.randint(2, 8)], [1, 1, 2, 5, 17]])
        self.decode_freely({index: self.random.choice(sizes) for index in indices})

    def speculate(self):
        """Checks a draft, takes back its end and goes on. Only so does recurrent state use its snapshots."""
        draft = self.random.randint(2, self.setup.snapshots + 1 if self.setup.snapshots else 6)
        index = self.pick(most=ROOM - draft)
        if index is None or "rollback" not in self.setup.kinds:
            return
        self.decode({index: draft}, "all")
        cells = self.sequences[index].cells
        del cells[-self.random.randrange(1, draft) :]
        self.add("seq_rm", index, len(cells), -1)
        self.decode({index: 1}, "all", {"rollback"})

    def roll_back(self):
        """Recurrent state refuses to go further back than its snapshots, and must then stay as it is."""
        index = self.pick()
        sequence, length = self.sequences[index], self.pick_cut(index)
        if length is None or len(sequence.cells) - length <= self.setup.snapshots:
            return
        if not self.setup.recurrent:
            del sequence.cells[length:]
        sequence.unseen.add("refused rollback" if self.setup.recurrent else "rollback")
        self.add("seq_rm", index, length, -1, succeeds=not self.setup.recurrent)

    def remove(self):
        self.empty(self.pick())

    def fork(self):
        """Only a unified cache without recurrent state can copy part of a sequence."""
        source, destination = self.random.sample(range(SEQUENCES), 2)
        cells = self.sequences[source].cells
        if not cells:
            return
        partly = self.setup.unified and not self.setup.recurrent and self.random.random() < 0.5
        length = self.pick_cut(source) if partly else None
        self.empty(destination)
        # Recurrent state is shared even where each sequence has its own cache.
        shared = self.setup.unified or self.setup.recurrent
        self.sequences[destination] = Sequence(cells[:length] if shared else copy.deepcopy(cells), {"copy"})
        self.pending |= not self.setup.unified
        self.add("seq_cp", source, destination, -1, length or -1)

    def shift(self):
        """Drops a stretch and closes the gap. No shared cell may move, as it would for all its owners."""
        index = self.pick(least=4)
        if index is None or not self.setup.shifts:
            return
        sequence = self.sequences[index]
        start, end = sorted(self.random.sample(range(len(sequence.cells)), 2))
        moved = set(sequence.cells[end:])
        if any(moved.intersection(other.cells) for other in self.sequences if other is not sequence):
            return
        self.add("seq_rm", index, start, end)
        del sequence.cells[start:end]
        sequence.unseen.add("shift")
        self.pending = True
        self.add("seq_add", index, end, -1, start - end)

    def save(self):
        index = self.pick(least=1)
        if index is not None and not self.pending:
            name = f"state-{len(self.operations)}"
            self.saved_sequences[name] = copy.deepcopy(self.sequences[index].cells)
            self.add("seq_get_data", name, index)

    def restore(self):
        if self.saved_sequences and not self.pending:
            name, index = self.random.choice(list(self.saved_sequences)), self.pick()
            self.sequences[index] = Sequence(copy.deepcopy(self.saved_sequences[name]), {"restore"})
            self.add("seq_set_data", name, index)

    def save_all(self):
        kept = self.pick(least=1)
        if kept is None or self.pending:
            return
        # Of several caches, the stock host restores only the last that holds anything, on any backend.
        if self.setup.package == STOCK_HOST and not self.setup.unified:
            for index in range(SEQUENCES):
                if index != kept:
                    self.empty(index)
        name = f"state-{len(self.operations)}"
        self.saved_contexts[name] = copy.deepcopy([sequence.cells for sequence in self.sequences])
        self.add("get_data", name)

    def restore_all(self):
        if self.saved_contexts and not self.pending:
            name = self.random.choice(list(self.saved_contexts))
            saved = copy.deepcopy(self.saved_contexts[name])
            self.sequences = [Sequence(cells, {"restore all"} if cells else set()) for cells in saved]
            self.add("set_data", name)

    def clear(self):
        if any(sequence.cells for sequence in self.sequences):
            self.sequences = [Sequence(unseen={"clear"} if old.cells else set()) for old in self.sequences]
            self.add("clear", self.random.random() < 0.5)


_WEIGHTS = {
    Generator.token: 8,
    Generator.prompt: 5,
    Generator.several: 8,
    Generator.long_prompt: 2,
    Generator.speculate: 1,
    Generator.roll_back: 3,
    Generator.remove: 1,
    Generator.fork: 3,
    Generator.shift: 3,
    Generator.save: 2,
    Generator.restore: 2,
    Generator.save_all: 1,
    Generator.restore_all: 1,
    Generator.clear: 1,
}


def generate(setup, seed, least):
    """At least so many operations, and as many more as it takes for an output to follow from every kind."""
    generator = Generator(setup, seed)
    moves = [move for move, weight in _WEIGHTS.items() for _ in range(weight)]
    for _ in range(100):
        for move in generator.random.sample(moves, len(moves)):
            move(generator)
            done = generator.operations
            if len(done) >= least and done[-1].outputs and generator.seen == setup.kinds:
                return done
    raise AssertionError(f"seed {seed} of {setup} never came to {setup.kinds - generator.seen}")
