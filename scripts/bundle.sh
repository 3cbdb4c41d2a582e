#!/usr/bin/env bash
# bundle.sh [FOLDER]: makes a folder that runs wherever it is copied, on a GPU host that has only the driver.
# It is build-bundle/gridsolve-gpu by default. Its check.sh verifies and measures the GPU.
set -euo pipefail
# shellcheck source=scripts/prepare.sh
source "$(dirname "$0")/prepare.sh"

work=$root/build-bundle
bundle=${1:-$work/gridsolve-gpu}
if (($# > 1)) || [[ $bundle == -* ]]; then
  echo "usage: scripts/bundle.sh [FOLDER]" >&2
  exit 2
fi
if (($# == 0)); then
  rm -rf "$bundle"
elif [[ -e $bundle && -n $(ls -A "$bundle") ]]; then
  echo "bundle.sh: $bundle exists and is not an empty folder" >&2
  exit 2
fi

# shellcheck disable=SC2119 # it takes further packages, not this script's arguments
install_build_packages
# An old-style RPATH also serves the libraries' own libraries.
# shellcheck disable=SC2016 # the loader expands $ORIGIN
cmake -S "$root" -B "$work" --log-level=WARNING -DGRIDSOLVE_CUDA=ON -DGRIDSOLVE_MPI=OFF -DGRIDSOLVE_TESTS=OFF \
  -DCMAKE_BUILD_WITH_INSTALL_RPATH=ON -DCMAKE_INSTALL_RPATH='$ORIGIN/../lib' \
  -DCMAKE_EXE_LINKER_FLAGS='-s -Wl,--disable-new-dtags' >&2
build "$work" gridsolve gpu_benchmark

mkdir -p "$bundle"/{bin,lib,licenses}
cp "$work"/{gridsolve,gpu_benchmark} "$bundle/bin"
cp -r "$root"/{configs,LICENSE,docs/gpus-and-clusters.md,scripts/bundle/check.sh} "$bundle"
# Every library but glibc's, which has to match the host's loader.
packages=(libcli11-dev libhdf5-dev nlohmann-json3-dev) # compiled in
while read -r library; do
  cp -L "$library" "$bundle/lib"
  packages+=("$(dpkg-query -S "*/$(basename "$library")" 2>/dev/null | sed -n '1s/:.*//p' || true)")
done < <(ldd "$bundle"/bin/* | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread)\.so/ { print $3 }' | sort -u)
for package in "${packages[@]}"; do
  notice=/usr/share/doc/$package/copyright
  [[ ! -f $notice ]] || cp "$notice" "$bundle/licenses/$package"
done

echo "$bundle ($(du -sm "$bundle" | cut -f1) MB): copy it to the GPU host and run its check.sh"
