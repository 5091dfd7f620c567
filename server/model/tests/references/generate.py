"""Write what PyTorch computes, for the parity tests to compare with.

    python generate.py                          the committed references, in this folder
    python generate.py --shapes 7b --out DIR    real shapes with random weights, on a GPU

Needs torch, transformers and sentencepiece. The tests themselves need none of them.
"""

import argparse
import io
import json
from pathlib import Path
from typing import Any

import sentencepiece
import torch
from safetensors.torch import save_file
from torch.nn import functional
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT = "a b : ℕ\nh₀ : a ≤ 12 * b\n⊢ a < b + 100  ∨ (a, b).1 = a\n---\n"
# Logits are kept for this many tokens of the vocabulary, so that the references stay small.
COLUMNS = 512


def shape(family: str, sizes: tuple[int, ...], **more: Any) -> dict[str, Any]:
    names = (
        "num_hidden_layers hidden_size intermediate_size num_attention_heads "
        "num_key_value_heads vocab_size"
    )
    return {"model_type": family, **dict(zip(names.split(), sizes, strict=True)), **more}


TINY = (3, 64, 32, 4, 2, 320)
STRETCH = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 4.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}
SHAPES = {
    "llama": shape("llama", TINY, rope_parameters=STRETCH),
    "qwen2": shape("qwen2", TINY, tie_word_embeddings=True),
    "qwen3": shape("qwen3", TINY, head_dim=32, tie_word_embeddings=True),
    "135m": shape("llama", (30, 576, 1536, 9, 3, 49152), tie_word_embeddings=True),
    "0.6b": shape("qwen3", (28, 1024, 3072, 16, 8, 151936), head_dim=128),
    "1.5b": shape("qwen2", (28, 1536, 8960, 12, 2, 151936), tie_word_embeddings=True),
    "7b": shape("qwen2", (28, 3584, 18944, 28, 4, 152064)),
}


def randomise(name: str, weight: torch.Tensor) -> torch.Tensor:
    """Values at which every weight matters, unlike the ones and zeros of a new model."""
    noise = torch.randn(weight.shape, device=weight.device)
    if weight.dim() == 2:
        return (noise / weight.shape[1] ** 0.5).bfloat16()
    return (0.3 * noise + ("norm" in name)).bfloat16()


