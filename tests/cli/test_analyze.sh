# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash disable=SC2317

prepare() {
    make_clip short.wav 5 1
    make_clip other.wav 0 1 -r 22050
    make_clip long.wav 0 21
}

analyze_sparse() { voxlime analyze --explain-every 16 "$@"; }
list_results() { (cd "$1" && find . -type f ! -name '.*' | sort | xargs); }

test_results_agree_with_detect_on_any_number_of_threads() {
    analyze_sparse "$FIXTURES/long.wav" -o one --threads 1
    analyze_sparse "$FIXTURES/long.wav" -o two --threads 2
    expect_equal "$(list_results one)" './long.html ./long.jsonl ./long.labels.txt ./long.markers.mid'
    diff -r one two
    expect_json '.[0].type == "header" and .[-1] == {type: "end", time: 21, position: 1008000, skipped: 0}' one/long.jsonl
    expect_json 'group_by(.type) | map({(.[0].type): length}) | add ==
        {header: 1, mel: 164, decision: 164, explanation: 11, "end": 1}' one/long.jsonl
    voxlime detect "$FIXTURES/long.wav" >detect.csv
    jq -r 'select(.type == "decision") | "\(.probability) \(.voice)"' one/long.jsonl |
        awk '{ printf "%.6f,%d\n", $1, $2 == "true" }' | diff - <(tail -n +2 detect.csv | cut -d , -f 2,3)
    expect_equal "$(wc -l <one/long.labels.txt)" "$(cut -d , -f 3 detect.csv | uniq | grep -c 1)"
}

test_a_real_song() {
    need_real_songs
    voxlime analyze "$(real_song)" --explain-every 64 --regions --tags >listing
    expect_json '.[-1].time > 60 and (map(select(.type == "explanation")) | length) > 7' ./*.jsonl
    expect_equal "$(grep -c '^ *[0-9]*:[0-9.]* to ' listing)" "$(cat ./*.labels.txt | wc -l)"
    expect_text ' Hz, ' listing
    expect_text classical ./*.html
}

test_options_override_a_preset_wherever_they_stand() {
    voxlime analyze "$FIXTURES/short.wav" --top 5 --preset 'paper: temporal' --seed 9
    expect_json '.[0].settings | .kind == "temporal" and .sampler == "uniform" and .top == 5 and .seed == 9' short.jsonl
    expect_error "'Low CPU'" voxlime analyze "$FIXTURES/short.wav" --preset loud
}

test_presets_neither_log_nor_delay() {
    HOME=$PWD voxlime analyze "$FIXTURES/short.wav" -o out/a --preset Audition
    HOME=$PWD voxlime analyze "$FIXTURES/short.wav" -o out/b --preset 'Thorough bounce' --samples 32
    expect_equal "$(ls -A)" out
    expect_same_output grep '"decision"' out/a/short.jsonl --versus grep '"decision"' out/b/short.jsonl
}

test_a_users_preset_and_no_other_copy_of_the_plugin() {
    mkdir -p lv2/mine.lv2
    cp "$ROOT/models/voice-tree.safetensors" 'lv2/mine.lv2/my model'
    cat >lv2/mine.lv2/manifest.ttl <<'END'
@prefix lv2: <http://lv2plug.in/ns/lv2core#> .
@prefix pset: <http://lv2plug.in/ns/ext/presets#> .
<urn:voxlime:mono> a lv2:Plugin ; lv2:binary <missing.so> ; lv2:minorVersion 98 ; lv2:microVersion 0 .
<urn:mine> a pset:Preset ; lv2:appliesTo <urn:voxlime:stereo> ; <http://www.w3.org/2000/01/rdf-schema#label> "Mine" ;
    lv2:port [ lv2:symbol "top" ; pset:value 2 ] ;
    <http://lv2plug.in/ns/ext/state#state> [ <urn:voxlime:ns#grid> "2x3" ; <urn:voxlime:ns#model> <my%20model> ] .
END
    LV2_PATH=$PWD/lv2 voxlime analyze "$FIXTURES/short.wav" --preset Mine
    expect_json 'map(select(.weights))[0] | (.weights | length) == 6 and .settings.top == 2 and
        .settings.detector == "tree"' short.jsonl
}

test_a_catalogue_goes_on_past_a_bad_file() {
    mkdir -p music/{a,b,.trash}
    cp "$FIXTURES/short.wav" music/a/song.wav
    cp "$FIXTURES/other.wav" music/b/song.WAV
    seq 100 | tee music/a/bad.flac music/a/cover.jpg music/a/._song.wav >music/.trash/old.wav
    expect_error 'voxlime: music/a/bad.flac: ' analyze_sparse music/ -o out
    expect_equal "$(cd out && echo */*.jsonl) $(find out -name '*bad*')" 'a/song.jsonl b/song.jsonl '
    expect_json '.[0].rate == 22050' out/b/song.jsonl
}

