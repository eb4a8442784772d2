"""Loads and frees one model while another lives.

Before, in between and after, it notes the length of the mock GPU's trace and how many temporary files
are mapped.
"""

import json
import os
import sys
from pathlib import Path

from libllama import load_model, make_batch, open_context, open_library


def main(library, newer, plugin, device, kept, freed):
    api = open_library(library, newer, plugin)
    notes = []

    def step(context):
        assert api.llama_decode(context, make_batch([1], [0])) == 0

    def note(context):
        """The trace is flushed at each wait."""
        step(context)
        files = sum("/var/tmp/" in line for line in Path("/proc/self/maps").read_text().splitlines())
        notes.append((Path(os.environ["MOCK_GPU_TRACE"]).stat().st_size, files))

    living = open_context(api, load_model(api, kept, device), context=256)
    for _ in range(3):
        step(living)
    note(living)
    model = load_model(api, freed, device)
    context = open_context(api, model, context=256)
    note(context)
    api.llama_free(context)
    api.llama_model_free(model)
    note(living)
    api.llama_free(living)
    print(json.dumps(notes))


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
