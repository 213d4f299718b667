#compdef voxlime
# SPDX-License-Identifier: GPL-3.0-or-later
# Zsh completion for voxlime. Commands, options and their choices come from --help.

local -x ARGP_HELP_FMT=rmargin=2000,opt-doc-col=200
local program=${~words[1]} line name action
local -a specs match mbegin mend

if (( CURRENT == 2 )); then
    specs=(${(f)"$($program --help | sed -n '/Commands:/,/^$/s/^  \([a-z]*\)  */\1:/p')"})
    _describe command specs
    return
fi

for line in ${(f)"$($program $words[2] --help 2>/dev/null)"}; do
    [[ $line =~ '^ +((-[a-zA-Z]), |-., )?(--[a-z-]+)(=([^ ]+))? +(.*)' ]] || continue
    case $match[5] in
    *'|'*) action="(${match[5]//|/ })" ;;
    DIR) action='_files -/' ;;
    FILE | PAGE) action=_files ;;
    *) action=' ' ;;
    esac
    for name in $match[2] $match[3]${match[5]:+=}; do
        specs+=("${name}[${match[6]//[\[\]]/}]${match[5]:+:${match[5]}:$action}")
    done
done
shift words
(( CURRENT-- ))
_arguments $specs '*:file:_files'
