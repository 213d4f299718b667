// SPDX-License-Identifier: GPL-3.0-or-later
// Markup that all generated pages share. Write errors stay on the stream.
#pragma once

#include <stdio.h>

// These identify a page as Voxlime's own, including the pages of earlier releases.
#define HTML_PROLOGUE "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
#define HTML_BRAND "<p class=\"brand\">Voxlime</p>"
#define HTML_INDEX_TABLE_ID "index"

/// Writes the prologue, the title and the style sheet.
void html_write_head(FILE *stream, const char *title);

/// Escapes `text` for use as an element's content.
void html_write_text(FILE *stream, const char *text);

/// Writes ` ATTRIBUTE="URL"`, where the URL leads from the page at `page_path` to `target_path`. It is relative, so
/// both can move together. Writes nothing if `target_path` is null or does not exist.
void html_write_link_attribute(FILE *stream, const char *attribute, const char *page_path, const char *target_path);
