# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash

# At threshold 0 every audible decision is voice, so the scores follow from the labels alone.
evaluate() { voxlime evaluate --detector forest --threshold 0 "$@"; }
get_pooled_row() { evaluate "$@" | tail -n 1; }

# 4 s are 32 decisions, 9/70 s apart. Those from 1 s to 2.5 s are numbers 8 to 19.
readonly TWELVE_OF_32=pooled,32,0.3750,0.3750,1.0000,0.5455

prepare() { make_tone tone.wav 4; }

create_song() {
    mkdir -p "$(dirname "$1")"
    cp "$FIXTURES/tone.wav" "${1%%.*}.wav"
    printf '%b' "$2" >"$1"
}

test_scores_each_song_and_pools_the_decisions() {
    create_song songs/a.lab '0 1 nosing\n1 2.5 sing\n2.5 4 nosing\n'
    create_song songs/more/b.lab '0 4 nosing\n'
    expect_equal "$(evaluate songs)" "file,decisions,accuracy,precision,recall,f
songs/a.wav,32,0.3750,0.3750,1.0000,0.5455
songs/more/b.wav,32,0.0000,0.0000,,0.0000
pooled,64,0.1875,0.1875,1.0000,0.3158"
}

test_reads_labels_as_people_save_them() {
    local text
    for text in \
        '1.000000\t2.500000\tsing\n\\\t100.0\t4000.0\n' \
        '\xef\xbb\xbf0 1 nosing\r\n\r\n  1   2.5  sing \r\n' \
        '0,0\t1,0\tNo voice\r1,0\t2,5\tVoice' \
        '1.0\t2.5\t\n' \
        '1\t1\tvoice\n2.5\t2.5\tno voice\n' \
        '# two overlapping regions\n2 2.5 sing\n1 2.2 sing\n1.1 1.2 sing\n'; do
        create_song a.lab "$text"
        expect_equal "$(get_pooled_row a.wav)" "$TWELVE_OF_32"
    done
    printf '1 2.5 sing\r\n' | iconv -t UTF-16 >a.lab
    expect_equal "$(get_pooled_row a.wav)" "$TWELVE_OF_32"
}

test_prefers_labels_that_a_person_made() {
    create_song a.labels.txt '1.000000\t2.500000\tvoice\n'
    expect_equal "$(get_pooled_row a.wav)" "$TWELVE_OF_32"
    create_song a.txt '0 4 sing\n'
    expect_equal "$(get_pooled_row a.wav)" pooled,32,1.0000,1.0000,1.0000,1.0000
}

expect_label_error() {
    create_song a.lab "$1"
    expect_error "a.lab: $2" evaluate a.wav
    expect_equal "$(<stdout)" ""
}

test_names_the_line_that_it_cannot_read() {
    expect_label_error '0 1 sing\r\n\r\n1:00 1:05 sing\r\n' 'line 3: expected START END LABEL'
    expect_label_error '0 nan sing\n' 'line 1: expected START END LABEL'
    expect_label_error '#N/A\t1\tsing\n' 'line 1: expected START END LABEL'
    expect_label_error '0,1.5,sing\n' 'line 1: expected START END LABEL'
    expect_label_error '0 1 sing\n3 2 sing\n' 'line 2: the times 3 and 2'
    expect_label_error '0 1 chorus\n' 'line 1: the label "chorus"'
    expect_label_error '0 1 sing\n1 2\n' 'line 2: some labels have a name'
    expect_label_error '0 1\n1 2\n' 'line 2: two labels meet'
    expect_label_error "$(printf '%2000s' x)" 'line 1: longer than'
}

test_warns_of_missing_and_overlong_labels() {
    create_song songs/a.lab '1 2.5 sing\n1000 2500 sing\n'
    cp songs/a.wav songs/b.wav
    expect_equal "$(get_pooled_row songs 2>stderr)" "$TWELVE_OF_32"
    expect_text 'songs/b.wav: left out' stderr
    expect_text 'a label starts at 1000.0' stderr
    create_song empty.lab ''
    expect_equal "$(get_pooled_row empty.wav 2>stderr)" pooled,32,0.0000,0.0000,,0.0000
    expect_text 'holds no labels' stderr
    if evaluate songs/b.wav; then fail "scored nothing, without an error"; fi
}

test_gives_no_total_when_a_song_fails() {
    create_song songs/a.lab '1 2.5 sing\n'
    create_song songs/b.lab '1 2.5 sing\n'
    echo 'not audio' >songs/b.wav
    expect_error songs/b.wav evaluate songs
    expect_equal "$(cut -d, -f1 stdout | xargs)" "file songs/a.wav"
}

test_agrees_with_detect_on_a_real_create_song() {
    need_real_songs
    local song accuracy
    song=$(real_song 2)
    for detector in tree forest; do
        voxlime detect --detector $detector "$song" | tail -n +2 | tr , ' ' >decisions
        accuracy=$(awk 'NR == FNR { if ($3 == "sing") { start[++n] = $1; end[n] = $2 }; next }
            { voice = 0; for (i = 1; i <= n; ++i) voice += start[i] <= $1 && $1 < end[i]; right += (voice > 0) == $3 }
            END { print right / FNR }' "${song%.*}.lab" decisions)
        expect_true "($(voxlime evaluate --detector $detector "$song" | tail -n 1 | cut -d, -f3) - $accuracy) ^ 2 < 1e-6"
        expect_true "$accuracy > 0.7"
    done
}
