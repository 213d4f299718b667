# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# Properties that the built-in voice network must keep when it is retrained.

prepare() {
    opusdec --quiet --float "$ROOT/demo/clip.opus" song.wav
    voxlime detect song.wav >song.csv
}

count_voice() { voxlime detect "$1" | awk -F , '$3 == 1 { count++ } END { print count + 0 }'; }

# `make voice-model` writes the reference from the checkpoint. The last rows include the resampler's tail.
test_matches_pytorch() {
    local reference=$ROOT/tests/data/voice-cnn-pytorch.csv
    voxlime detect --columns time,probability,speech "$FIXTURES/song.wav" >actual.csv
    paste -d , actual.csv "$reference" | sed -n 2,206p >pairs
    expect_true "$(wc -l <pairs) > 200"
    expect_equal "$(awk -F , 'NF != 6 || ($2 - $5) ^ 2 > 1e-4 ^ 2 || ($3 - $6) ^ 2 > 1e-4 ^ 2' pairs)" ''
}

test_gain_does_not_move_the_probability() {
    sox -V1 "$FIXTURES/song.wav" quiet.wav gain -24
    voxlime detect quiet.wav >quiet.csv
    expect_close "$FIXTURES/song.csv" quiet.csv 0.005
}

test_the_sample_rate_does_not_move_the_probability() {
    for rate in 16000 44100 96000; do
        sox -V1 "$FIXTURES/song.wav" other.wav gain -3 rate $rate
        voxlime detect other.wav >other.csv
        expect_close "$FIXTURES/song.csv" other.csv 0.01
    done
}

test_hum_noise_and_tones_are_not_voice() {
    expect_true "$(count_voice "$FIXTURES/song.wav") > 0"
    for sound in 'sine 50' 'sawtooth 60' 'square 100' whitenoise pinknoise brownnoise 'sine 1000' 'sine 20/10000'; do
        # shellcheck disable=SC2086
        sox -R -n -r 44100 -b 16 sound.wav synth 6 $sound gain -9 fade 0 6 3 pad 1 1
        expect_equal "$sound: $(count_voice sound.wav)" "$sound: 0"
    done
}
