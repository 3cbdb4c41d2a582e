#!/usr/bin/env bash
# Installs what is missing, builds into build/, and runs `gridsolve run` with the arguments given.
set -euo pipefail
# shellcheck source=scripts/prepare.sh
source "$(dirname "$0")/prepare.sh"

# shellcheck disable=SC2119 # it takes further packages, not this script's arguments
install_build_packages
build_program
exec "$root/build/gridsolve" run "$@"
