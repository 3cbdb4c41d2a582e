#!/usr/bin/env bash
# Installs what is missing, builds into build/, and runs all tests. Arguments go to CMake.
set -euo pipefail
# shellcheck source=scripts/prepare.sh
source "$(dirname "$0")/prepare.sh"

# shellcheck disable=SC2119 # it takes further packages, not this script's arguments
install_test_packages
configure -DGRIDSOLVE_TESTS=ON "$@"
build "$root/build" all
ctest --test-dir "$root/build" --output-on-failure --parallel 2
