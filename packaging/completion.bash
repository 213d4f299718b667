# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash disable=SC2154
# Bash completion for voxlime. Commands, options and their choices come from --help.

_voxlime() {
    # shellcheck disable=SC2034
    local cur prev words cword split
    _init_completion -s || return

    local choices options argument
    if ((cword == 1)); then
        choices="--help --version $("$1" --help | sed -n '/Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')"
    else
        options=$("$1" "${words[1]}" --help 2>/dev/null | grep -oE '^ {2,6}(-., )?--[^ ]+')
        [[ $prev == -* ]] && argument=$(grep -F -e " $prev=" -e " $prev, " <<<"$options" | cut -s -d = -f 2)
        case $argument in
        *'|'*) choices=${argument//|/ } ;;
        DIR) _filedir -d ;;
        FILE | PAGE) _filedir ;;
        '') if [[ $cur == -* ]]; then choices=$(grep -oE -- '--[a-z][a-z-]*' <<<"$options"); else _filedir; fi ;;
        esac
    fi
    [[ -z $choices ]] || mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$cur")
}

complete -F _voxlime voxlime
