"""Carries out a plan of `harness/library.py`, given as JSON, and leaves the logits in its working folder."""

import ctypes
import itertools
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from libllama import NO_POOLING, load_model, make_batch, open_context, open_library, vocabulary_size


def open_job(api, model, job):
    return open_context(
        api,
        model,
        context=max(1024, sum(map(sum, job["batches"]))),
        sequences=max(map(len, job["batches"])),
        pooling=NO_POOLING if job["embeddings"] else None,
        **{name: job[name] for name in ("cache", "rope_base", "unified", "flash", "embeddings")},
    )


def next_batch(counts, tokens):
    """It has so many tokens of each sequence, and asks for the output of all."""
    sequences = [index for index, count in enumerate(counts) for _ in range(count)]
    return make_batch(list(itertools.islice(tokens, len(sequences))), sequences)


def steps(api, model, job, output):
    """Yields after each batch."""
    context = open_job(api, model, job)
    vocabulary = vocabulary_size(api, model)
    tokens = (number % vocabulary for number in itertools.count(len(job["batches"]), 7919))
    if job["embeddings"]:
        read, width = api.llama_get_embeddings, api.llama_model_n_embd_out(model)
    else:
        read, width = api.llama_get_logits, vocabulary

    if api.llama_model_has_encoder(model):
        assert api.llama_encode(context, next_batch(job["batches"][0], tokens)) == 0
    with output.open("wb") as file:
        for counts in job["batches"]:
            assert api.llama_decode(context, next_batch(counts, tokens)) == 0
            file.write(ctypes.string_at(read(context), 4 * sum(counts) * width))
            yield
    api.llama_free(context)


def main(library, newer, plugin, device, stages, threads):
    api = open_library(library, newer, plugin)
    for number, stage in enumerate(stages):
        paths = dict.fromkeys(job["model"] for job in stage)
        models = {path: load_model(api, path, device) for path in paths}
        contexts = [
            steps(api, models[job["model"]], job, Path(f"logits-{number}-{index}"))
            for index, job in enumerate(stage)
        ]
        if threads:
            with ThreadPoolExecutor(len(contexts)) as pool:
                list(pool.map(list, contexts))
        else:
            list(itertools.zip_longest(*contexts))
        for model in models.values():
            api.llama_model_free(model)


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
