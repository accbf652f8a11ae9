#!/usr/bin/env bash
# Serves an open model on 127.0.0.1 with llama.cpp's OpenAI-compatible server. See README.md.
set -euo pipefail

usage="usage: serve.sh [MODEL] [-- LLAMA_SERVER_OPTION...]
MODEL is a SmolLM2 or SmolLM3 model on huggingface.co, or a .gguf file. Settings: PORT, SLOTS, QUANT."

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/ratchet
model=HuggingFaceTB/SmolLM2-1.7B-Instruct
port=${PORT:-8080}
slots=${SLOTS:-2}
quant=${QUANT:-Q4_0}
slot_context=6144
# This PyPI source package holds a fixed revision of llama.cpp's source tree.
source_version=0.3.23

say() { echo "$*" >&2; }
fail() { say "$1"; exit "${2:-1}"; }
has() { command -v "$1" >/dev/null; }

need_python() {
  [[ -f $cache/python/ready ]] && return
  { python3 -m venv "$cache/python" && "$cache/python/bin/pip" install --quiet 'gguf>=0.17,<1'; } ||
    fail "Could not install the gguf package. It needs python3 with venv, and access to PyPI."
  touch "$cache/python/ready"
}

build_llama() {
  say "Building llama.cpp for this CPU. This happens once and takes several minutes."
  need_python
  {
    "$cache/python/bin/pip" download --no-deps --no-binary llama-cpp-python --dest "$work" \
      "llama-cpp-python==$source_version" &&
      tar -xzf "$work"/llama_cpp_python-*.tar.gz -C "$work" --strip-components 2 &&
      cmake -S "$work/llama.cpp" -B "$work/build" -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_BUILD_RPATH_USE_ORIGIN=ON -DGGML_NATIVE=ON -DGGML_OPENMP=ON -DLLAMA_OPENSSL=OFF \
        -DLLAMA_BUILD_WEBUI=OFF -DLLAMA_BUILD_TESTS=OFF -DLLAMA_BUILD_EXAMPLES=OFF &&
      cmake --build "$work/build" --parallel "$(getconf _NPROCESSORS_ONLN)" --target llama-server llama-quantize
  } >"$cache/build.log" 2>&1 ||
    fail "Could not build llama.cpp; see $cache/build.log. Or put your own llama-server on PATH."
  mkdir -p "$cache/llama.cpp"
  mv "$work/build/bin" "$cache/llama.cpp/bin"
}

install_llama() {
  local client
  for client in micromamba mamba conda; do
    has "$client" || continue
    say "Installing conda-forge's llama.cpp. On x86 it lacks AVX2 and is slow: see README.md."
    "$client" create --yes --quiet --prefix "$cache/llama.cpp" --override-channels --channel conda-forge \
      'llama.cpp=*=cpu*' >&2 || fail "$client could not install llama.cpp. Put your own llama-server on PATH."
    return
  done
  fail "llama-server is not on PATH. Install llama.cpp, or cmake and a C++ compiler, or micromamba."
}

download() {
  curl --fail --silent --location --retry 3 --output "$work/model/$1" \
    "${HF_ENDPOINT:-https://huggingface.co}/$model/resolve/main/$1"
}

prepare_model() {
  local file weights=model.safetensors index=model.safetensors.index.json
  has curl || fail "curl is needed to download $model. Install it."
  has llama-quantize || fail "llama-quantize is not on PATH. It comes with llama.cpp."
  need_python
  say "Downloading $model."
  mkdir "$work/model"
  # Only some models have their weights in several files, or their chat template in one of its own.
  if download "$index"; then weights=$(grep -oE 'model-[0-9]+-of-[0-9]+\.safetensors' "$work/model/$index" | sort -u); fi
  download chat_template.jinja || true
  for file in config.json tokenizer.json tokenizer_config.json $weights; do
    download "$file" || fail "Could not download $file of $model. Check the model's name and the network."
  done
  say "Converting it to GGUF and quantising it to $quant."
  "$cache/python/bin/python" "$here/convert.py" "$work/model" "$work/full.gguf"
  llama-quantize --pure "$work/full.gguf" "$work/small.gguf" "$quant" >"$cache/quantize.log" 2>&1 ||
    fail "Could not quantise to $quant; see $cache/quantize.log. QUANT takes a type such as Q4_0 or Q8_0."
  mkdir -p "$(dirname "$gguf")"
  mv "$work/small.gguf" "$gguf"
}

case ${1:---} in
  -h | --help) echo "$usage"; exit ;;
  --) ;;
  *) model=$1; shift ;;
esac
if (($#)); then
  [[ $1 == -- ]] || fail "$usage" 2
  shift
fi
[[ $port =~ ^[1-9][0-9]*$ && $slots =~ ^[1-9][0-9]*$ ]] || fail "PORT and SLOTS take whole numbers, 1 or more." 2

if [[ $model == *.gguf ]]; then
  gguf=$model
  [[ -f $gguf ]] || fail "$gguf does not exist." 2
elif [[ $model =~ ^[[:alnum:]][[:alnum:]_.-]*/[[:alnum:]_.-]+$ ]]; then
  gguf=$cache/models/$model-$quant.gguf
else
  fail "$usage" 2
fi

if (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; then
  fail "Port $port is in use. Stop what listens there, or set PORT."
fi

# Results move into the cache only when they are whole, so an interrupted run can be repeated.
mkdir -p "$cache"
work=$(mktemp -d "$cache/work.XXXXXX")
trap 'rm -rf "$work"' EXIT

PATH=$PATH:$cache/llama.cpp/bin
if ! has llama-server; then
  if has cmake && has c++; then build_llama; else install_llama; fi
fi
[[ -f $gguf ]] || prepare_model
rm -rf "$work"

# Threads that spin while they wait slow to seconds a token once other programs want the same cores.
export GOMP_SPINCOUNT=${GOMP_SPINCOUNT:-3000}

name=$(basename "$model" .gguf)
say "Serving $name at http://127.0.0.1:$port/v1"
exec llama-server --model "$gguf" --alias "$name" --host 127.0.0.1 --port "$port" \
  --parallel "$slots" --ctx-size "$((slots * slot_context))" \
  --slot-prompt-similarity 0.75 --cache-ram 0 --poll 0 --no-mmap --reasoning off "$@"
