# shellcheck shell=bash
# What the benchmark scripts share. They set $here to their folder first.

# fail MESSAGE [STATUS]
fail() {
  echo "${0##*/}: $1" >&2
  exit "${2:-1}"
}

find_compute_sanitizer() {
  PATH=$PATH${CUDA_HOME:+:$CUDA_HOME/bin}:/usr/local/cuda/bin command -v compute-sanitizer
}
