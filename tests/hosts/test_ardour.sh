# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
source "$ROOT/tests/hosts/helpers.sh"
source "$ROOT/tests/hosts/ardour/project.sh"

readonly SONG=$FIXTURES/song.wav REFERENCE=$FIXTURES/song.jsonl
readonly EXPORTED=project/export/out.wav BOUNCED=project/interchange/project/audiofiles/out.wav

prepare() {
    make_song song.wav 1
    voxlime analyze song.wav -o .
    configure_ardour
    make_project song.wav
}

copy_project() {
    configure_ardour
    cp -r "$FIXTURES/project" .
}

test_playback_fills_the_outputs_and_presets_load() {
    copy_project
    scenario play
}

test_export_is_exact_and_logged() {
    copy_project
    scenario render export 0
    expect_same_audio $EXPORTED "$SONG"
    expect_whole_log "$REFERENCE"
}

test_bounce_is_exact_and_logged() {
    copy_project
    scenario render bounce 0
    expect_same_audio $BOUNCED "$SONG"
    expect_whole_log "$REFERENCE"
}

# Ardour takes the latency off, so the parts add up to the song only if it was reported exactly.
expect_parts_to_add_up() {
    local part
    for part in 1 2 3; do
        rm -rf project logs
        copy_project
        scenario render "$1" $part
        expect_whole_log "$REFERENCE"
        sox -V1 "$2" part$part.wav remix 1
    done
    # The first frame is left out, since it overlaps what Ardour played before.
    peak() { sox -V1 "$@" -n trim 0.05 stat 2>&1 | awk '/^Maximum amplitude/ { print $3 }'; }
    expect_true "$(peak -m -v 1 part3.wav -v -1 "$SONG") > 0.01"
    expect_true "$(peak -m -v 1 part1.wav -v 1 part2.wav -v 1 part3.wav -v -1 "$SONG") < 0.0001"
}

test_export_while_listening_is_aligned_and_logged() { expect_parts_to_add_up export $EXPORTED; }
test_bounce_while_listening_is_aligned_and_logged() { expect_parts_to_add_up bounce $BOUNCED; }

test_settings_and_model_survive_a_reload_and_a_move() {
    copy_project
    cp "$ROOT/models/voice-tree.safetensors" "project/my model.safetensors"
    voxlime analyze "$SONG" -o . --preset "Thorough bounce" --model "project/my model.safetensors"
    # Headless Lua cannot set a path, so it comes from a user's preset.
    mkdir lv2/mine.lv2
    cat >lv2/mine.lv2/manifest.ttl <<END
<urn:voxlime:test:mine> a <http://lv2plug.in/ns/ext/presets#Preset> ;
    <http://lv2plug.in/ns/lv2core#appliesTo> <$MONO> ;
    <http://www.w3.org/2000/01/rdf-schema#label> "Mine" ;
    <http://lv2plug.in/ns/ext/state#state> [ <urn:voxlime:ns#model> <../../project/my%20model.safetensors> ] .
END
    scenario insert $MONO "Thorough bounce" Mine
    mkdir elsewhere
    mv project elsewhere
    cd elsewhere || exit
    VOXLIME_LOG_DIR=$PWD/logs scenario export
    expect_same_audio $EXPORTED "$SONG"
    expect_whole_log ../song.jsonl
}

test_locate_loop_and_bypass_start_new_logs_in_timeline_time() {
    copy_project
    scenario locate_loop_and_bypass
    for log in logs/*.jsonl; do
        jq -cs '{start: .[0].time, finish: .[-1].time, last: .[-1].type}' "$log"
    done | tee passes.json
    expect_json 'all(.last == "end") and any(.start == 5) and any(.start == 1 and .finish == 3)' passes.json
}

test_removal_in_mid_explanation() {
    copy_project
    scenario remove_while_explaining
}

test_sixteen_instances_all_decide() {
    copy_project
    scenario many 16
}

test_tagger_hears_the_track() {
    copy_project
    scenario tag
}

# get_level FILE START: the peak of the left channel over 20 ms from START seconds.
get_level() { sox -V1 "$1" -n remix 1 trim "$2" 0.02 stat 2>&1 | awk '/^Maximum amplitude/ { print $3 }'; }

get_first_voice() { awk 'NR == 1 { print $1 }' "$FIXTURES/song.labels.txt"; }

# expect_duck_between EARLIEST LATEST: the exported tone falls by 12 dB between these offsets from the first voice.
expect_duck_between() {
    local entry
    entry=$(get_first_voice)
    expect_true "$(get_level $EXPORTED "$(awk "BEGIN { print $entry + $1 }")") > 0.499"
    expect_true "($(get_level $EXPORTED "$(awk "BEGIN { print $entry + $2 }")") - 0.1256) ^ 2 < 1e-6"
}

make_ducker_project() {
    configure_ardour
    sox -V1 -n -r $RATE -e float -b 32 tone.wav synth $SONG_SECONDS sine 1000 vol 0.5
    make_project "$SONG" tone.wav
}

test_ducker_follows_the_pin_managers_side_chain_and_exports_repeat() {
    make_ducker_project
    scenario duck
    expect_duck_between -0.6 0.7
    mv $EXPORTED first.wav
    scenario export
    expect_same_audio $EXPORTED first.wav
}

test_ducker_acts_before_the_voice_with_an_advanced_side_chain() {
    make_ducker_project
    scenario duck advanced
    expect_duck_between -0.07 0
}

test_gate_in_a_bounce_passes_only_the_voice() {
    local entry bounced=${BOUNCED%.wav}%L.wav
    copy_project
    scenario gate_bounce
    entry=$(get_first_voice)
    expect_true "$(get_level "$bounced" 0.1) < 0.04 * $(get_level "$SONG" 0.1)"
    expect_true "$(get_level "$bounced" "$entry") == $(get_level "$SONG" "$entry")"
}
