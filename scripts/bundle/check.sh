#!/usr/bin/env bash
# check.sh [SIDE]: checks gridsolve on this machine's GPU and measures it, in under eight minutes.
# The benchmark's grid is SIDE x SIDE, 16384 by default, which takes 16 GB on the GPU and on the host.
set -uo pipefail

here=$(cd "$(dirname "$0")" && pwd)
failed=0

report() {
  printf '%-34s%s\n' "$1" "$2"
}

# step NAME SECONDS COMMAND...: one row of the table. What a failed step printed goes to stderr.
step() {
  local name=$1 limit=$2 start=$SECONDS output status
  output=$(timeout --kill-after=2 "$limit" "${@:3}" 2>&1)
  status=$?
  if ((status == 0)); then
    report "$name" "passed in $((SECONDS - start)) s"
    return
  fi
  failed=1
  if ((status == 124)); then report "$name" "UNFINISHED after $limit s"; else report "$name" FAILED; fi
  tail -n 40 <<<"$output" >&2
  return 1
}

# The limits add up to 460 s. Without a sound back end, the rest would mean nothing.
step verify 80 "$here/bin/gridsolve" verify --backend cuda || exit 1

sanitizer=$(PATH=$PATH:/usr/local/cuda/bin command -v compute-sanitizer)
for tool in memcheck:40 racecheck:80 synccheck:30 initcheck:30; do
  name="compute-sanitizer ${tool%:*}"
  if [[ -z $sanitizer ]]; then
    report "$name" "skipped: not installed"
  else
    step "$name" "${tool#*:}" "$sanitizer" --tool "${tool%:*}" --error-exitcode 9 \
      "$here/bin/gridsolve" verify --backend cuda --quick
  fi
done

echo
if ! timeout --kill-after=2 200 "$here/bin/gpu_benchmark" "$@"; then
  failed=1
  report benchmark "FAILED or unfinished"
fi
exit "$failed"
