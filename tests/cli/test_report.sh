# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash

# write_log DECISIONS: a log whose second half is voice, owed to 660-1800 Hz. Every second decision is explained.
write_log() {
    jq -nc --argjson count "$1" '
        {model: {name: "</script><b>model", checksum: "0123456789abcdef"},
         settings: {detector: "cnn", kind: "spectral", fill: "window-mean", sampler: "coded", selection: "highest",
                    samples: 1024, top: 3, seed: 0, explain_every: 2, threshold: 0.5, grid: null}} as $provenance
        | def at($step): {time: ($step * 9 / 70), position: ($step * 2835)};
        {type: "header", version: 1, rate: 22050} + at(0) + $provenance,
        (range($count) | (. >= $count / 2) as $voice | {voice: $voice, probability: (if $voice then 0.94 else 0.03 end)} as $verdict
         | {type: "mel", frames: ("qqqq" * 240)} + at(.),
           {type: "decision"} + at(.) + $verdict,
           (select(. % 2 == 0) | at(.) | {type: "explanation"} + . + $verdict + $provenance
            + {samples: 4, weights: [0.1, 0.3], intercept: 0, r2: 0.9, mask: (if $voice then [1] else [] end), drop: 0.5,
               opposing: [], opposing_drop: 0, edges_seconds: [.time - 0.82, .time + 0.82], edges_hertz: [28, 660, 1800]})),
        {type: "end", skipped: 0} + at($count)'
}

# browse PAGE [SCRIPT]: runs the script, by default report_page.js, in a copy of the page, and leaves what it saw in seen.json.
browse() {
    local copy
    copy=$(dirname "$1")/driven.html
    { cat "$1" && echo '<script>' && cat "$ROOT/tests/cli/${2-report_page.js}" && echo '</script>'; } >"$copy"
    timeout 120 chromium --headless --no-sandbox --disable-gpu --disable-background-networking --no-first-run \
        --disable-component-update --disable-dev-shm-usage --user-data-dir="$PWD/profile" --enable-logging=stderr \
        --host-resolver-rules='MAP * ~NOTFOUND' --window-size=1300,900 \
        "file://$PWD/$copy" >browser.log 2>&1 || fail "$(tail browser.log)"
    ! grep 'CONSOLE' browser.log | grep -v 'SEEN' || fail "the page logged an error"
    sed -n 's/.*SEEN \(.*\) SEEN.*/\1/p' browser.log >seen.json
}

prepare() { write_log 560 >song.jsonl; }

test_the_page_works_and_names_stay_text() {
    local name='<img src=x onerror=alert(1)> "é" &amp; #1?'
    mkdir pages
    cp "$FIXTURES/song.jsonl" "$name.jsonl"
    make_tone "$name.wav" 2
    expect_equal "$(voxlime report "$name.jsonl" -o pages)" "pages/$name.html"
    browse "pages/$name.html"
    expect_equal "$(jq -r .title seen.json)" "$name"
    expect_json '.[0] | .injected == 0 and (.method | startswith("</script><b>model")) and .warning == ""' seen.json
    expect_json '.[0] | .regions == ["0:35.9 – 1:12.0"] and .reliance == ["75%", "25%"] and .orange > 1000' seen.json
    expect_json '.[0].clicks == [["At 0:18.00", "No voice (probability of voice 3%): nothing voice-like found"],
        ["At 0:54.00", "Voice (probability 94%): 75% of the evidence is at 660–1800 Hz"]]' seen.json
    expect_json '.[0] | .stepped == "At 0:54.26" and .audioSeconds == 2' seen.json
    expect_json '.[0].parts == {all: [[1, 1], [1, 1]], supporting: [[0, 1], [0, 0]], opposing: [[0, 0], [0, 1]],
                                rest: [[1, 0], [1, 0]]}' seen.json
}

test_a_log_cut_short_still_gives_a_report() {
    { head -n 1001 "$FIXTURES/song.jsonl" && printf '{"type":"mel","fra' && head -c 40000 /dev/zero; } >cut.jsonl
    voxlime report cut.jsonl 2>stderr
    expect_text 'cut short' stderr
    browse cut.html
    expect_json '.[0] | (.warning | test("cut short")) and .regions == ["0:35.9 – 0:51.4"]' seen.json
}