def record(folder: Path, tokens: torch.Tensor, hidden: int, layers: int, run: Any) -> None:
    """`run(shifts)` gives the residual stream after each block, and the logits."""
    shifts = torch.zeros(layers, hidden)
    shifts[layers // 2 : layers // 2 + 2] = 0.5 * torch.randn(2, hidden)
    out = {"tokens": tokens, "shifts": shifts}
    for name, added in (("plain", 0 * shifts), ("steered", shifts)):
        streams, logits = run(added.to(tokens.device))
        out[f"{name}.residuals"] = torch.stack([stream[-1] for stream in streams])
        out[f"{name}.logits"] = logits[-8:, :COLUMNS]
    folder.mkdir(parents=True, exist_ok=True)
    out = {name: tensor.cpu().contiguous() for name, tensor in out.items()}
    save_file(out, folder / "reference.safetensors")


def record_transformers(folder: Path, model: Any, tokens: torch.Tensor) -> None:
    def run(shifts: torch.Tensor) -> tuple[list[torch.Tensor], torch.Tensor]:
        streams: list[torch.Tensor] = []

        def steer(_block: Any, _input: Any, output: torch.Tensor) -> torch.Tensor:
            streams.append(output[0] + shifts[len(streams)])
            return streams[-1][None]

        hooks = [block.register_forward_hook(steer) for block in model.model.layers]
        logits = model(tokens[None]).logits[0]
        for hook in hooks:
            hook.remove()
        return streams, logits

    record(folder, tokens, model.config.hidden_size, model.config.num_hidden_layers, run)


def random_model(folder: Path, settings: dict[str, Any], device: str) -> None:
    config = AutoConfig.for_model(**settings, max_position_embeddings=4096)
    with torch.device(device):
        model = AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
    for name, weight in model.named_parameters():
        weight.copy_(randomise(name, weight))
    # The tiny llama comes in shards, as large models do.
    model.save_pretrained(folder, max_shard_size="120KB" if settings == SHAPES["llama"] else "5GB")
    (folder / "generation_config.json").unlink()
    tokens = torch.randint(config.vocab_size, (40,), device=device)
    record_transformers(folder, model.float(), tokens)


def internlm2(folder: Path) -> None:
    """InternLM2 is not in transformers, so this computes it from its own layout."""
    layers, hidden, inner, heads, kv_heads, vocabulary = TINY
    size, group = hidden // heads, heads // kv_heads
    block = {
        "attention_norm": (hidden,),
        "attention.wqkv": ((heads + 2 * kv_heads) * size, hidden),
        "attention.wo": (hidden, hidden),
        "ffn_norm": (hidden,),
        "feed_forward.w1": (inner, hidden),
        "feed_forward.w3": (inner, hidden),
        "feed_forward.w2": (hidden, inner),
    }
    shapes = {
        f"model.layers.{i}.{name}": dims for i in range(layers) for name, dims in block.items()
    }
    shapes |= dict.fromkeys(("model.tok_embeddings", "output"), (vocabulary, hidden))
    shapes["model.norm"] = (hidden,)
    stored = {f"{name}.weight": randomise(name, torch.empty(dims)) for name, dims in shapes.items()}
    tokens = torch.randint(vocabulary, (40,))
    angles = torch.outer(torch.arange(len(tokens)), 1e6 ** -(torch.arange(0, size, 2) / size))

    def apply(name: str, x: torch.Tensor) -> torch.Tensor:
        weight = stored[f"{name}.weight"].float()
        return (
            x @ weight.T if weight.dim() == 2 else functional.rms_norm(x, (hidden,), weight, 1e-5)
        )

    def rotate(x: torch.Tensor) -> torch.Tensor:
        turned = torch.complex(*x.chunk(2, -1)) * torch.exp(1j * angles)
        return torch.cat((turned.real, turned.imag), -1)

    def run(shifts: torch.Tensor) -> tuple[list[torch.Tensor], torch.Tensor]:
        x, streams = stored["model.tok_embeddings.weight"][tokens].float(), []
        for i in range(layers):
            own = f"model.layers.{i}."
            fused = apply(own + "attention.wqkv", apply(own + "attention_norm", x))
            fused = fused.view(-1, kv_heads, group + 2, size).permute(1, 2, 0, 3)
            query, key, value = fused[:, :group], fused[:, -2:-1], fused[:, -1:]
            attended = functional.scaled_dot_product_attention(
                rotate(query), rotate(key), value, is_causal=True, enable_gqa=True
            )
            x = x + apply(own + "attention.wo", attended.permute(2, 0, 1, 3).flatten(1))
            normed = apply(own + "ffn_norm", x)
            gate, up = (apply(own + f"feed_forward.{name}", normed) for name in ("w1", "w3"))
            x = x + apply(own + "feed_forward.w2", functional.silu(gate) * up) + shifts[i]
            streams.append(x)
        return streams, apply("output", apply("model.norm", x))

    record(folder, tokens, hidden, layers, run)
    torch.save(stored, folder / "pytorch_model.bin")
    config = shape("internlm2", TINY, max_position_embeddings=4096, rms_norm_eps=1e-5)
    config |= {"rope_theta": 1e6, "rope_scaling": {"type": "dynamic", "factor": 2.0}}
    write_json(folder / "config.json", config | {"bos_token_id": 1, "eos_token_id": 2})


def sentencepiece_model(folder: Path, space_prefix: bool) -> None:
    """A tiny tokenizer, with SentencePiece's own tokens for TEXT."""
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["a b h ⊢ goal tactic state the next --- by simp theorem"] * 9),
        model_writer=model,
        model_type="bpe",
        vocab_size=TINY[-1],
        byte_fallback=True,
        add_dummy_prefix=space_prefix,
        remove_extra_whitespaces=False,
        normalization_rule_name="identity",
        user_defined_symbols=["[UNUSED]"],
        minloglevel=2,
    )
    (folder / "tokenizer.model").write_bytes(model.getvalue())
    marker = {"3": {"content": "<|im_end|>", "special": True}}
    write_json(folder / "tokenizer_config.json", {"added_tokens_decoder": marker})
    text = "the next tactic theorem\n" + TEXT
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    write_json(
        folder / "tokens.json", {"text": text, "tokens": processor.encode(text, add_bos=True)}
    )


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, ensure_ascii=False) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES)
    parser.add_argument("--out", type=Path, default=Path(__file__).parent)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    if arguments.shapes:
        for name in arguments.shapes:
            random_model(arguments.out / name, SHAPES[name], "cuda")
        return
    for name in ("llama", "qwen2", "qwen3"):
        random_model(arguments.out / name, SHAPES[name], "cpu")
    internlm2(arguments.out / "internlm2")
    sentencepiece_model(arguments.out / "llama", space_prefix=True)
    sentencepiece_model(arguments.out / "internlm2", space_prefix=False)
    tokens = AutoTokenizer.from_pretrained(SMOL)(TEXT).input_ids
    smol = AutoModelForCausalLM.from_pretrained(SMOL, dtype=torch.float32)
    record_transformers(arguments.out / "smollm2", smol, torch.tensor(tokens))
    write_json(arguments.out / "smollm2" / "tokens.json", {"text": TEXT, "tokens": tokens})


if __name__ == "__main__":
    main()
