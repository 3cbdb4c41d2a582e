# shellcheck shell=bash
# Sourced by the scripts that install and build. Their chatter goes to stderr, as stdout is for results.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Installs those of the Debian packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "gridsolve needs this system's equivalents of these Debian packages: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    "${missing[@]}" >&2
}

install_build_packages() {
  install_packages g++ cmake make pkg-config libcli11-dev libfmt-dev libhdf5-dev libhwy-dev libmuparser-dev \
    libpng-dev libyaml-cpp-dev nlohmann-json3-dev zlib1g-dev "$@"
}

install_test_packages() {
  install_build_packages libeigen3-dev libgmock-dev libgtest-dev hdf5-tools python3-h5py python3-matplotlib "$@"
}

# Configures build/ with the options given.
configure() {
  cmake -S "$root" -B "$root/build" --log-level=WARNING "$@" >&2
}

# Builds the targets of a configured folder.
build() {
  cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}" --target "${@:2}" >&2
}

# Brings build/gridsolve up to date, and says nothing if it is.
build_program() {
  [[ -x $root/build/gridsolve ]] || configure -DGRIDSOLVE_TESTS=OFF
  { build "$root/build" gridsolve 2>&1 | sed -u '/Built target\|no work to do/d'; } >&2
}
