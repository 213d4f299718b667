# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# CARLA_LIBDIR is the directory of libcarla_standalone2.so, and empty where Carla is not installed.
source "$ROOT/tests/hosts/helpers.sh"

prepare() {
    need_carla
    make_song abrupt.wav 2
    sox -V1 abrupt.wav song.wav pad 0.5 # Carla's player fades in.
    voxlime analyze song.wav -o .
}

need_carla() { [[ -n $CARLA_LIBDIR ]] || skip "Carla is not installed"; }

run_carla() { exec timeout $((2 * TIMEOUT_SECONDS)) "$(dirname "$VOXLIME")/tests/carla_host" "$@" <commands &>carla.txt; }

# start_carla URI
start_carla() {
    start_jack carla
    mkfifo commands
    in_background run_carla "$CARLA_LIBDIR" "$FIXTURES/song.wav" "$1"
    carla_id=$!
    exec 3>commands
}

# carla COMMAND...: returns when it is done.
carla() {
    echo "$*" >&3
    wait_until grep -qxF "done: $*" carla.txt
}

quit_carla() {
    echo quit >&3
    wait "$carla_id" || fail "Carla did not end well: $(tail carla.txt)"
}

test_freewheel_writes_the_whole_log() {
    need_carla
    isolate
    start_carla $STEREO
    carla once
    carla set write_log 1
    jack_freewheel y
    carla play
    carla until $(((SONG_SECONDS + 2) * RATE))
    carla pause
    jack_freewheel n
    quit_carla
    expect_finished_log
    # The player's gain settles just under 1, so the last digits can differ.
    numbers() { jq 'select(.probability) | .time, .probability, .weights[]?' "$1"; }
    numbers "$FIXTURES/song.jsonl" >expected.txt
    numbers "$log" >actual.txt
    paste expected.txt actual.txt | awk '
        NR <= count && (NF != 2 || ($1 - $2) ^ 2 > 1e-8) { print "differs: " $0; exit 1 }
        END { if (count < 500) exit 1 }' count="$(wc -l <expected.txt)"
}

test_bridged_window_shows_explanations() {
    need_carla
    isolate
    start_display
    start_carla $STEREO
    carla window
    window=$(find_window)
    carla play
    carla above r2 0
    wait_until shows "$window" E69F00
    quit_carla
    expect_text "Will use UI-Bridge" carla.txt
}

# With two inputs in this mode, Carla leaves the side chain silent and the main input is the key.
test_ducker_reduces_the_gain() {
    need_carla
    isolate
    start_carla $DUCK
    carla play
    carla above gain_reduction 11
    quit_carla
}