test_a_rerun_skips_only_what_is_up_to_date() {
    cp "$FIXTURES/short.wav" song.wav
    count_skipped() { analyze_sparse song.wav -o out "$@" | grep -c 'up to date' || true; }
    expect_equal "$(count_skipped) $(count_skipped) $(count_skipped --threads 3) $(count_skipped --force)" '0 1 1 0'
    expect_equal "$(count_skipped --seed 1) $(count_skipped --seed 1) $(count_skipped --detector tree) $(count_skipped)" '0 1 0 0'
    rm out/song.html
    expect_equal "$(count_skipped) $(count_skipped)" '0 1'
    sox "$FIXTURES/short.wav" song.wav reverse
    expect_equal "$(count_skipped) $(count_skipped)" '0 1'
    expect_equal "$(echo out/*.jsonl)" out/song.jsonl
}

test_files_of_the_same_name_keep_their_own_results() {
    mkdir a b
    cp "$FIXTURES/short.wav" a/vocals.wav
    cp "$FIXTURES/other.wav" b/vocals.wav
    analyze_sparse {a,b}/vocals.wav -o together
    expect_json '.[0].rate == 48000' together/vocals-a-*.jsonl
    expect_json '.[0].rate == 22050' together/vocals-b-*.jsonl
    analyze_sparse a/vocals.wav -o apart
    analyze_sparse b/vocals.wav -o apart
    expect_json '.[0].rate == 48000' apart/vocals.jsonl
    expect_json '.[0].rate == 22050' apart/vocals-b-*.jsonl
    for directory in together apart; do expect_equal "$(analyze_sparse {b,a}/vocals.wav -o $directory | grep -c 'up to date')" 2; done
}

test_other_files_are_never_replaced() {
    cp "$FIXTURES/short.wav" song.wav
    echo 'my own labels' >song.labels.txt
    cp song.wav odd.html
    analyze_sparse song.wav odd.html --force
    expect_equal "$(<song.labels.txt)" 'my own labels'
    cmp song.wav odd.html
    expect_json 'map(select(.type == "end")) | length == 1' song-*.jsonl
}

test_standard_input_is_always_analysed() {
    analyze_sparse - <"$FIXTURES/short.wav"
    analyze_sparse - < <(cat "$FIXTURES/other.wav")
    expect_json '.[0].rate == 22050' stdin.jsonl
}

test_a_full_disk_leaves_the_earlier_results() {
    analyze_sparse "$FIXTURES/short.wav" -o out
    cp -r out before
    # The log fits, and the page does not.
    analyze_with_size_limit() (ulimit -f 20 && analyze_sparse "$FIXTURES/short.wav" --seed 1 "$@")
    expect_error 'short.html: ' analyze_with_size_limit -o out
    diff -r before out
    expect_error 'File too large' analyze_with_size_limit -o new
    expect_equal "$(ls -A new)" ''
    expect_error 'it is not a directory' analyze_sparse "$FIXTURES/short.wav" -o out/short.html
}

