"""Decodes batches as llama-bench does, and prints how far the mock GPU's trace has grown after each step."""

import json
import os
import sys
from pathlib import Path

from libllama import load_model, make_batch, open_context, open_library


def main(library, newer, plugin, device, model, batches, context):
    trace = Path(os.environ["MOCK_GPU_TRACE"])
    api = open_library(library, newer, plugin)
    loaded = load_model(api, model, device)
    opened = open_context(api, loaded, **context)
    sequences = context.get("sequences", 1)
    ends = []
    for size in batches:
        owners = [sequence for sequence in range(sequences) for _ in range(size)]
        outputs = sequences * [*(size - 1) * [False], True]
        assert api.llama_decode(opened, make_batch(len(owners) * [1], owners, outputs=outputs)) == 0
        api.llama_get_logits(opened)
        ends.append(trace.stat().st_size)
    api.llama_free(opened)
    print(json.dumps(ends))


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
