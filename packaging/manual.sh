#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Usage: packaging/manual.sh VERSION PROGRAM...
# Prints the manual page. Its commands and options come from --help, so the two cannot disagree.
set -euo pipefail

version=$1
program=("${@:2}")
template=$(dirname "$0")/voxlime.1.in
# One line for each option and paragraph.
export ARGP_HELP_FMT=rmargin=2000,opt-doc-col=200

describe_command() {
    "${program[@]}" "$1" --help | sed -E '
        /^ +(-., )?--(help|usage|version) |^Mandatory or optional/d
        s/\\/\\e/g
        s/^[.'\'']/\\\&&/
        s/(^|[ =,])--([a-z])/\1\\-\\-\2/g
        s/^Usage: (voxlime [a-z]+) (.*)/.SS "\1 \\fR\2"/
        s/^ +(-., )?(\\-\\-[^= ]+)(=[^ ]+)? +(.*)/.TP\n\\fB\1\2\\fR\3\n\4/
        s/^$/.PP/' | uniq
}

sed "s/@VERSION@/$version/; /@COMMANDS@/,\$d" "$template"
for name in $("${program[@]}" --help | sed -n '/Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
    describe_command "$name" | sed -z 's/\.PP\n\.TP/.TP/g'
done
sed '1,/@COMMANDS@/d' "$template"
