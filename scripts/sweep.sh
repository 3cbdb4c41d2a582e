#!/usr/bin/env bash
# Runs one problem under every combination of settings, then ranks, checks and plots the runs.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")

usage() {
  cat <<'TEXT'
Usage: sweep.sh [CONFIG.yaml] --out DIR [axes] [--repeat N] [--no-plots] [-- flags of `gridsolve run`]

Each axis is a list with commas. With no axis at all, every layout is run with five block shapes.
  --layouts row-major,blocked,morton    --blocks 32,256x32,auto    --threads 1,2    --fuse 1,8,auto
  --sizes 1024,4096x2048    --methods jacobi,sor    --partitions strips,tiles    --cuda-threads 32x8,64x4

Unless the config or a flag chooses a method, each run is 100 Jacobi sweeps with --fuse 1.
DIR gets one .h5 a run, summary.csv, machine.json and the plots. A finished run with the same settings is
skipped; one with other settings is moved to DIR/superseded. GRIDSOLVE names another program to run.

Exit status: 0 done; 1 a run failed, or the fields differ; 2 bad input.
TEXT
}

say() { printf '%s\n' "$*" >&2; }
refuse() { say "sweep.sh: $*" && exit 2; }

declare -A flag_of=([--sizes]=--size [--methods]=--method [--layouts]=--layout [--blocks]=--block
  [--threads]=--threads [--fuse]=--fuse [--partitions]=--partition [--cuda-threads]=--cuda-threads)
axes=(--sizes --methods --layouts --blocks --threads --fuse --partitions --cuda-threads)
declare -A lists=() planned=()
config=() run_flags=() defaults=() repeat=() combinations=() results=() failures=()
out='' plots=true

