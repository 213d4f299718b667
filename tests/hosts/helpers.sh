# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# What the tests in real hosts share. They run under tests/cli/run.sh.

readonly RATE=48000 SONG_SECONDS=8
readonly MONO=urn:voxlime:mono STEREO=urn:voxlime:stereo TAGS=urn:voxlime:tags DUCK=urn:voxlime:duck
# Nothing waits this long unless it is stuck, however busy the machine is.
declare -rx TIMEOUT_SECONDS=90

# Hosts see this build and no installed one, and keep their settings and the logs in the case's directory.
isolate() {
    mkdir -p home/.local/share lv2
    ln -sft lv2 /usr/lib/lv2/*
    ln -sfn "$(dirname "$VOXLIME")/voxlime.lv2" lv2/voxlime.lv2
    export HOME=$PWD/home LV2_PATH=$PWD/lv2 VOXLIME_LOG_DIR=$PWD/logs
    unset XDG_CONFIG_HOME XDG_CACHE_HOME XDG_DATA_HOME DISPLAY WAYLAND_DISPLAY
}

# make_song FILE CHANNELS: from the demo's clip. Its floats hold 16-bit values, which sox carries exactly.
make_song() {
    sndfile-convert -pcm16 "$ROOT/demo/clip.opus" clip.wav
    sox -V1 clip.wav -e float -b 32 "$1" remix 1 channels "$2" trim 2 $SONG_SECONDS
}

# wait_until COMMAND...: repeats it until it succeeds.
wait_until() {
    local deadline=$((SECONDS + TIMEOUT_SECONDS))
    until "$@"; do
        ((SECONDS < deadline)) || fail "timed out waiting for: $*"
        sleep 0.2
    done
}

# in_background COMMAND...: leaves its id in $!, and ends it with the case, the latest first.
in_background() {
    "$@" &
    started=("$!" "${started[@]}")
    trap end_started EXIT
}

# jackd can ignore a polite request after a client has died.
end_started() {
    local id
    for id in "${started[@]}"; do
        kill "$id" && { timeout 10 tail -s 0.1 --pid "$id" -f /dev/null || kill -KILL "$id"; } || true
    done 2>/dev/null
}

start_display() {
    in_background Xvfb -displayfd 1 -screen 0 "${1-1280x800}x24" -nolisten tcp -noreset >display.txt
    wait_until test -s display.txt
    DISPLAY=:$(<display.txt)
    export DISPLAY NO_AT_BRIDGE=1
    in_background openbox &>openbox.txt # Carla's bridge dies without a window manager.
    wait_until xdotool get_num_desktops &>/dev/null
}

# start_jack NAME. JACK has room for 8 servers, and a killed one's slot is freed only by another of its name.
start_jack() {
    JACK_DEFAULT_SERVER=voxlime-$1-$(cksum <<<"$ROOT" | cut -d ' ' -f 1)
    export JACK_DEFAULT_SERVER JACK_NO_START_SERVER=1 JACK_NO_AUDIO_RESERVATION=1
    in_background jackd -n "$JACK_DEFAULT_SERVER" --no-realtime --sync --timeout 5000 -d dummy -r $RATE -p 1024 &>jack.txt
    wait_until jack_lsp &>/dev/null
}

# expect_same_audio ACTUAL EXPECTED: in their first channels, sample for sample.
expect_same_audio() {
    expect_same_output sox -V1 "$1" -t s32 - remix 1 --versus sox -V1 "$2" -t s32 - remix 1
}

# There is one log, with nothing skipped and its labels and markers beside it. Leaves its name in $log.
expect_finished_log() {
    local logs=(logs/*.jsonl)
    log=${logs[0]}
    [[ ${#logs[@]} == 1 && -f $log ]] || fail "expected one log, found: ${logs[*]}"
    expect_json '.[0].type == "header" and .[-1].type == "end" and .[-1].skipped == 0' "$log"
    [[ -f ${log%.jsonl}.labels.txt && -s ${log%.jsonl}.markers.mid ]] || fail "no labels or markers"
}

# expect_whole_log REFERENCE: the log also has every record of the reference, to the digit.
expect_whole_log() {
    expect_finished_log
    expect_json 'any(.type == "explanation")' "$1"
    sed '1d;$d' "$1" | { grep -Fxvf "$log" || true; } | jq -c '[.type, .time]' >missing.txt
    [[ ! -s missing.txt ]] || fail "$(wc -l <missing.txt) records differ or are missing: $(head -n 4 missing.txt)"
}

# Waits for the plugin's window, and prints its id.
find_window() { wait_until xdotool search --onlyvisible --limit 1 --name '^Voxlime$'; }

# shows WINDOW RRGGBB: it has more pixels of that colour than the legend's swatch.
shows() {
    local count
    count=$(import -silent -window "$1" miff:- |
        convert - -fill black +opaque "#$2" -fill white -opaque "#$2" -format '%[fx:round(mean * w * h)]' info:)
    ((count > 250))
}
