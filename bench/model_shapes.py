"""Writes a model of a real prover's shape with random weights, for timing.

Usage: model_shapes.py SHAPE TOKENIZER FOLDER, where TOKENIZER is SmolLM2's tokenizer.json.
"""

import json
import math
import random
import struct
import sys
from functools import cache
from pathlib import Path

# Qwen2.5's blocks, width, inner width, heads, key heads and vocabulary, and whether its output
# matrix is its embedding. BFS-Prover-V2-7B is the second.
SHAPES = {
    "1.5b": (28, 1536, 8960, 12, 2, 151936, True),
    "7b": (28, 3584, 18944, 28, 4, 152064, False),
}
POOL = 1 << 20


@cache
def pool(mean: float, deviation: float) -> bytes:
    """Normal numbers in bfloat16. Each row of weights is some run of these."""
    return b"".join(struct.pack("<f", random.gauss(mean, deviation))[2:] for _ in range(POOL))


def write_weights(path: Path, shapes: dict[str, list[int]]) -> None:
    header, end = {}, 0
    for name, shape in shapes.items():
        start, end = end, end + 2 * math.prod(shape)
        header[name] = {"dtype": "BF16", "shape": shape, "data_offsets": [start, end]}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    with path.open("wb") as file:
        file.write(struct.pack("<Q", len(text)) + text)
        for name, (*rows, columns) in shapes.items():
            numbers = pool(0, columns**-0.5) if rows else pool("norm" in name, 0.3)
            for _ in range(math.prod(rows)):
                start = 2 * random.randrange(POOL - columns)
                file.write(numbers[start : start + 2 * columns])


def write_model(shape: str, tokenizer_file: Path, folder: Path) -> None:
    layers, hidden, inner, heads, kv_heads, words, tied = SHAPES[shape]
    keys = hidden // heads * kv_heads
    block = {
        "input_layernorm.weight": [hidden],
        "self_attn.o_proj.weight": [hidden, hidden],
        "post_attention_layernorm.weight": [hidden],
        "mlp.gate_proj.weight": [inner, hidden],
        "mlp.up_proj.weight": [inner, hidden],
        "mlp.down_proj.weight": [hidden, inner],
    }
    for part, size in ("q", hidden), ("k", keys), ("v", keys):
        block[f"self_attn.{part}_proj.weight"] = [size, hidden]
        block[f"self_attn.{part}_proj.bias"] = [size]
    shapes = {f"model.layers.{i}.{name}": block[name] for i in range(layers) for name in block}
    shapes |= {"model.embed_tokens.weight": [words, hidden], "model.norm.weight": [hidden]}
    shapes |= {} if tied else {"lm_head.weight": [words, hidden]}
    folder.mkdir(parents=True, exist_ok=True)
    random.seed(0)
    write_weights(folder / "model.safetensors", shapes)

    tokenizer = json.loads(tokenizer_file.read_bytes())
    known = tokenizer["model"]["vocab"]
    known |= {f"Ġword{token}": token for token in range(len(known), words)}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    config = {
        "model_type": "qwen2",
        "num_hidden_layers": layers,
        "hidden_size": hidden,
        "intermediate_size": inner,
        "num_attention_heads": heads,
        "num_key_value_heads": kv_heads,
        "max_position_embeddings": 32768,
        "rms_norm_eps": 1e-6,
        "vocab_size": words,
        "tie_word_embeddings": tied,
        "bos_token_id": 1,
        "eos_token_id": 2,
    }
    (folder / "config.json").write_text(json.dumps(config))


if __name__ == "__main__":
    write_model(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
