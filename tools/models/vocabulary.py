"""A made-up BPE vocabulary of any size.

Every token is whole ASCII characters, so whatever a random model says is valid UTF-8, which llama-server
insists on. Other characters in a prompt are dropped.
"""

import itertools
import string

import gguf

_CONTROL = ("<|endoftext|>", "<|im_start|>", "<|im_end|>")
# Byte-level BPE's spellings of a space and a line feed.
_WHITESPACE = "\u0120\u010a"
_CHARACTERS = _WHITESPACE + string.ascii_letters + string.digits + string.punctuation
_CHAT_TEMPLATE = (
    "{% for message in messages %}"
    "<|im_start|>{{ message['role'] }}\n{{ message['content'] }}<|im_end|>\n"
    "{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def add_vocabulary(writer: gguf.GGUFWriter, size: int) -> None:
    all_words = (
        "".join(letters)
        for length in itertools.count(2)
        for letters in itertools.product(string.ascii_lowercase, repeat=length)
    )
    words = list(itertools.islice(all_words, size - len(_CONTROL) - len(_CHARACTERS)))
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list([*_CONTROL, *_CHARACTERS, *words])
    writer.add_token_types(
        [gguf.TokenType.CONTROL if index < len(_CONTROL) else gguf.TokenType.NORMAL for index in range(size)]
    )
    writer.add_token_merges([f"{word[:-1]} {word[-1]}" for word in words])
    writer.add_bos_token_id(_CONTROL.index("<|im_start|>"))
    writer.add_eos_token_id(_CONTROL.index("<|im_end|>"))
    writer.add_add_bos_token(False)
    writer.add_chat_template(_CHAT_TEMPLATE)