test_a_killed_run_leaves_no_results() {
    "$VOXLIME" analyze "$FIXTURES/long.wav" -o out --explain-every 1 --samples 65536 --grid 16x16 --threads 1 &
    until [[ -e out/.long.voxlime ]]; do
        kill -0 $!
        sleep 0.02
    done
    sleep 0.1
    kill -KILL $!
    wait $! || true
    expect_equal "$(list_results out)" ''
    voxlime analyze "$FIXTURES/long.wav" -o out --explain-every 0
    expect_json '.[-1].type == "end"' out/long.jsonl
}

test_processes_share_a_catalogue() {
    mkdir -p music/{a,b,c,d}
    for directory in music/*; do cp "$FIXTURES/short.wav" "$directory/my song.wav"; done
    for _ in first again; do
        find music -name '*.wav' -print0 | parallel -0 -j 4 "$VOXLIME" analyze --threads 1 -o out {} >printed
        expect_equal "$(find out -name '*.jsonl' | wc -l)" 4
    done
    expect_equal "$(grep -c 'up to date' printed)" 4
}

test_the_documented_command_for_several_machines() {
    mkdir -p music/{"one's album",two}
    for directory in music/*; do cp "$FIXTURES/short.wav" "$directory/song.wav"; done
    PATH=$(dirname "$VOXLIME"):$PATH bash <(grep -A 1 '^find /srv' "$ROOT/docs/command.md" | sed 's|/srv/||; s/one,two,//')
    expect_equal "$(printf '%s;' results/*/*.jsonl)" "results/one's album/song.jsonl;results/two/song.jsonl;"
}

test_progress_shows_on_a_terminal() {
    script -qec "'$VOXLIME' analyze '$FIXTURES/long.wav' --threads 1" /dev/null >screen
    grep -qE '\[#* +\] +[0-9]+%' screen
    expect_text $'\r\e[K'"$FIXTURES/long.wav: " screen
}

test_region_limits_apply_to_every_result() {
    analyze_regions() { analyze_sparse "$FIXTURES/long.wav" --regions "$@" | grep -c '^ *[0-9:.]* to ' || true; }
    expect_true "$(analyze_regions) >= 2"
    expect_equal "$(analyze_regions --merge-gap 10) $(wc -l <long.labels.txt)" '1 1'
    expect_equal "$(grep -o '"type":"singing"' long.html | wc -l)" 1
    analyze_sparse "$FIXTURES/long.wav" --min-duration 15 >printed
    expect_text 'no voice in 0:21.0' printed
    [[ ! -s long.labels.txt ]]
}

test_the_index_page_lists_every_file_and_replaces_no_other() {
    cp "$FIXTURES/short.wav" index.wav
    cp "$FIXTURES/other.wav" other.wav
    analyze_sparse index.wav other.wav -o out >printed
    expect_text '2 files -> out/voxlime-index.html' printed
    expect_text '<a href="index.html">index.wav</a>' out/voxlime-index.html
    expect_text '<title>index.wav' out/index.html
    cp out/voxlime-index.html expected.html
    analyze_sparse index.wav other.wav -o out >printed
    expect_equal "$(grep -c 'up to date' printed)" 2
    cmp out/voxlime-index.html expected.html
}

test_audio_under_the_silence_gate_is_not_called_voiceless() {
    sox -R "$FIXTURES/short.wav" -b 32 -e float quiet.wav gain -90
    analyze_sparse quiet.wav "$FIXTURES/other.wav" >printed
    expect_text 'quiet.wav: silent: all 0:01.0 is under the silence gate' printed
    expect_text 'other.wav: no voice in' printed
    expect_json 'all(.[] | select(.type == "decision"); .silent)' quiet.jsonl
    voxlime detect quiet.wav 2>stderr
    expect_text 'quiet.wav: warning: the audio is silent' stderr
    voxlime detect "$FIXTURES/other.wav" 2>stderr
    expect_equal "$(<stderr)" ''
}
