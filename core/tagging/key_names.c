// SPDX-License-Identifier: GPL-3.0-or-later
#include <voxlime.h>

const char *voxlime_key_get_name(VoxlimeKey key)
{
    // Each has the spelling with the fewest accidentals in its key signature.
    static const char *const names[2][12] = {
        {"C major", "Db major", "D major", "Eb major", "E major", "F major", "F# major", "G major", "Ab major",
         "A major", "Bb major", "B major"},
        {"C minor", "C# minor", "D minor", "Eb minor", "E minor", "F minor", "F# minor", "G minor", "G# minor",
         "A minor", "Bb minor", "B minor"},
    };
    return key.confidence > 0 && key.tonic < 12 ? names[key.minor][key.tonic] : "";
}
