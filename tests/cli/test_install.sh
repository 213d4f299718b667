# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# Installation, the manual, completion and the demo.

# The build is complete before the tests run.
make_in_root() { make -s -C "$ROOT" -o all BUILD="$(dirname "$VOXLIME")" "$@"; }

list_commands() { voxlime --help | sed -n '/Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'; }

test_a_staged_installation_works_wherever_it_is_moved() {
    make_in_root install DESTDIR="$PWD/my stage" PREFIX=/opt/voxlime LV2DIR=/plugins
    mv 'my stage' moved
    make_tone tone.wav 1
    moved/opt/voxlime/bin/voxlime analyze tone.wav
    expect_json '.[-1].type == "end"' tone.jsonl
    rm -r moved/plugins
    expect_error 'cannot load the plugin' moved/opt/voxlime/bin/voxlime analyze tone.wav
}

test_one_user_installs_builds_against_it_and_uninstalls() {
    [[ $VOXLIME == */build/voxlime ]] || skip 'a sanitized library needs a sanitized program'
    # shellcheck disable=SC2088
    local user=(HOME=/home/someone 'PREFIX=~/.local' DESTDIR="$PWD/root") home=root/home/someone
    make_in_root install "${user[@]}"
    [[ -f $home/.lv2/voxlime.lv2/manifest.ttl ]]
    local flags
    read -ra flags < <(PKG_CONFIG_SYSROOT_DIR=$PWD/root PKG_CONFIG_PATH=$home/.local/lib/pkgconfig \
        pkg-config --cflags --libs voxlime)
    gcc "$ROOT/examples/explain_callback.c" "${flags[@]}" -o example
    LD_LIBRARY_PATH=$home/.local/lib ./example >printed
    expect_text 'component 2' printed
    make_in_root uninstall "${user[@]}"
    expect_equal "$(find root ! -type d)" ''
}

test_the_manual_and_the_docs_name_every_option() {
    sed 's/\\-/-/g' "$(dirname "$VOXLIME")/voxlime.1" >manual
    for command in $(list_commands); do
        expect_text ".SS \"voxlime $command " manual
        for option in $(voxlime "$command" --usage | grep -oE -- '--[a-z-]+' | grep -vE 'usage|help|version'); do
            expect_text "$option\\fR" manual
            [[ ! $command =~ analyze|detect|explain ]] || expect_text "$option" "$ROOT/docs/command.md"
        done
    done
}

test_bash_completes_commands_options_and_choices() {
    get_completions() (
        set +eEu
        trap - ERR
        # shellcheck disable=SC1091
        source /usr/share/bash-completion/bash_completion
        # shellcheck source=packaging/completion.bash
        source "$ROOT/packaging/completion.bash"
        COMP_WORDS=(voxlime "$@") COMP_CWORD=$# COMP_LINE="voxlime $*"
        COMP_POINT=${#COMP_LINE}
        _voxlime "$VOXLIME"
        echo "${COMPREPLY[*]}"
    )
    touch song.wav
    mkdir songs
    for command in $(list_commands); do expect_equal "$(get_completions "$command")" "$command"; done
    expect_equal "$(get_completions ana)" analyze
    expect_equal "$(get_completions regions --fail)" --fail-on-voice
    expect_equal "$(get_completions analyze --merge)" --merge-gap
    expect_equal "$(get_completions explain --sal)" --saliency
    expect_equal "$(get_completions analyze --kind t)" 'time-frequency temporal'
    expect_equal "$(get_completions analyze -o so)" songs
    expect_equal "$(get_completions detect song.)" song.wav
}

test_setup_installs_the_test_packages_only_for_tests() {
    print_packages() { make -s -C "$ROOT" --dry-run MAKE=true setup "$@" | grep apt-get; }
    print_packages demo >demo
    print_packages test >all
    expect_text libavformat-dev demo
    expect_text chromium all
    expect_equal "$(grep -cE 'ardour|chromium|clang|qemu' demo || true)" 0
}

test_the_demo_builds_the_command_first() {
    make -C "$ROOT" --dry-run demo BUILD="$PWD/empty" >planned
    expect_text "LINK  $PWD/empty/voxlime\"" planned
}

test_the_demo_finds_the_singer() {
    make_in_root -o "$VOXLIME" -o bundle demo DEMO_FOLDER="$PWD" >printed
    expect_text 'Voice (probability ' printed
    # The share of the sung 4 to 12 s and 16 to 24 s that is found, and the seconds found elsewhere.
    local found
    found=$(awk '{ for (t = $1; t < $2; t += 0.01) if (t > 4 && t < 12 || t > 16 && t < 24) hit++; else miss++ }
        END { print hit / 1600 " > 0.8 && " miss / 100 " < 2" }' clip.labels.txt)
    expect_true "$found"
    # shellcheck disable=SC2016
    make_tone 'it'\''s a $(song).flac' 1
    make_in_root -o "$VOXLIME" -o bundle demo FILE="$(echo "$PWD"/*.flac)" DEMO_FOLDER="$PWD/out"
    # shellcheck disable=SC2016
    [[ -s 'out/it'\''s a $(song).html' ]]
}
