# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
source "$ROOT/tests/hosts/helpers.sh"

prepare() {
    make_song 1.wav 1
    make_song 2.wav 2
}

# for_each_plugin FUNCTION: calls it with a URI and a file that has as many channels.
for_each_plugin() {
    isolate
    "$1" $MONO "$FIXTURES/1.wav"
    "$1" $STEREO "$FIXTURES/2.wav"
    "$1" $TAGS "$FIXTURES/2.wav"
}

# It offers no features, and runs one frame at a time.
through_lv2apply() {
    timeout -k 5 $TIMEOUT_SECONDS lv2apply -i "$2" -o out.wav "$1"
    expect_same_audio out.wav "$2"
}
test_lv2apply_passes_audio_exactly() { for_each_plugin through_lv2apply; }

# It offers a feature whose URI is null.
through_lv2file() {
    timeout -k 5 $TIMEOUT_SECONDS lv2file -i "$2" -o out.wav "$1"
    expect_same_audio out.wav "$2"
}
test_lv2file_passes_audio_exactly() { for_each_plugin through_lv2file; }

# It exits with 0 even when it skips a plugin, but then prints no time.
through_lv2bench() {
    timeout -k 5 $TIMEOUT_SECONDS lv2bench -n $RATE "$1" | tee timing.txt
    grep -Eq "^[0-9.]+ $1\$" timing.txt
}
test_lv2bench_runs_every_plugin() { for_each_plugin through_lv2bench; }

test_lv2lint_finds_nothing() {
    command -v lv2lint >/dev/null || skip "lv2lint is not installed"
    # From 0.17 on, it instantiates in a child process and waits for that to end, which a plugin's own thread prevents.
    [[ $(lv2lint -v 2>&1) =~ \ 0\.([0-9]|1[0-6])\. ]] || skip "this lv2lint cannot run a plugin that owns a thread"
    isolate
    start_display
    timeout -k 5 $TIMEOUT_SECONDS lv2lint -Mpack -Ewarn -t 'Plugin Author Email' -t 'Plugin Author Homepage' $MONO $STEREO $TAGS $DUCK
}
