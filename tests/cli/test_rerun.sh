# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash disable=SC2317
# What analyze, report and evaluate do with results that already exist.

readonly RESULTS=(song.{jsonl,labels.txt,markers.mid,html})

analyze() { voxlime analyze song.wav --explain-every 0 "$@"; }

prepare() { make_clip song.wav 9 10 -r 22050; }

# Analyses a clip with two voice regions, and keeps a copy of the results in original/.
create_results() {
    cp "$FIXTURES/song.wav" .
    analyze "$@"
    expect_true "$(wc -l <song.labels.txt) >= 2"
    mkdir original
    cp "${RESULTS[@]}" original
}

expect_original_results() { for file in "${RESULTS[@]}"; do cmp "$file" "original/$file"; done; }

# Rewrites the stamp as release 0.1.0 wrote it.
downgrade_stamp() {
    { head -n 2 .song.voxlime && printf '1 2.0 3.0\n{"type":"header"}\nlog 5\n'; } >stamp
    mv stamp .song.voxlime
}

test_edited_results_are_kept() {
    create_results
    sed -i '$d' song.labels.txt
    echo '<!-- note -->' >>song.html
    cp song.labels.txt edited.txt
    analyze >printed
    expect_text 'up to date' printed
    chmod 600 song.wav
    for seed in 1 2; do
        analyze --seed $seed 2>stderr
        expect_text 'song.labels.txt: warning: it has been edited' stderr
        cmp song.labels.txt edited.txt
        expect_text '<!-- note -->' song.html
        expect_json ".[0].settings.seed == $seed" song.jsonl
    done
    expect_error 'the page has been edited' voxlime report song.jsonl
    analyze --force
    cmp song.edited-1.labels.txt edited.txt
    expect_text '<!-- note -->' song.edited-1.html
    expect_original_results
}

test_labels_saved_without_a_final_newline_are_an_edit() {
    create_results
    head -n 1 original/song.labels.txt | tr -d '\n' | tee edited.txt >song.labels.txt
    analyze --seed 1
    cmp song.labels.txt edited.txt
}

test_emptied_and_truncated_results_are_written_again() {
    create_results
    for file in "${RESULTS[@]}"; do
        for size in 0 -4; do
            truncate --size=$size "$file"
            analyze 2>stderr
            expect_equal "$(<stderr)" ''
            expect_original_results
        done
    done
}

test_the_stamp_of_release_0_1_0_protects_edited_labels() {
    create_results
    downgrade_stamp
    analyze --threshold 0 2>stderr
    expect_equal "$(<stderr) $(wc -l <song.labels.txt) $(echo ./*.jsonl)" ' 1 ./song.jsonl'
    downgrade_stamp
    sed -i 's/voice/verse/' song.labels.txt
    analyze
    expect_text verse song.labels.txt
}

test_report_keeps_the_tags_audio_link_and_regions() {
    local name='<a> & "b" 100%'
    mkdir music
    cp "$FIXTURES/song.wav" "music/$name.wav"
    voxlime analyze music -o out --explain-every 16 --tags --merge-gap 9
    cp "out/$name.html" expected.html
    voxlime report "out/$name.jsonl"
    cmp "out/$name.html" expected.html
    voxlime report "out/$name.jsonl" -o new/
    cmp "new/$name.html" expected.html
    # A page that report wrote is not an edit.
    voxlime report "out/$name.jsonl" --audio "$FIXTURES/song.wav"
    voxlime analyze music -o out --explain-every 0 2>stderr
    expect_equal "$(<stderr)" ''
}

test_evaluate_leaves_out_unedited_results() {
    create_results
    expect_left_out() {
        if voxlime evaluate song.wav 2>stderr; then fail 'scored against unedited results'; fi
        expect_text "song.labels.txt is a detector's unedited output" stderr
    }
    expect_scored_after_edit() {
        sed -i 1d song.labels.txt
        expect_true "$(voxlime evaluate song.wav | awk -F , '/^pooled/ { print $3 }') < 0.95"
        cp original/song.labels.txt .
    }
    expect_left_out
    expect_scored_after_edit
    rm .song.voxlime
    expect_left_out
    expect_scored_after_edit
    rm song.jsonl
    expect_left_out
    : >song.labels.txt
    expect_left_out
    cp original/song.labels.txt song.lab
    expect_equal "$(voxlime evaluate song.wav | awk -F , '/^pooled/ { print $3 }')" 1.0000
}

test_closed_descriptors_keep_warnings_out_of_the_results() {
    head -c 100000 "$FIXTURES/song.wav" >song.wav
    analyze -o open 2>stderr
    expect_text warning stderr
    analyze -o closed <&- 2>&-
    diff -r open closed
}
