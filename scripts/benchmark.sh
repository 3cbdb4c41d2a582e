#!/usr/bin/env bash
# Runs gridsolve and its peers back to back on the same inputs, checks every answer, and prints the ratios.
# See --help, and docs/performance.md for the method.
set -euo pipefail
# shellcheck source=scripts/prepare.sh
source "$(dirname "$0")/prepare.sh"

install_build_packages libfftw3-dev libhypre-dev libopenmpi-dev openmpi-bin python3-h5py python3-pil \
  python3-scipy python3-venv
build_program
work=$root/build/benchmark
cmake -S "$root/scripts/benchmark/peers" -B "$work" --log-level=WARNING >&2
build "$work" all
if [[ " $* " == *" --devito "* && ! -d $work/devito ]]; then
  echo "Installing Devito from PyPI into $work/devito" >&2
  /usr/bin/python3 -m venv "$work/devito"
  "$work/devito/bin/pip" install --quiet devito >&2
fi
PYTHONPATH=$root/scripts exec /usr/bin/python3 -m benchmark "$@"
