// SPDX-License-Identifier: GPL-3.0-or-later
// Voxlime's public header. Objects may be used from any thread, but from one at a time; models are immutable and
// may be shared. No function is real-time safe unless it says so.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#include "voxlime/error.h"

#include "voxlime/front_end.h"

#include "voxlime/mfcc.h"

#include "voxlime/model.h"

#include "voxlime/explain.h"

#include "voxlime/session.h"

#include "voxlime/record.h"

#include "voxlime/analyser.h"

#include "voxlime/components.h"

#include "voxlime/faithfulness.h"

#include "voxlime/chunks.h"

#include "voxlime/audition.h"

#include "voxlime/regions.h"

#include "voxlime/labels.h"

#include "voxlime/spectrogram.h"

#include "voxlime/audit.h"

#include "voxlime/output.h"

#include "voxlime/features.h"

#include "voxlime/tags.h"

#pragma GCC visibility pop

#ifdef VOXLIME_PRIVATE_API
#include "voxlime/private.h"
#include "voxlime/private_jobs.h"
#endif

#ifdef __cplusplus
}
#endif
