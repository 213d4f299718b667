# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash

prepare() { make_clip clip.wav 0 10 -r 44100 -c 2 -b 32 -e float; }

explain() { voxlime explain "$FIXTURES/clip.wav" "$@"; }

# measure_level FILE...: the RMS level in dB of one file, or of a mix with each file's sign given by -v.
measure_level() { sox -V1 "$@" -n stats 2>&1 | awk '/^RMS lev dB/ { print $4 == "-inf" ? -999 : $4 }'; }

test_a_seek_gives_the_record_of_a_whole_pass() {
    voxlime analyze "$FIXTURES/clip.wav" --explain-every 11
    for seconds in 0 7.1 10; do
        explain --at $seconds --seed 0 >record.json
        expect_json "length == 1 and (.[0].time - $seconds | fabs) < 0.11 and (.[0].weights | length) == 24" record.json
        jq -c 'del(.settings)' record.json >expected
        grep -qxFf expected <(jq -c 'del(.settings)' clip.jsonl)
    done
}

test_settings_reach_the_record() {
    explain --at 6 --kind spectral --fill silence --sampler coin --selection forward --samples 64 --top 2 --seed 7 >actual
    expect_json '.[0].settings | contains({kind: "spectral", fill: "silence", sampler: "coin", selection: "forward",
        samples: 64, top: 2, seed: 7})' actual
    explain --at 6 --grid 0,40,115x3 >actual
    expect_json '.[0] | (.weights | length) == 6 and (.edges_seconds | length) == 3' actual
    for detector in tree forest; do
        explain --at 6 --detector $detector --kind temporal >actual
        expect_json ".[0] | .settings.detector == \"$detector\" and (.weights | length) == 10" actual
    done
    expect_same_output explain --at 6 --model "$ROOT/models/voice-tree.safetensors" --versus explain --at 6 --detector tree
    [[ $(explain --at 6 --seed 1 | jq .weights) != "$(explain --at 6 --seed 2 | jq .weights)" ]]
}

test_the_parts_add_up_to_the_input() {
    for part in supporting opposing rest all; do explain --at 6 --part $part --audio $part.wav >record.json; done
    local start
    start=$(jq '.edges_seconds[0] * 44100 | round' record.json)
    sox "$FIXTURES/clip.wav" window.wav trim "${start}s" "$(soxi -V1 -s all.wav)s"
    expect_true "$(soxi -V1 -D all.wav) > 1.6 && $(soxi -V1 -c all.wav) == 2"
    expect_true "$(measure_level -m -v 1 all.wav -v -1 window.wav) < $(measure_level window.wav) - 90"
    expect_true "$(measure_level -m -v 1 supporting.wav -v 1 opposing.wav -v 1 rest.wav -v -1 window.wav) < -100"
    expect_true "$(measure_level supporting.wav) > -70 && $(measure_level supporting.wav) < $(measure_level window.wav) - 0.1"
}

test_saliency_and_the_figure() {
    explain --at 6 --saliency deconvnet --png figure.png >paper.json
    expect_equal "$(head -c 4 figure.png | tail -c 3)" PNG
    expect_json '.[0] | .agreement >= 0 and .agreement <= 1 and (.saliency | map(length)) == [range(115) | 80]' paper.json
    explain --at 6 --saliency gradient --png gradient.png | cat paper.json - >both.json
    explain --at 6 --png default.png >record.json
    cmp default.png gradient.png
    expect_json '.[0].saliency != .[1].saliency and .[0].weights == .[1].weights' both.json
    expect_error network explain --at 6 --detector tree --saliency gradient
}

test_errors_leave_everything_as_it_was() {
    cp "$FIXTURES/clip.wav" song.wav
    ln -s song.wav link.wav
    expect_error 'song.wav: 11 s is beyond its end, at 10.00 s' voxlime explain song.wav --at 11 --png out.png
    expect_error 'beyond its end, at 10.00 s' voxlime explain song.wav --at 9999
    expect_error '--at takes a number' voxlime explain song.wav --at -1
    expect_error '--at SECONDS is required' voxlime explain song.wav
    expect_error 'link.wav: it is an input' voxlime explain song.wav --at 1 --audio link.wav
    expect_error 'song.wav: it is an input' voxlime explain - --at 1 --png song.wav <link.wav
    expect_error '/dev/full: ' voxlime explain song.wav --at 1 --audio /dev/full
    expect_error 'nowhere/out.png: ' voxlime explain song.wav --at 1 --png nowhere/out.png
    cmp song.wav "$FIXTURES/clip.wav"
    expect_equal "$(echo *)" 'link.wav song.wav stderr stdout'
}

test_an_output_replaces_only_its_own_kind() {
    cp "$FIXTURES/clip.wav" a.wav
    cp "$FIXTURES/clip.wav" b.wav
    expect_error 'a.wav: the file exists and is not an excerpt' voxlime explain --at 6 --audio ./*.wav
    expect_error 'a.wav: the file exists and is not a figure' explain --at 6 --audio why.wav --png a.wav
    cmp a.wav b.wav
    [[ ! -e why.wav ]]
    touch why.png
    explain --at 6 --detector tree --audio why.wav --png why.png
    cp why.wav first.wav
    explain --at 7 --detector tree --audio why.wav --png why.png
    if cmp -s why.wav first.wav; then fail 'why.wav was not replaced'; fi
    expect_error 'not an excerpt' explain --at 6 --audio why.png
    convert why.png -resize 10% resized.png
    expect_error 'not a figure' explain --at 6 --png resized.png
    explain --at 6 --detector tree --audio a.wav --force
    expect_equal "$(soxi -V1 -s a.wav)" "$(soxi -V1 -s first.wav)"
    expect_error 'it is an input' voxlime explain b.wav --at 6 --audio b.wav --force
}

test_several_times_and_clock_notation() {
    explain_separately() { for seconds; do explain --at "$seconds" --audio "single-$seconds.wav"; done; }
    expect_same_output explain_separately 8.5 6 --versus explain --at 0:08.5 --at 0:00:06 --audio why.wav
    expect_same_output sox -V1 single-6.wav -t f32 - --versus sox -V1 why-6s.wav -t f32 -
    expect_equal "$(echo why*)" 'why-6s.wav why-8.5s.wav'
    expect_error '3683.5 s is beyond its end' explain --at 1:01:23.5 --at 6
    expect_json 'length == 1' stdout
    for time in 1:60 1: :5 1.5:10 1:-5 -0:05 1:2:3:4 nan 5s; do expect_error "not '$time'" explain --at "$time"; done
}
