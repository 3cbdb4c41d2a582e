#!/usr/bin/env bash
# Holds the modelled bytes against the last-level misses that cachegrind simulates. Needs valgrind.
# Cachegrind sees lines that are fetched or streamed, but no write-backs, so those are left out of the model's
# side. Each figure is the difference between two runs, which removes the set-up.
set -euo pipefail
gridsolve=${GRIDSOLVE:-$(dirname "$0")/../build/gridsolve}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Prints the simulated and the modelled bytes of one run.
traffic() {
  valgrind --tool=cachegrind --cache-sim=yes --LL=2097152,16,64 --cachegrind-out-file=/dev/null \
    "$gridsolve" run --threads 1 --no-field --force --quiet -o "$work/run.h5" "$@" 2>&1 |
    awk '/LLd misses/ { gsub(",", ""); printf "%.0f ", 64 * $4 }'
  "$gridsolve" inspect "$work/run.h5" --format json |
    awk '/"bytes_(read|streamed)"/ { sum += $2 } END { printf "%.0f\n", sum }'
}

compare() {
  local sweeps=$1
  shift
  { traffic --sweeps "$sweeps" "$@" && traffic --sweeps $((2 * sweeps)) "$@"; } | paste -sd ' ' |
    awk -v flags="$*" '{
      simulated = $3 - $1; modelled = $4 - $2; ratio = modelled / simulated
      printf "%12.1f %12.1f %6.2f  %s\n", simulated / 1e6, modelled / 1e6, ratio, flags
      exit (ratio < 0.75 || ratio > 1.25)
    }' || status=1
}

status=0
echo "simulated MB  modelled MB  ratio  flags"
compare 2 --size 2048 --method jacobi --fuse 1
compare 16 --size 2048 --method jacobi --fuse 16
compare 2 --size 1024 --method jacobi --fuse 1 --layout morton --block 32
compare 2 --size 1024 --method jacobi --fuse 1 --layout row-major --coefficients stored
compare 8 --size 1024 --method jacobi --fuse 8 --coefficients stored
compare 2 --size 1024 --method red-black --fuse 1
compare 8 --size 1024 --method red-black --fuse 8
compare 2 --size 1024 --method gauss-seidel --fuse 1
compare 8 --size 1024 --method gauss-seidel --fuse 8
compare 2 --size 2048 --method multigrid
compare 2 --size 1024 --method multigrid --set "equation.conductivity=1 + x"
exit $status
