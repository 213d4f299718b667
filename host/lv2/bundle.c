// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/lv2/bundle.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "host/system/terminal.h"

LilvWorld *bundle_load(void)
{
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program)) {
        report_error("/proc/self/exe", "%m");
        return nullptr;
    }
    // `make install` leaves a link there, so the same holds once installed.
    char directory[PATH_MAX + sizeof "/voxlime.lv2/"];
    (void)snprintf(directory, sizeof directory, "%s/voxlime.lv2/", dirname(program));
    LilvWorld *world = access(directory, R_OK) == 0 ? lilv_world_new() : nullptr;
    if (!world) {
        report_error(directory, "cannot load the plugin, which must lie beside the program: %m");
        return nullptr;
    }
    LilvNode *uri = lilv_new_file_uri(world, nullptr, directory);
    lilv_world_load_bundle(world, uri);
    lilv_node_free(uri);
    return world;
}
