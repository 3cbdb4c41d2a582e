#!/usr/bin/env bash
# Installs a build in each of the three ways into a scratch folder, and there solves an example and runs a sweep.
# With --clone it also builds and installs a fresh clone of this checkout, which takes minutes.
set -euo pipefail

if [[ $# -lt 1 || ! -f $1/CPackConfig.cmake || ${2:---clone} != --clone ]]; then
  echo "usage: $0 BUILD_DIRECTORY [--clone [CMAKE_OPTION...]]" >&2
  exit 2
fi
checkout=$(realpath "$(dirname "$0")/..")
build=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Runs what is installed under a prefix, from an empty folder.
try_prefix() (
  prefix=$1
  example=$prefix/share/gridsolve/configs/plate.yaml
  cd "$(mktemp -d -p "$scratch")"
  "$prefix/bin/gridsolve" --version
  "$prefix/bin/gridsolve" run "$example" --size 65 --quiet
  "$prefix/bin/gridsolve" inspect plate.h5 | grep -w converged >/dev/null
  "$prefix/share/gridsolve/scripts/sweep.sh" "$example" --layouts row-major,blocked --blocks 32x8 --sizes 65 \
    --out sweep -- --method jacobi --sweeps 10 >/dev/null
  [[ $(wc -l <sweep/summary.csv) -eq 3 ]]
  echo "works: ${prefix#"$scratch"/}"
)

cmake --install "$build" --prefix "$scratch/cmake install" >/dev/null
try_prefix "$scratch/cmake install"

cpack --config "$build/CPackConfig.cmake" -B "$scratch/packages" >/dev/null
mkdir "$scratch/tarball"
tar -xf "$scratch"/packages/*.tar.gz -C "$scratch/tarball" --strip-components=1
try_prefix "$scratch/tarball"

dpkg-deb --field "$scratch"/packages/*.deb Depends | grep libgomp
dpkg-deb --extract "$scratch"/packages/*.deb "$scratch/deb"
try_prefix "$scratch/deb/usr"

if [[ $# -ge 2 ]]; then
  git clone --quiet "file://$checkout" "$scratch/source"
  cmake -S "$scratch/source" -B "$scratch/source/build" -DGRIDSOLVE_TESTS=OFF "${@:3}" >/dev/null
  cmake --build "$scratch/source/build" --parallel "$(nproc)" >/dev/null
  cmake --install "$scratch/source/build" --prefix "$scratch/clone" >/dev/null
  rm -rf "$scratch/source"
  try_prefix "$scratch/clone"
fi
