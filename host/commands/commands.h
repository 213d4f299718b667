// SPDX-License-Identifier: GPL-3.0-or-later
// The subcommands. Each takes its own arguments, with "voxlime NAME" as the first, and returns true on success.
#pragma once

typedef bool Command(int argc, char **argv);

Command analyze_command;
Command audit_command;
Command detect_command;
Command regions_command;
Command evaluate_command;
Command features_command;
Command explain_command;
Command report_command;
Command tag_command;
