"""Converts a SmolLM2 or SmolLM3 checkpoint to GGUF: convert.py CHECKPOINT_DIR OUTPUT

llama.cpp's own converter needs PyTorch, which is gigabytes to install. These two families, in
bfloat16, need only numpy and gguf.
"""

import json
import struct
import sys
from pathlib import Path

import gguf
import numpy as np

# By a checkpoint's model type and vocabulary size: llama.cpp's names for its architecture and for how it splits text.
FAMILIES = {("llama", 49152): ("llama", "smollm"), ("smollm3", 128256): ("smollm3", "smaug-bpe")}


def add_shape(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_vocab_size(config["vocab_size"])


def add_tokenizer(writer, folder, splitter):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    vocab = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocab, key=vocab.get)
    # An added token, such as <think>, is matched whole only if it is not of the normal type.
    added = {
        token["content"]: gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
        for token in tokenizer["added_tokens"]
    }
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list(tokens)
    writer.add_token_types([added.get(token, gguf.TokenType.NORMAL) for token in tokens])
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def read_tensors(path):
    """Yields each tensor's name and raw bfloat16 bits, mapped from the file."""
    with path.open("rb") as file:
        (header_size,) = struct.unpack("<Q", file.read(8))
        header = json.loads(file.read(header_size))
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] != "BF16":
            sys.exit(f"{path}: {name} is {entry['dtype']}; only BF16 is supported.")
        offset = 8 + header_size + entry["data_offsets"][0]
        yield name, np.memmap(path, np.uint16, "r", offset, tuple(entry["shape"]))


def interleave(weights, heads):
    """Transformers rotates the two halves of a head; llama.cpp rotates adjacent pairs."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_tensors(writer, folder, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for source, bits in (tensor for shard in sorted(folder.glob("*.safetensors")) for tensor in read_tensors(shard)):
        name = names.get_name(source, try_suffixes=(".weight",))
        if source.endswith("q_proj.weight"):
            bits = interleave(bits, config["num_attention_heads"])
        elif source.endswith("k_proj.weight"):
            bits = interleave(bits, config["num_key_value_heads"])
        if bits.ndim == 1:  # llama.cpp wants norm weights in float32
            writer.add_tensor(name, (bits.astype(np.uint32) << 16).view(np.float32))
        else:
            writer.add_tensor(name, bits, raw_dtype=gguf.GGMLQuantizationType.BF16)


def convert(folder, output):
    config = json.loads((folder / "config.json").read_bytes())
    family = FAMILIES.get((config.get("model_type"), config.get("vocab_size")))
    if not family:
        sys.exit(f"{folder} is not a SmolLM2 or SmolLM3 model. For another family, give serve.sh a GGUF file.")
    architecture, splitter = family
    writer = gguf.GGUFWriter(output, architecture)
    add_shape(writer, config)
    add_tokenizer(writer, folder, splitter)
    add_tensors(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: convert.py CHECKPOINT_DIR OUTPUT")
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
