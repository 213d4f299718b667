# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash

audit() { voxlime audit --moments 2 --cases 2 --samples 64 "$@"; }

# The clip has singing from 3 s on.
prepare() { make_clip clip.wav 1 7; }

test_lists_errors_against_labels_and_agrees_with_evaluate() {
    cp "$FIXTURES/clip.wav" song.wav
    printf '0 2 sing\n2 7 nosing\n' >song.lab
    audit song.wav --json >audit.json
    expect_json '.[0] | (.misses[0] | .label and .end < 2.2 and (.explanations[0].voice | not)) and
        (.false_positives[0] | .label == false and .start > 2 and .explanations[0].voice)' audit.json
    expect_json '.[0].false_positives | map(.explanations[0].probability) | . == (sort | reverse)' audit.json
    expect_json "(.[0].detectors[0].accuracy - $(voxlime evaluate song.wav | tail -n 1 | cut -d , -f 3) | fabs) < 1e-4" audit.json
}

test_ranked_curves_beat_the_random_baseline_for_both_detectors() {
    audit "$FIXTURES/clip.wav" --versus forest --samples 512 --cases 0 --json >audit.json
    expect_json '.[0] | .labelled_track_count == 0 and (.detectors | length) == 2 and all(.detectors[].faithfulness;
        .deletion.area < .random_deletion.area and .insertion.area > .random_insertion.area)' audit.json
    expect_json '.[0].moments | length == 2 and all(.explanations[0].time == .explanations[1].time)' audit.json
}

test_the_page_draws_every_case_and_shows_names_as_text() {
    local name=$'<img src=x>\xff'
    cp "$FIXTURES/clip.wav" "$name.wav"
    printf '0 2 sing\n' >"$name.lab"
    expect_equal "$(audit "$name.wav" --versus tree)" audit.html
    audit "$name.wav" --versus tree --json >audit.json
    timeout 120 chromium --headless --no-sandbox --disable-gpu --disable-background-networking --no-first-run \
        --disable-component-update --disable-dev-shm-usage --user-data-dir="$PWD/profile" \
        --host-resolver-rules='MAP * ~NOTFOUND' --dump-dom "file://$PWD/audit.html" >dom.html 2>browser.log
    expect_equal "$(grep -o '<image ' dom.html | wc -l)" "$(jq '2 * (.moments + .misses + .false_positives + .disagreements | length)' audit.json)"
    expect_equal "$(grep -o '<polyline ' dom.html | wc -l)" 8
    expect_text '1. &lt;img src=x&gt;?.wav at' dom.html
}

test_refuses_bad_input_and_keeps_other_files() {
    cp "$FIXTURES/clip.wav" song.wav
    echo notes >notes.html
    expect_error '--force replaces it' audit song.wav -o notes.html
    expect_error 'it is an input' audit song.wav -o song.wav --force
    expect_error 'absent.safetensors' audit song.wav --versus absent.safetensors
    expect_error 'cannot take -' audit - <song.wav
    expect_error '--moments' audit song.wav --moments 1001
    echo hello >song.lab
    expect_error 'line 1' audit song.wav
    [[ ! -e audit.html && $(<notes.html) == notes ]] || fail 'a failed audit wrote a file'
}
