"""Makes the calls of `harness/operations.py`, given as JSON, on one context.

Each call adds a line to the file `replies` and its outputs to `logits`, so a crash keeps those before it.
"""

import ctypes
import json
import sys
from pathlib import Path

from libllama import load_model, make_batch, open_context, open_library, vocabulary_size


class Context:
    """A method for each call, which returns what libllama does."""

    def __init__(self, api, model, parameters, logits):
        self.api = api
        self.handle = open_context(api, model, **parameters)
        self.memory = api.llama_get_memory(self.handle)
        self.sequences = range(parameters["sequences"])
        self.row_bytes = 4 * vocabulary_size(api, model)
        self.logits = logits
        self.states = {}

    def lengths(self):
        return [self.api.llama_memory_seq_pos_max(self.memory, sequence) + 1 for sequence in self.sequences]

    def decode(self, tokens, sequences, positions, outputs):
        status = self.api.llama_decode(self.handle, make_batch(tokens, sequences, positions, outputs))
        for index, wanted in enumerate(outputs):
            if wanted and status == 0:
                row = self.api.llama_get_logits_ith(self.handle, index)
                self.logits.write(ctypes.string_at(row, self.row_bytes))
        self.logits.flush()
        return status

    def seq_rm(self, sequence, start, end):
        return self.api.llama_memory_seq_rm(self.memory, sequence, start, end)

    def seq_cp(self, source, destination, start, end):
        return self.api.llama_memory_seq_cp(self.memory, source, destination, start, end)

    def seq_add(self, sequence, start, end, delta):
        return self.api.llama_memory_seq_add(self.memory, sequence, start, end, delta)

    def clear(self, data):
        return self.api.llama_memory_clear(self.memory, data)

    def seq_get_data(self, name, sequence):
        size = self.api.llama_state_seq_get_size(self.handle, sequence)
        self.states[name] = ctypes.create_string_buffer(size)
        return self.api.llama_state_seq_get_data(self.handle, self.states[name], size, sequence)

    def seq_set_data(self, name, sequence):
        state = self.states[name]
        return self.api.llama_state_seq_set_data(self.handle, state, len(state), sequence)

    def get_data(self, name):
        size = self.api.llama_state_get_size(self.handle)
        self.states[name] = ctypes.create_string_buffer(size)
        return self.api.llama_state_get_data(self.handle, self.states[name], size)

    def set_data(self, name):
        state = self.states[name]
        return self.api.llama_state_set_data(self.handle, state, len(state))


def main(library, newer, plugin, device, model, parameters, calls):
    api = open_library(library, newer, plugin)
    model = load_model(api, model, device)
    with Path("logits").open("wb") as logits, Path("replies").open("w") as replies:
        context = Context(api, model, parameters, logits)
        for name, arguments in calls:
            result = getattr(context, name)(*arguments)
            print(json.dumps([result, context.lengths()]), file=replies, flush=True)
    api.llama_free(context.handle)
    api.llama_model_free(model)


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
