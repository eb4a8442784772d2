"""Prints a greedy answer from xllamacpp, whose ggml is inside its one extension module: MODEL."""

import sys

import xllamacpp


def main(model):
    params = xllamacpp.CommonParams()
    params.model.path = model
    params.n_ctx = 512
    params.hostnames = ["127.0.0.1"]
    question = {"role": "user", "content": "What is the capital of France?"}
    reply = xllamacpp.Server(params).handle_chat_completions(
        {"messages": [question], "max_tokens": 8, "temperature": 0}
    )
    print(reply["choices"][0]["message"]["content"])


if __name__ == "__main__":
    main(*sys.argv[1:])