read_arguments() {
  while (($#)); do
    case $1 in
      -h | --help) usage && exit ;;
      --) shift && run_flags=("$@") && break ;;
      --no-plots) plots=false ;;
      --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
      -*)
        [[ $1 == --out || $1 == --repeat || -n ${flag_of[$1]:-} ]] ||
          refuse "unknown flag '$1'; see --help. Flags of \`gridsolve run\` go after --"
        [[ ${2:-} == *[^,\ ]* && $2 != --* ]] || refuse "$1 needs a value"
        case $1 in
          --out) out=$2 ;;
          --repeat) repeat=(--repeat "$2") ;;
          *) lists[$1]+=" ${2//,/ }" ;;
        esac
        shift
        ;;
      *)
        ((${#config[@]} == 0)) || refuse "unexpected argument '$1'; lists take commas and no spaces"
        config=("$1")
        ;;
    esac
    shift
  done
  [[ -n $out ]] || refuse "--out DIR is needed; see --help"
  [[ $out != -* ]] || out=./$out
  for flag in "${run_flags[@]}"; do
    case $flag in
      -o* | --output* | --resume* | --dry-run | --png*) refuse "$flag cannot be used in a sweep" ;;
    esac
  done
  ((${#lists[@]})) || lists=([--layouts]='row-major blocked morton' [--blocks]='16 64 256x32 1024x16 auto')
}

# In a checkout, in an installation, or on the PATH. A fresh checkout builds it.
find_program() {
  [[ -z ${GRIDSOLVE:-} ]] || return 0
  for GRIDSOLVE in "$here/../build/gridsolve" "$here/../../../bin/gridsolve" gridsolve; do
    command -v "$GRIDSOLVE" >/dev/null && return
  done
  [[ -f $here/prepare.sh ]] || { say "sweep.sh: cannot find gridsolve; set GRIDSOLVE to it" && exit 1; }
  # shellcheck source=scripts/prepare.sh
  source "$here/prepare.sh"
  install_build_packages python3-h5py python3-matplotlib
  build_program
  GRIDSOLVE=$here/../build/gridsolve
}

# The value of a key of the solver or execution section, in the resolved config on stdin.
setting() { sed -n "/^\(solver\|execution\):/,/^#/s/^  $1: //p"; }

# An axis beats a flag after --. A picture that the config asks for would be overwritten by each run.
solve() { "$GRIDSOLVE" run "${config[@]}" --set output.png= "${defaults[@]}" "${run_flags[@]}" "${repeat[@]}" "$@"; }

chooses_method() {
  [[ -n ${lists[--methods]:-} || $(setting method <<<"$base") != multigrid ]] && return
  # The resolved config does not tell a chosen multigrid from the default one.
  { printf '%s\n' "${run_flags[*]}" && sed 's/#.*//' /dev/null "${config[@]}" | tr -d '\0'; } |
    grep -iE "method[\"' :=]+multigrid" >/dev/null
}

choose_defaults() {
  # A config may leave its size to --sizes.
  local size=()
  read -ra size <<<"${lists[--sizes]:-}"
  base=$(solve ${size[0]:+--size "${size[0]}"} --dry-run 2>/dev/null) || base=$(solve --dry-run) || exit
  chooses_method && return
  defaults=(--method jacobi)
  [[ -n $(setting sweeps <<<"$base") || ${run_flags[*]} == *tolerance* ]] || defaults+=(--sweeps 100)
  [[ $(setting fuse <<<"$base") != auto ]] || defaults+=(--fuse 1)
}

# Whether an axis can change a run that has these flags so far.
matters() {
  local backend method
  backend=$(setting backend <<<"$base")
  method=$(setting method <<<"$base")
  ((${#defaults[@]} == 0)) || method=jacobi
  [[ ! ${2,,} =~ --method\ ([^ ]+) ]] || method=${BASH_REMATCH[1]}
  case $1 in
    --cuda-threads) [[ $backend == cuda ]] ;;
    --threads) [[ $backend == cpu ]] ;;
    --partitions) [[ $backend == cpu && $method != multigrid && $method != gauss* ]] ;;
    --blocks) [[ $backend == cpu || ${2,,} != *'--layout row'* ]] ;;
    --fuse) [[ $method != multigrid ]] ;;
  esac
}

# Adds each combination of the given axes to the flags so far.
combine() {
  local flags=$1 axis=${2:-} value values
  [[ -n $axis ]] || { combinations+=("${flags# }") && return; }
  read -ra values <<<"${lists[$axis]:-}"
  if ((${#values[@]} == 0)) || ! matters "$axis" "$flags"; then combine "$flags" "${@:3}" && return; fi
  for value in "${values[@]}"; do combine "$flags ${flag_of[$axis]} $value" "${@:3}"; done
}

# blocked_64x64_threads2 and the like, from the resolved config, so that two spellings make one run.
name_of() {
  local resolved=$1 name='' key value
  [[ -z ${lists[--sizes]:-} ]] || name=$(sed -n '/^grid:/,/^[a-z]/s/^  n[xy]: //p' <<<"$resolved" | paste -sd x)_
  name+=$(setting method <<<"$resolved")_$(setting layout <<<"$resolved")_$(setting block <<<"$resolved")
  for key in threads fuse partition cuda_threads; do
    value=$(setting $key <<<"$resolved")
    [[ $value == auto || $value == tiles ]] || name+=_${key/partition/}$value
  done
  printf '%s' "$name"
}

is_finished() {
  [[ $(cat "$2" 2>/dev/null) == "$3" ]] &&
    "$GRIDSOLVE" inspect "$1" --format json 2>/dev/null | grep -E '"status": "(converged|completed)"' >/dev/null
}

run_one() {
  local progress=$1 flags resolved name status=0
  read -ra flags <<<"$2"
  resolved=$(solve "${flags[@]}" --dry-run) || { failures+=("$2") && say "$progress $2: refused" && return; }
  name=$(name_of "$resolved")
  [[ -z ${planned[$name]:-} ]] || { say "$progress $name: the same as an earlier run" && return; }
  planned[$name]=1

  local file=$out/$name.h5 stamp=$out/.settings/$name
  local settings="$resolved"$'\n'"${repeat[*]} ${run_flags[*]} ${OMP_NUM_THREADS:-} $identity"
  if is_finished "$file" "$stamp" "$settings"; then
    results+=("$file") && say "$progress $name: already done, skipped" && return
  fi
  if [[ -e $file ]]; then mkdir -p "$out/superseded" && mv --backup=numbered "$file" "$out/superseded/"; fi
  say "$progress $name"
  printf '%s' "$settings" >"$stamp"
  solve "${flags[@]}" --quiet -o "$file" || status=$?
  ((status == 0)) || failures+=("$2 (exit status $status)")
  [[ ! -f $file ]] || results+=("$file")
}

draw_plots() {
  local python
  for python in python3 /usr/bin/python3; do
    "$python" -c 'import h5py, matplotlib' 2>/dev/null || continue
    rm -f "$out"/{field,convergence,blocks,roofline}.png
    "$python" "$here/plot.py" "${results[@]}" --machine "$out/machine.json" --out "$out" >&2
    return
  done
  say "sweep.sh: no plots, as Python lacks h5py or matplotlib (Debian: python3-h5py python3-matplotlib)"
}

summarise() {
  if [[ ! -s $out/machine.json || $(cat "$out/.settings/machine" 2>/dev/null) != "$identity" ]]; then
    "$GRIDSOLVE" machine --format json >"$out/machine.json"
    printf '%s' "$identity" >"$out/.settings/machine"
  fi
  local inspect=("$GRIDSOLVE" inspect "${results[@]}" --rank --machine "$out/machine.json")
  "${inspect[@]}" --format csv >"$out/summary.csv" 2>/dev/null || failures+=("writing $out/summary.csv")
  ! $plots || draw_plots || failures+=("drawing the plots")
  "${inspect[@]}" --compare || failures+=("the check that the fields agree")
}

read_arguments "$@"
find_program
choose_defaults
combine '' "${axes[@]}"
mkdir -p "$out/.settings" || exit 2
# Timings by another build or machine are not the same run.
identity="$(uname -n) $(cksum <"$(command -v "$GRIDSOLVE")")"
# Threads that wander between cores blur the timings.
export OMP_PROC_BIND=${OMP_PROC_BIND:-spread}
# Ctrl-C ends the sweep, although the run that it stops exits in good order.
trap 'exit 130' INT
trap 'exit 143' TERM

for i in "${!combinations[@]}"; do run_one "[$((i + 1))/${#combinations[@]}]" "${combinations[i]}"; done
((${#results[@]} == 0)) || summarise
for failure in "${failures[@]}"; do say "sweep.sh: failed: $failure"; done
((${#failures[@]} == 0))
