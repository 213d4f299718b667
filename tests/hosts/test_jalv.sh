# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
source "$ROOT/tests/hosts/helpers.sh"

readonly VOICE_REGION=F2F0E6 SUPPORTING=E69F00

# start_jalv URI OPTION...: plays a metronome into it, and leaves its own window's id in $window.
start_jalv() {
    isolate
    start_display
    start_jack jalv
    in_background jack_metro -n metro -b 200 -f 440 -A 0.5 -D 200 &>metro.txt
    in_background jalv.gtk3 "${@:2}" "$1" &>jalv.txt
    jalv_id=$!
    window=$(find_window)
    wait_until jack_connect metro:200_bpm "$(jack_lsp | grep -im 1 '^voxlime.*:in')"
}

# click X Y: from the window's bottom right corner, which the controls follow.
click() {
    local WIDTH HEIGHT
    eval "$(xdotool getwindowgeometry --shell "$window" | grep '^WIDTH\|^HEIGHT')"
    xdotool mousemove --window "$window" $((WIDTH - $1)) $((HEIGHT - $2)) click 1
}

quit_jalv() {
    kill -INT "$jalv_id"
    wait "$jalv_id" || fail "jalv did not end well: $(tail jalv.txt)"
}

has_log() { compgen -G 'logs/*.jsonl' >/dev/null; }

test_window_draws_the_analysis_and_its_switch_writes_a_log() {
    start_jalv $MONO -c threshold=0 # The metronome then counts as voice.
    wait_until shows "$window" $VOICE_REGION
    click 350 88
    wait_until has_log
    quit_jalv
    expect_json 'any(.type == "decision") and .[-1].type == "end"' logs/*.jsonl
}

test_taggers_window_draws_reasons() {
    start_jalv $TAGS
    wait_until shows "$window" $SUPPORTING
    quit_jalv
}

has_ducked_recording() {
    jack_rec -f ducked.wav -d 1 -b 32 "$(jack_lsp | grep -im 1 '^voxlime.*:out_left')" &>/dev/null &&
        sox -V1 ducked.wav -n stat 2>&1 | awk '/^Maximum amplitude/ { exit !($3 > 0.12 && $3 < 0.13) }'
}

test_ducker_lowers_the_signal_while_its_side_chain_triggers() {
    isolate
    start_jack jalv
    in_background jack_metro -n metro -b 200 -f 440 -A 0.5 -D 290 &>metro.txt
    in_background jalv -i -c threshold=0 -c timing=1 -c key=1 -c hold=1000 $DUCK &>jalv.txt
    wait_until has_port '^voxlime.*:sidechain_left'
    wait_until jack_connect metro:200_bpm "$(jack_lsp | grep -im 1 '^voxlime.*:in_left')"
    jack_connect metro:200_bpm "$(jack_lsp | grep -im 1 '^voxlime.*:sidechain_left')"
    wait_until has_ducked_recording
}

has_port() { jack_lsp | grep -i "$1" >/dev/null; }
