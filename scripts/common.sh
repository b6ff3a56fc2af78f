# shellcheck shell=bash
# Sourced by the other scripts, which then run in the project's root.

set -euo pipefail
cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.."

# The Debian packages of the libraries that warpsan links.
# shellcheck disable=SC2034
readonly linked_packages=(libabsl-dev libbz2-dev libcli11-dev libdw-dev libelf-dev liblz4-dev
  liblzma-dev libpugixml-dev libre2-dev libspdlog-dev libzstd-dev nlohmann-json3-dev zlib1g-dev)

say() { echo "${0##*/}: $*" >&2; }

fail() {
  say "$@"
  exit 1
}

have() { command -v -- "$1" >/dev/null; }

# configure FOLDER makes one of the build folders below, if it is new. Once WARPSAN_WERROR has
# been set, the folder treats warnings as errors.
configure() {
  local options=()
  case $1 in
    build) ;;
    build-sanitize) options=(-DWARPSAN_SANITIZE=ON) ;;
    # One image for each major version: a cubin also runs on the later minor versions of its own.
    build-package) options=(-DWARPSAN_BUILD_TESTS=OFF
      '-DCMAKE_CUDA_ARCHITECTURES=75-real;80-real;90-real;100-real;110-real;120-real') ;;
  esac
  scripts/setup
  local strict=${WARPSAN_WERROR:+-DWARPSAN_WERROR=ON}
  if [[ ! -f $1/build.ninja && ! -f $1/Makefile ]]; then
    cmake -S . -B "$1" -G Ninja -DCUDAToolkit_ROOT="$(find_toolkit)" "${options[@]}" ${strict:+"$strict"}
  elif [[ -n $strict ]]; then
    cmake "$strict" "$1" >/dev/null
  fi
}

# build_in FOLDER TARGET...
build_in() {
  configure "$1"
  cmake --build "$1" --parallel "$(nproc)" --target "${@:2}"
}

# Prints the root of the CUDA toolkit.
find_toolkit() {
  local nvcc
  nvcc=$(PATH=${CUDA_HOME:+$CUDA_HOME/bin:}$PATH:/usr/local/cuda/bin command -v nvcc) ||
    fail "no CUDA toolkit: put nvcc 13.0 or later on PATH, or set CUDA_HOME"
  dirname -- "$(dirname -- "$(readlink -f -- "$nvcc")")"
}

# install_system_packages NAME... installs those Debian or Ubuntu packages that are missing.
install_system_packages() {
  if ! have apt-get; then
    say "no apt-get here, so it is up to you to have the equivalents of: $*"
    return
  fi
  local name missing=() as_root=()
  for name in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$name" 2>/dev/null) == installed ]] ||
      missing+=("$name")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    have sudo || fail "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
}

# install_wheels FOLDER REQUIREMENT... makes .deps/FOLDER of PyPI's packages.
install_wheels() {
  local target=$PWD/.deps/$1
  shift
  python3 -m pip --version >/dev/null 2>&1 || install_system_packages python3-pip
  say "installing $* from PyPI in $target"
  rm -rf -- "$target"
  PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check \
    --only-binary :all: --target "$target" "$@"
}

# install_conda_packages FOLDER SPECIFICATION... makes .deps/FOLDER of conda-forge's packages.
install_conda_packages() {
  local prefix=$PWD/.deps/$1 manager
  shift
  for manager in micromamba mamba conda; do
    have "$manager" || continue
    say "installing $* from conda-forge in $prefix"
    rm -rf -- "$prefix"
    "$manager" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
      --no-deps "$@" >/dev/null
    return
  done
  fail "cannot install $* from conda-forge: put micromamba, mamba or conda on PATH"
}
