// SPDX-License-Identifier: GPL-3.0-or-later
// Reads and writes text fields through TagLib's C++ interface. Its C binding has no BPM, key, mood or custom fields.
#pragma once

#include <stddef.h>

typedef struct {
    const char *name;      ///< In Vorbis comments and APE tags, and as the description of an ID3v2 TXXX frame.
    const char *id3_frame; ///< Null for a TXXX frame.
    const char *mp4_atom;  ///< In Latin-1.
    const char *asf_attribute;
} MetadataNames;

typedef struct {
    const MetadataNames *names;
    char value[64]; ///< UTF-8. It is truncated on reading, and empty if the field is absent.
} MetadataField;

#ifdef __cplusplus
extern "C" {
#endif

// `path` only indicates the format. Both return 0 or an errno value, which is ENOTSUP if TagLib cannot tag the file.

int taglib_read_fields(int descriptor, const char *path, MetadataField *fields, size_t field_count);
/// Modifies the file in place.
int taglib_write_fields(int descriptor, const char *path, const MetadataField *fields, size_t field_count);

#ifdef __cplusplus
}
#endif
