// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/gui/synthetic_records.h"

#include "tests/support/records.h"

void generate_records(int64_t first, int64_t end, void (*consume_record)(void *user, const VoxlimeRecord *record),
                      void *user)
{
    VoxlimeRecord record = header_record((double)first * VOXLIME_DECISION_SECONDS);
    consume_record(user, &record);
    for (int64_t decision = first; decision < end; ++decision) {
        const double time = (double)decision * VOXLIME_DECISION_SECONDS;
        const bool voice = decision % PHRASE_DECISIONS < PHRASE_DECISIONS / 2;
        record = (VoxlimeRecord){.type = VOXLIME_RECORD_MEL, .time = time};
        for (int frame = 0; frame < VOXLIME_DECISION_FRAMES; ++frame)
            for (int band = 0; band < VOXLIME_BANDS; ++band)
                record.mel[frame][band] = -(float)((frame + band) % 5);
        consume_record(user, &record);
        record = decision_record(time, voice ? 0.94F : 0.1F, voice);
        consume_record(user, &record);
        record = explanation_record(time);
        rank_component(&record, SUPPORTING_BLOCK, 0.3F);
        rank_component(&record, OPPOSING_BLOCK, -0.2F);
        if (decision % 2 == 0)
            consume_record(user, &record);
    }
}
