#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Usage: tests/bench/gui.sh BUILD_DIRECTORY. The window's cost under Xvfb, which draws with no graphics card.
set -euo pipefail
ROOT=$(realpath "$(dirname "$0")/../..")
source "$ROOT/tests/cli/helpers.sh"
source "$ROOT/tests/hosts/helpers.sh"

mkdir -p "$1/bench/gui-files"
cd "$1/bench/gui-files"
../../voxlime analyze "$ROOT/demo/clip.opus" -o .
rm -f display.txt
start_display 2560x1440
for scale in 1 2; do
    ../gui $scale "${started[-1]}" <clip.jsonl
done
