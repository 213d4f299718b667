#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Usage: tests/bench/threads.sh BUILD
# Prints a Markdown table of what a second core gains, on one long file and on a directory of short ones. Runs with one
# and with two threads alternate, so that a machine whose speed drifts treats both alike.
set -euo pipefail

PATH=$(realpath "$1"):$PATH
clip=$(realpath "$(dirname "$0")/../../demo/clip.opus")
scratch=$(realpath "$(mktemp -d "$1/bench-XXXXXX")")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export LC_ALL=C
PAIRS=5

seconds() {
    local start=$EPOCHREALTIME
    voxlime "$@" >/dev/null
    awk "BEGIN { print $EPOCHREALTIME - $start }"
}

median() {
    sort -g | sed -n "$((PAIRS / 2 + 1))p"
}

# measure ARGUMENT...: prints a cell with the median time on one thread, and the median of the pairs' ratios.
measure() {
    for ((pair = 0; pair < PAIRS; ++pair)); do
        seconds "$@" --threads 1 >>one
        seconds "$@" --threads 2 >>two
    done
    printf ' %.2f s, %.2f times |' "$(median <one)" "$(paste one two | awk '{ print $1 / $2 }' | median)"
    rm one two
}

sndfile-convert -pcm16 "$clip" clip.wav
sox -R clip.wav -r 44100 -c 2 long.wav repeat 22 trim 0 600
mkdir short
sox long.wav short/clip.wav trim 0 10 : newfile : restart

printf '%s\n' '| Command | One file of 10 min | 60 files of 10 s |' '|---|---|---|'
printf '| detect |%s takes one file |\n' "$(measure detect long.wav)"
for command in 'analyze -f -o results' features tag; do
    read -ra words <<<"$command"
    printf '| %s |%s%s\n' "${words[0]}" "$(measure "${words[@]}" long.wav)" "$(measure "${words[@]}" short)"
done
