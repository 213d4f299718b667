# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# Files that release 0.1 wrote, from the demo clip, keep their meaning.

DATA_DIRECTORY=$ROOT/tests/data

test_a_version_1_model_gives_the_released_probabilities() {
    voxlime detect --model "$DATA_DIRECTORY/voice-cnn-v1.safetensors" "$ROOT/demo/clip.opus" >actual.csv
    paste -d , actual.csv "$DATA_DIRECTORY/detect-voice-cnn-v1.csv" | tail -n +2 >pairs
    expect_equal "$(awk -F , '$1 == $4 && ($2 - $5) ^ 2 < 1e-4 ^ 2 && $3 == $6' pairs | wc -l)" 218
    expect_equal "$(wc -l <pairs)" 218
}

test_a_version_1_log_gives_a_report() {
    voxlime report "$DATA_DIRECTORY/log-v1.jsonl" -o page.html
    expect_text 7cc3f3e5b6dfa3a5 page.html
}
