# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
source "$ROOT/tests/hosts/helpers.sh"
source "$ROOT/tests/hosts/ardour/project.sh"

prepare() {
    make_song song.wav 1
    configure_ardour
    make_project song.wav
}

install_action() {
    configure_ardour
    cp -r "$FIXTURES/project" .
    # shellcheck disable=SC2088
    make -s -C "$ROOT" install-ardour-action 'PREFIX=~/.local'
}

run_steps() { run_with_asan_allocator ardour7-lua "$ROOT/tests/hosts/ardour/markers.lua" "$PWD/project" "$@"; }

# write_log STEM START END LABELS: a log of that span, and its label file.
write_log() {
    mkdir -p "$(dirname "$1")"
    printf '{"type":"header","time":%s}\n{"type":"end","time":%s}\n' "$2" "$3" >"$1.jsonl"
    printf '%b' "$4" >"$1.labels.txt"
}

test_the_action_marks_the_newest_log_after_a_bounce_at_100_bpm() {
    install_action
    write_log logs/voxlime-2099-01-01-000000-01 0 9 '1\t2\tolder\n'
    local directory="it's \$(mine)"
    mkdir "$directory" lv2/mine.lv2
    cat >lv2/mine.lv2/manifest.ttl <<END
<urn:voxlime:test:mine> a <http://lv2plug.in/ns/ext/presets#Preset> ;
    <http://lv2plug.in/ns/lv2core#appliesTo> <$MONO> ;
    <http://www.w3.org/2000/01/rdf-schema#label> "Mine" ;
    <http://lv2plug.in/ns/lv2core#port> [ <http://lv2plug.in/ns/lv2core#symbol> "write_log" ;
        <http://lv2plug.in/ns/ext/presets#value> 1.0 ] ;
    <http://lv2plug.in/ns/ext/state#state> [ <urn:voxlime:ns#logFolder> <../../${directory// /%20}> ] .
END
    run_steps insert=Mine bounce mark tempo=73
    awk '{ printf "%.3f\t%.3f\n", $1, $2 }' "$directory"/*.labels.txt >expected.tsv
    [[ -s expected.tsv ]] || fail "the bounce has no voice region"
    expect_equal "$(cut -f 1,2 markers.tsv)" "$(<expected.tsv)"
}

test_a_rerun_replaces_only_unedited_markers_of_the_same_source_and_span() {
    install_action
    write_log logs/voxlime-2027-01-01-000000-01 0 80 '1\t2\tvoice\n3\t4\tvoice\n70\t71.5\tvoice\n'
    write_log logs/choir 0 80 '3.5\t5\tvoice\n'
    write_log logs/voxlime-2027-01-01-000100-01 0 9 '6\t7\tvoice\n'
    run_steps mark=logs/voxlime-2027-01-01-000000-01.jsonl move_first mark=logs/choir.jsonl \
        mark=logs/voxlime-2027-01-01-000100-01.jsonl
    expect_equal "$(tr '\t' ' ' <markers.tsv)" '1.250 2.000 voice (Voxlime, 0:01.00-0:02.00)
3.500 5.000 voice (choir, 0:03.50-0:05.00)
6.000 7.000 voice (Voxlime, 0:06.00-0:07.00)
70.000 71.500 voice (Voxlime, 1:10.00-1:11.50)'
}

test_a_missing_or_malformed_log_is_reported_and_marks_nothing() {
    install_action
    write_log other/bad 0 9 '1\t2\tvoice\nnonsense\n'
    run_steps mark mark=other/bad.jsonl >printed
    expect_text 'No log was found' printed
    expect_text 'got: nonsense' printed
    expect_equal "$(<markers.tsv)" ''
}
