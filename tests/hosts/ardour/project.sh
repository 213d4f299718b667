# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# Ardour without a screen or a sound card.

# Ardour 7's headless tools corrupt their own heap after an export, with no plugin loaded. AddressSanitizer's
# allocator keeps that from ending the run.
run_with_asan_allocator() {
    ASAN_OPTIONS=detect_leaks=0:alloc_dealloc_mismatch=0:new_delete_type_mismatch=0:detect_odr_violation=0 \
        LD_PRELOAD=$("${CC:-gcc}" -print-file-name=libasan.so) timeout -k 5 $((2 * TIMEOUT_SECONDS)) "$@"
}

# scenario NAME ARGUMENT...: runs that function of scenarios.lua on ./project.
scenario() {
    LUA_PATH="$ROOT/tests/hosts/ardour/?.lua" \
        run_with_asan_allocator ardour7-lua "$ROOT/tests/hosts/ardour/scenarios.lua" "$PWD/project" "$@"
}

# The stock export presets do not give float samples.
configure_ardour() {
    isolate
    mkdir -p "$HOME/.config/ardour7/export"
    cat >"$HOME/.config/ardour7/export/float.preset" <<'END'
<ExportPreset id="11111111-1111-4111-8111-111111111111" name="float">
  <ExportFormat id="20b4ab09-6452-4cb3-bd66-b921cdbd2942"/>
</ExportPreset>
END
}

# add_region TRACK MONO_FILE NAME ID: edits the XML, since headless Lua cannot import. It uses ID and ID + 1.
add_region() {
    local ticks=$(($(soxi -V1 -s "$2") * (282240000 / RATE)))
    cp "$2" "project/interchange/project/audiofiles/$3.wav"
    local source="<Source name=\"$3.wav\" type=\"audio\" flags=\"\" id=\"$4\" channel=\"0\" origin=\"\" gain=\"1\"/>"
    local region="<Region name=\"$3\" id=\"$(($4 + 1))\" type=\"audio\" start=\"0\" length=\"a$ticks@a0\""
    region+=" source-0=\"$4\" master-source-0=\"$4\" channels=\"1\" fade-in-active=\"0\" fade-out-active=\"0\"/>"
    sed -i -e 's|<Sources/>|<Sources></Sources>|' -e "s|<Sources>|&$source|" \
        -e "s|\(<Playlist .*name=\"$1\".*\)/>|\1>$region</Playlist>|" project/project.ardour
}

# make_project MONO_FILE [MUSIC_FILE]: ./project, with the files on the tracks "vox" and "music".
make_project() {
    local frames
    frames=$(soxi -V1 -s "$1")
    scenario create $RATE ${2+music}
    local range="<Location id=\"9003\" name=\"session\" start=\"0\" end=\"$frames\" flags=\"IsSessionRange\" locked=\"0\"/>"
    range+="<Location id=\"9004\" name=\"Loop\" start=\"$RATE\" end=\"$((3 * RATE))\" flags=\"IsAutoLoop\" locked=\"0\"/>"
    sed -i -e 's|id-counter="[0-9]*"|id-counter="9100"|' \
        -e "s|<Locations/>|<Locations>$range</Locations>|" project/project.ardour
    add_region vox "$1" in 9001
    (($# < 2)) || add_region music "$2" music 9005
}
