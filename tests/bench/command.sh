#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Usage: tests/bench/command.sh BUILD SECONDS...
# Times every feature, through the command, the plugin and the C API, on audio of each length at 44.1 and 96 kHz, and
# prints a Markdown table of wall time and peak memory. The audio is the demo clip, repeated, as 16-bit stereo WAV.
set -euo pipefail

PATH=$(realpath "$1"):$(realpath "$1/bench"):$PATH
clip=$(realpath "$(dirname "$0")/../../demo/clip.opus")
scratch=$(realpath "$(mktemp -d "$1/bench-XXXXXX")")
lengths=("${@:2}")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Each row is a label and a command line. All run on one core.
rows=(
    'detect|voxlime detect in.wav'
    'detect, forest|voxlime detect in.wav --detector forest'
    'detect, tree|voxlime detect in.wav --detector tree'
    'evaluate|voxlime evaluate in.wav'
    'explain|voxlime explain in.wav --at MIDDLE'
    'explain, sound and figure|voxlime explain in.wav --at MIDDLE --audio o.wav --png o.png'
    'analyze (plugin), decisions only|voxlime analyze in.wav -f --explain-every 0'
    'analyze (plugin), forest, temporal|voxlime analyze in.wav -f --detector forest --kind temporal'
    'analyze (plugin)|voxlime analyze in.wav -f'
    'report|voxlime report in.jsonl'
    'features|voxlime features in.wav'
    'features, chords|voxlime features in.wav --chords'
    'tag|voxlime tag in.wav'
    'C API, detection|library detect in.wav'
    'C API, detection and explanations|library analyse in.wav'
    'C API, features|library features in.wav'
    'C API, tags|library tag in.wav'
)

# measure COMMAND...: prints a cell.
measure() {
    local start=$EPOCHREALTIME
    /usr/bin/time -f %M -o memory taskset -c "$core" "$@" >/dev/null
    awk -v seconds="$EPOCHREALTIME" -v start="$start" '{ printf " %.3g s, %.0f MB |", seconds - start, $1 / 1024 }' memory
}

export LC_ALL=C
core=$(taskset -cp $$ | grep -oE '[0-9]+$')
sndfile-convert -pcm16 "$clip" clip.wav
heading='| Feature |' rule='|---|' cells=()
for rate in 44100 96000; do
    sox -R clip.wav -r $rate -c 2 once.wav
    for seconds in "${lengths[@]}"; do
        sox once.wav in.wav repeat $((seconds / 28 + 1)) trim 2 "$seconds"
        echo "2 $seconds sing" >in.lab
        heading+=" $seconds s, $rate Hz |" rule+='---|'
        for i in "${!rows[@]}"; do
            line=${rows[i]#*|}
            read -ra arguments <<<"${line/MIDDLE/$((seconds / 2))}"
            cells[i]+=$(set -e; measure "${arguments[@]}")
        done
    done
done

printf '%s\n' "$heading" "$rule"
for i in "${!rows[@]}"; do echo "| ${rows[i]%%|*} |${cells[i]}"; done
