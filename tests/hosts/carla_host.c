// SPDX-License-Identifier: GPL-3.0-or-later
// Drives Carla's engine as its own front end does: a file player and a plugin in series, on JACK.
// Usage: carla_host LIBRARY_DIRECTORY AUDIO_FILE URI, with a command on each line of standard input:
//   set SYMBOL VALUE | above SYMBOL VALUE | once | play | until FRAME | pause | window | quit
// "above" and "until" wait. Each command is answered with a line once it is done.
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// From CarlaHost.h, which is not at hand where Carla is not installed.
typedef struct CarlaHost CarlaHost;
typedef struct {
    const char *name, *symbol;
} CarlaParameterInfo;
enum { PROCESS_MODE = 1, TRANSPORT_MODE = 2, PREFER_UI_BRIDGES = 5, UI_TIMEOUT = 9, OSC_ENABLED = 15 };
enum { PLUGIN_PATH = 19, BINARIES_PATH = 20 };
enum {
    CHAIN_PROCESS_MODE = 2,
    INTERNAL_TRANSPORT = 1,
    POSIX64 = 2,
    INTERNAL_PLUGIN = 1,
    LV2_PLUGIN = 4,
    USUAL_OPTIONS = 0x10000
};
CarlaHost *carla_standalone_host_init(void);
void carla_set_engine_option(CarlaHost *, int option, int value, const char *text);
bool carla_engine_init(CarlaHost *, const char *driver, const char *client);
void carla_engine_idle(CarlaHost *);
bool carla_engine_close(CarlaHost *);
const char *carla_get_last_error(CarlaHost *);
bool carla_add_plugin(CarlaHost *, int binary, int type, const char *file, const char *name, const char *label,
                      int64_t id, const void *extra, unsigned options);
void carla_set_active(CarlaHost *, unsigned plugin, bool active);
void carla_set_custom_data(CarlaHost *, unsigned plugin, const char *type, const char *key, const char *value);
uint32_t carla_get_parameter_count(CarlaHost *, unsigned plugin);
const CarlaParameterInfo *carla_get_parameter_info(CarlaHost *, unsigned plugin, uint32_t parameter);
float carla_get_current_parameter_value(CarlaHost *, unsigned plugin, uint32_t parameter);
void carla_set_parameter_value(CarlaHost *, unsigned plugin, uint32_t parameter, float value);
void carla_show_custom_ui(CarlaHost *, unsigned plugin, bool shown);
void carla_transport_play(CarlaHost *);
void carla_transport_pause(CarlaHost *);
uint64_t carla_get_current_transport_frame(CarlaHost *);

enum { PLAYER, VOXLIME };
enum { PLAYER_LOOPS };
constexpr int IDLE_MILLISECONDS = 20;

[[noreturn]] static void exit_with_error(const char *cause)
{
    (void)fprintf(stderr, "carla_host: %s\n", cause);
    exit(EXIT_FAILURE);
}

static CarlaHost *start_engine(const char *library_directory, const char *audio_file, const char *uri)
{
    CarlaHost *host = carla_standalone_host_init();
    carla_set_engine_option(host, OSC_ENABLED, 0, "");
    carla_set_engine_option(host, PROCESS_MODE, CHAIN_PROCESS_MODE, "");
    carla_set_engine_option(host, TRANSPORT_MODE, INTERNAL_TRANSPORT, "");
    carla_set_engine_option(host, PREFER_UI_BRIDGES, true, "");
    carla_set_engine_option(host, UI_TIMEOUT, 60000, "");
    carla_set_engine_option(host, PLUGIN_PATH, LV2_PLUGIN, getenv("LV2_PATH"));
    carla_set_engine_option(host, BINARIES_PATH, 0, library_directory);
    if (!carla_engine_init(host, "JACK", "carla") ||
        !carla_add_plugin(host, POSIX64, INTERNAL_PLUGIN, "", "player", "audiofile", 0, nullptr, USUAL_OPTIONS) ||
        !carla_add_plugin(host, POSIX64, LV2_PLUGIN, "", "voxlime", uri, 0, nullptr, USUAL_OPTIONS))
        exit_with_error(carla_get_last_error(host));
    carla_set_custom_data(host, PLAYER, "http://kxstudio.sf.net/ns/carla/string", "file", audio_file);
    carla_set_active(host, PLAYER, true);
    carla_set_active(host, VOXLIME, true);
    return host;
}

static uint32_t find_parameter(CarlaHost *host, const char *symbol)
{
    for (uint32_t i = 0; i < carla_get_parameter_count(host, VOXLIME); ++i)
        if (strcmp(carla_get_parameter_info(host, VOXLIME, i)->symbol, symbol) == 0)
            return i;
    exit_with_error("no such parameter");
}

/// False while the command has to wait.
static bool try_command(CarlaHost *host, const char *verb, const char *first, const char *second)
{
    if (strcmp(verb, "above") == 0)
        return carla_get_current_parameter_value(host, VOXLIME, find_parameter(host, first)) > strtof(second, nullptr);
    if (strcmp(verb, "until") == 0)
        return carla_get_current_transport_frame(host) >= strtoull(first, nullptr, 10);
    if (strcmp(verb, "set") == 0)
        carla_set_parameter_value(host, VOXLIME, find_parameter(host, first), strtof(second, nullptr));
    else if (strcmp(verb, "play") == 0)
        carla_transport_play(host);
    else if (strcmp(verb, "once") == 0)
        carla_set_parameter_value(host, PLAYER, PLAYER_LOOPS, 0);
    else if (strcmp(verb, "pause") == 0)
        carla_transport_pause(host);
    else if (strcmp(verb, "window") == 0)
        carla_show_custom_ui(host, VOXLIME, true);
    else
        exit_with_error("no such command");
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        exit_with_error("usage: carla_host LIBRARY_DIRECTORY AUDIO_FILE URI");
    CarlaHost *host = start_engine(argv[1], argv[2], argv[3]);
    (void)setvbuf(stdin, nullptr, _IONBF, 0);
    for (;;) {
        while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, IDLE_MILLISECONDS) == 0)
            carla_engine_idle(host);
        char line[256], verb[32] = "", first[64] = "", second[64] = "";
        if (!fgets(line, sizeof line, stdin) || sscanf(line, "%31s %63s %63s", verb, first, second) < 1 ||
            strcmp(verb, "quit") == 0)
            return carla_engine_close(host) ? EXIT_SUCCESS : EXIT_FAILURE;
        while (!try_command(host, verb, first, second)) {
            carla_engine_idle(host);
            poll(nullptr, 0, IDLE_MILLISECONDS);
        }
        (void)fprintf(stderr, "done: %s", line);
    }
}