test_tags_get_bar_charts() {
    make_tone tone.wav 10
    voxlime tag tone.wav --html tags.html
    browse tags.html
    expect_json '.[0] | (.tags | length) == 8 and .tagBars >= 16' seen.json
}

test_a_log_that_an_editor_saved_gives_the_same_page() {
    mkdir saved
    cp "$FIXTURES/song.jsonl" .
    { printf '\xef\xbb\xbf' && sed 's/$/\r\n\r/' song.jsonl; } >saved/song.jsonl
    voxlime report song.jsonl && voxlime report saved/song.jsonl
    cmp song.html saved/song.html
}

test_a_bad_log_is_rejected_and_nothing_is_lost() {
    voxlime report "$FIXTURES/song.jsonl" -o bad.html
    cp bad.html earlier.html
    expect_error 'bad.jsonl: No such file' voxlime report bad.jsonl
    : >bad.jsonl
    expect_error 'empty' voxlime report bad.jsonl
    echo 'time,probability,voice' >bad.jsonl
    expect_error 'not a log' voxlime report bad.jsonl
    sed '1s/"version":1/"version":2/' "$FIXTURES/song.jsonl" >bad.jsonl
    expect_error 'newer' voxlime report bad.jsonl
    sed '3s/0.03/7/' "$FIXTURES/song.jsonl" >bad.jsonl
    expect_error 'line 3: "probability"' voxlime report bad.jsonl
    cat "$FIXTURES/song.jsonl"{,} >bad.jsonl
    expect_error 'second pass' voxlime report bad.jsonl
    expect_error 'it is an input' voxlime report bad.jsonl -o ./bad.jsonl
    cmp bad.html earlier.html
}

test_report_replaces_only_a_report() {
    cp "$FIXTURES/song.jsonl" other.jsonl
    echo '<!doctype html><title>mine</title>' >mine.html
    for file in other.jsonl mine.html; do
        expect_error "$file: the file exists and is not a report" voxlime report "$FIXTURES/song.jsonl" -o $file
    done
    cmp other.jsonl "$FIXTURES/song.jsonl"
    voxlime report other.jsonl -o mine.html --force
    voxlime report "$FIXTURES/song.jsonl" -o mine.html
    expect_text '<title>song' mine.html
    expect_equal "$(voxlime report other.jsonl -o new/directory/)" new/directory/other.html
}

test_the_page_shows_thresholds_damage_and_speech() {
    jq -c 'if .type == "end" then . + {damaged: [[3.5, 3.6]], truncated: true}
        elif .type == "explanation" and .time > 10 then .settings.threshold = 0.7
        elif .type == "decision" and .time > 60 and .time < 61 then .voice = false
        elif .type == "decision" then .speech = (if .time > 60 then 0.9 else 0.1 end) else . end' \
        "$FIXTURES/song.jsonl" >song.jsonl
    voxlime report song.jsonl
    browse song.html
    expect_json '.[0].method | contains("threshold 0.5, 0.7 from 0:10.0")' seen.json
    expect_json '.[0].warning | contains("damaged at 0:03.50–0:03.60") and contains("truncated at 1:12.0")' seen.json
    expect_json '.[0].regions == ["0:35.9 – 1:00.0", "1:01.0 – 1:12.0 speech"]' seen.json
}

test_the_page_shows_silence_and_a_threshold_without_explanations() {
    write_log 40 | jq -c 'select(.type != "explanation") | if .type != "decision" then .
        else . + {voice: false, silent: true} + (if .time > 2 then {threshold: 0.25} else {} end) end' >song.jsonl
    voxlime report song.jsonl
    browse song.html
    expect_json '.[0] | (.warning | contains("silence gate")) and (.method | contains("0.5, 0.25 from 0:02.1"))' seen.json
}

test_the_index_page_sorts() {
    make_tone '<b>.wav' 10
    make_tone 9.wav 2
    make_tone 10.wav 1
    echo text >bad.wav
    expect_error bad.wav voxlime analyze ./*.wav -o out --explain-every 0 --detector tree
    browse out/index.html table_page.js
    expect_json '.[0].orders == [["10.wav", "9.wav", "<b>.wav", "bad.wav"], ["<b>.wav", "9.wav", "10.wav", "bad.wav"],
        ["<b>.wav", "9.wav", "10.wav", "bad.wav"]]' seen.json
    expect_json '.[0] | .injected == 0 and .links == ["%3Cb%3E.html", "9.html", "10.html"]' seen.json
}
