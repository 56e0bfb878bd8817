"""tiny.py OUT TEMPLATE: write a llama model whose few weights are set here, not trained.

Each token depends only on the one before. It says "ok" and stops. When the server's grammar
forbids stopping, it opens a tool call, and closes every string and object as soon as it may.
"""

import sys
from pathlib import Path

import gguf
import numpy as np

WIDTH, HIDDEN = 64, 128
END, CALL = "<|im_end|>", "<tool_call>"
kind = gguf.TokenType
vocabulary = (
    [("<unk>", kind.UNKNOWN), ("<s>", kind.CONTROL), (END, kind.CONTROL), ("<|im_start|>", kind.CONTROL)]
    + [(f"<0x{byte:02X}>", kind.BYTE) for byte in range(256)]
    + [("\u2581", kind.NORMAL), (CALL, kind.USER_DEFINED)]
)
names = [name for name, _ in vocabulary]


def token(text: str) -> int:
    return names.index(text if len(text) > 1 else f"<0x{ord(text):02X}>")


# Channel 0 is always on and ranks the tokens. Each other channel says what follows one token.
embedding = np.zeros((len(names), WIDTH), "f4")
output = np.zeros((len(names), WIDTH), "f4")
embedding[:, 0] = 1
output[:, 0] = -9
output[token("!") : token("~"), 0] = 0
for text, rank in {END: 9, '"': 5, "}": 3, "]": 3, "<": 2, ",": 1}.items():
    output[token(text), 0] = rank
follows = {"\n": ["o"], "o": ["k"], "k": [END, CALL], CALL: ["\n"]}
for channel, (before, choices) in enumerate(follows.items(), start=1):
    embedding[token(before), channel] = 1
    output[[token(after) for after in choices], channel] = 30

model = gguf.GGUFWriter(sys.argv[1], "llama")
model.add_context_length(131072)
model.add_embedding_length(WIDTH)
model.add_feed_forward_length(HIDDEN)
model.add_block_count(1)
model.add_head_count(2)
model.add_head_count_kv(2)
model.add_layer_norm_rms_eps(1e-5)
model.add_rope_dimension_count(WIDTH // 2)
model.add_tokenizer_model("llama")
model.add_token_list(names)
model.add_token_scores([0.0] * len(names))
model.add_token_types([int(kind) for _, kind in vocabulary])
model.add_add_space_prefix(False)
model.add_unk_token_id(token("<unk>"))
model.add_bos_token_id(token("<s>"))
model.add_eos_token_id(token(END))
model.add_chat_template(Path(sys.argv[2]).read_text(encoding="utf-8"))
model.add_tensor("token_embd.weight", embedding)
model.add_tensor("output.weight", output)
for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
    model.add_tensor(f"{name}.weight", np.ones(WIDTH, "f4"))
shapes = {f"attn_{name}": (WIDTH, WIDTH) for name in ("q", "k", "v", "output")}
shapes |= {"ffn_gate": (HIDDEN, WIDTH), "ffn_up": (HIDDEN, WIDTH), "ffn_down": (WIDTH, HIDDEN)}
for name, shape in shapes.items():
    model.add_tensor(f"blk.0.{name}.weight", np.zeros(shape, "f4"))
model.write_header_to_file()
model.write_kv_data_to_file()
model.write_tensors_to_file()
model.close()
