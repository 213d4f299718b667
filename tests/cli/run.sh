#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Usage: VOXLIME=build/voxlime JAMENDO=DIRECTORY tests/cli/run.sh tests/cli/test_NAME.sh [CASE]
# Runs each function of the file whose name starts with test_, under `set -e`, in an empty directory of its own.
# A function named prepare runs first, once, and leaves what the cases share in $FIXTURES.
set -uo pipefail

ROOT=$(realpath "$(dirname "$0")/../..")
VOXLIME=$(realpath "$VOXLIME")
JAMENDO=$(realpath -m "$JAMENDO")
scratch=$(mktemp -d)
FIXTURES=$scratch/prepare
export ROOT VOXLIME JAMENDO FIXTURES LC_ALL=C.UTF-8
trap 'rm -rf "$scratch"' EXIT
if [[ ${EMULATOR-} ]]; then
    printf '#!/bin/bash\nexec %s %q "$@"\n' "$EMULATOR" "$VOXLIME" >"$scratch/voxlime"
    chmod +x "$scratch/voxlime"
    VOXLIME=$scratch/voxlime
fi
# For sanitized builds: fontconfig never frees its configuration.
echo leak:libfontconfig >"$scratch/leaks"
export LSAN_OPTIONS=suppressions=$scratch/leaks:print_suppressions=0

# shellcheck source=tests/cli/helpers.sh
source "$ROOT/tests/cli/helpers.sh"
# shellcheck disable=SC1090
source "$1" || exit 2

run_case() {
    mkdir "$scratch/$1"
    (
        set -eE
        trap 'echo "${BASH_SOURCE[0]}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
        cd "$scratch/$1"
        "$1"
    ) </dev/null >"$scratch/log" 2>&1
    local status=$?
    case $status in
    0) echo "  ok    $1" ;;
    "$SKIPPED") echo "  skip  $1: $(tail -n 1 "$scratch/log")" ;;
    *)
        echo "  FAIL  $1"
        sed 's/^/        /' "$scratch/log"
        failures=$((failures + 1))
        ;;
    esac
}

echo "$1"
if ! cases=$(compgen -A function "test_${2-}"); then
    echo "  FAIL  no function name starts with test_${2-}"
    exit 2
fi
failures=0
for name in $(compgen -A function -X '!prepare') $cases; do
    run_case "$name"
done
((failures == 0))
