"""llama.cpp's SYCL back end on a tiny random model: the GPU's logits must agree with its CPU back end's.

`token` decodes one token at a time, and `prompt` 40 at once.
"""
# mypy: disable-error-code="import-not-found"

import tempfile
from functools import partial
from typing import Any

import gguf
import numpy as np
from cyllama.llama import llama_cpp

from cases import main

WIDTH, HIDDEN, WORDS, CONTEXT = 256, 512, 128, 256
SHAPES = {
    "token_embd": (WORDS, WIDTH),
    "output": (WORDS, WIDTH),
    "blk.0.ffn_gate": (HIDDEN, WIDTH),
    "blk.0.ffn_up": (HIDDEN, WIDTH),
    "blk.0.ffn_down": (WIDTH, HIDDEN),
} | {f"blk.0.attn_{name}": (WIDTH, WIDTH) for name in ("q", "k", "v", "output")}
BATCHES = {"token": [[3], [7], [11]], "prompt": [list(range(40))]}


def write_model(file: str, kind: Any) -> None:
    writer, rng = gguf.GGUFWriter(file, "llama"), np.random.default_rng(1)
    writer.add_context_length(CONTEXT)
    writer.add_embedding_length(WIDTH)
    writer.add_block_count(1)
    writer.add_feed_forward_length(HIDDEN)
    writer.add_head_count(4)
    writer.add_head_count_kv(4)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_vocab_size(WORDS)
    writer.add_tokenizer_model("none")
    for name, shape in SHAPES.items():
        weights = rng.normal(0, 0.06, shape).astype("f4")
        writer.add_tensor(f"{name}.weight", gguf.quantize(weights, kind), raw_dtype=kind)
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        writer.add_tensor(f"{name}.weight", np.ones(WIDTH, "f4"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def logits(file: str, batches: list[list[int]], on_gpu: bool) -> Any:
    placing, running = llama_cpp.LlamaModelParams(), llama_cpp.LlamaContextParams()
    placing.n_gpu_layers = 99 if on_gpu else 0
    running.n_ctx, running.n_threads, running.n_threads_batch = CONTEXT, 1, 1
    running.offload_kqv = running.op_offload = on_gpu
    model = llama_cpp.LlamaModel(file, placing)
    context = llama_cpp.LlamaContext(model, running)
    for position, tokens in enumerate(batches):
        context.decode(llama_cpp.llama_batch_get_one(tokens, position))
    return np.array(context.get_logits_ith(-1))


def compare(kind: str, mode: str) -> None:
    llama_cpp.ggml_backend_load_all()
    assert llama_cpp.llama_supports_gpu_offload(), "there is no GPU back end"
    with tempfile.NamedTemporaryFile(suffix=".gguf") as file:
        write_model(file.name, gguf.GGMLQuantizationType[kind])
        want, got = (logits(file.name, BATCHES[mode], on_gpu) for on_gpu in (False, True))
    np.testing.assert_allclose(got, want, rtol=0, atol=0.05 * np.abs(want).max())


KINDS = ("F32", "F16", "Q8_0", "Q4_0")
main({f"{kind}-{mode}": partial(compare, kind, mode) for kind in KINDS for mode in BATCHES})
