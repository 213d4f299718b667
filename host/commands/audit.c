// SPDX-License-Identifier: GPL-3.0-or-later
#include <stdlib.h>
#include <string.h>

#include "host/analysis/chunks.h"
#include "host/analysis/excerpt.h"
#include "host/commands/commands.h"
#include "host/commands/label_file.h"
#include "host/input/file_list.h"
#include "host/output/output_file.h"
#include "host/system/terminal.h"

enum { VERSUS = 0x100, MOMENTS, CASES, JSON };

typedef struct {
    Options options;
    VoxlimeAuditOptions audit_options;
    const char *page_path, *versus;
    bool force, prints_json;

    InputFileList files;
    VoxlimeLabels *labels; ///< For each file.
    bool *has_labels;
    VoxlimeAudit *audit;
} AuditCommand;

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    AuditCommand *self = state->input;
    if (key == 'o')
        self->page_path = text;
    else if (key == 'f')
        self->force = true;
    else if (key == VERSUS)
        self->versus = text;
    else if (key == MOMENTS)
        self->audit_options.moment_count = parse_integer_option(state, "--moments", text, 0, VOXLIME_MAX_AUDIT_CASES);
    else if (key == CASES)
        self->audit_options.case_count = parse_integer_option(state, "--cases", text, 0, VOXLIME_MAX_AUDIT_CASES);
    else if (key == JSON)
        self->prints_json = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "PAGE", .doc = "The HTML page to write (default: audit.html)"},
            {"force", 'f', .doc = FORCE_OPTION_HELP},
            {"versus", VERSUS, "FILE", .doc = "A second detector: cnn, forest, tree or a model file"},
            {"moments", MOMENTS, "N", .doc = "Random moments for the faithfulness curves (default: 24)"},
            {"cases", CASES, "N", .doc = "False positives, misses and disagreements to list, each (default: 10)"},
            {"json", JSON, .doc = "Also print the results as a line of JSON"},
            {},
        },
    .parser = parse_option,
    .args_doc = "DIRECTORY|FILE...",
    .doc = "Audit a detector and its explanations, on one HTML page.\v"
           "The page has deletion and insertion curves against a random baseline. For files with labels, as for "
           "evaluate, it lists the false positives and misses, most confident first, each with its explanation. With "
           "--versus, both detectors explain the same moments, and their disagreements are listed.",
};

static VoxlimeModel *load_second_model(const char *name)
{
    const int detector = voxlime_name_index(voxlime_detector_names, name);
    return load_chosen_model(detector < 0 ? &(Options){.model_path = name} : &(Options){.detector = detector});
}

/// Runs before any audio is read, so that every faulty label file is named at once.
static bool read_all_labels(AuditCommand *self)
{
    if (!self->files.count)
        return report_error(nullptr, "no audio to audit");
    self->labels = calloc(self->files.count, sizeof *self->labels);
    self->has_labels = calloc(self->files.count, sizeof *self->has_labels);
    if (!self->labels || !self->has_labels)
        return report_error(nullptr, "out of memory");
    bool is_read = true;
    for (size_t i = 0; i < self->files.count; ++i) {
        const char *path = self->files.entries[i].path;
        if (strcmp(path, "-") == 0)
            return report_error(nullptr, "audit reads its files twice, so it cannot take -");
        const LabelStatus status = load_label_file(path, "audited without labels", false, &self->labels[i]);
        self->has_labels[i] = status == LABELS_LOADED;
        is_read &= status != LABELS_INVALID;
    }
    return is_read;
}

static bool append_decision(void *user, const VoxlimeRecord *record)
{
    VoxlimeError error;
    return record->type != VOXLIME_RECORD_DECISION ||
           voxlime_audit_append_decision(user, record->decision.probability, record->decision.voice, &error) ||
           report_library_error(nullptr, &error);
}

static bool add_file(const AuditCommand *self, size_t index)
{
    const char *path = self->files.entries[index].path;
    VoxlimeAuditDecisions decisions[VOXLIME_MAX_AUDIT_DETECTORS] = {};
    bool is_added = true;
    for (size_t detector = 0; is_added && detector < (self->versus ? 2 : 1); ++detector) {
        Audio *audio = audio_open(path);
        is_added =
            audio && stream_decisions(audio, self->audit_options.models[detector], self->options.settings.threshold,
                                      self->options.threads, append_decision, &decisions[detector]);
        audio_close(audio);
    }
    const VoxlimeLabels *labels = self->has_labels[index] ? &self->labels[index] : nullptr;
    if (is_added && labels)
        warn_if_labels_exceed(path, labels, (double)(decisions->count - 1) * VOXLIME_DECISION_SECONDS);
    VoxlimeError error;
    is_added = is_added && (voxlime_audit_add_track(self->audit, path, labels, decisions, &error) ||
                            report_library_error(path, &error));
    free(decisions[0].items);
    free(decisions[1].items);
    return is_added;
}

static bool explain_case(const AuditCommand *self, size_t index)
{
    const VoxlimeAuditCase selected = voxlime_audit_get_case(self->audit, index);
    const char *path = self->files.entries[selected.track_index].path;
    Audio *audio = audio_open(path);
    Excerpt excerpt = {};
    VoxlimeError error;
    const bool is_explained = audio &&
                              excerpt_read(&excerpt, audio, (double)selected.decision * VOXLIME_DECISION_SECONDS) &&
                              (voxlime_audit_explain_case(self->audit, index, excerpt.mono, excerpt.frames,
                                                          excerpt.start, excerpt.info.rate, &error) ||
                               report_library_error(path, &error));
    excerpt_release(&excerpt);
    audio_close(audio);
    return is_explained;
}

static bool run_audit(AuditCommand *self)
{
    VoxlimeError error;
    if (!(self->audit = voxlime_audit_new(&self->audit_options, &error)))
        return report_library_error(nullptr, &error);
    progress_begin(self->files.count * (self->versus ? 2 : 1));
    for (size_t i = 0; i < self->files.count; ++i)
        if (!add_file(self, i))
            return false;
    const size_t case_count = voxlime_audit_count_cases(self->audit);
    progress_begin(case_count);
    for (size_t i = 0; i < case_count; ++i) {
        if (!explain_case(self, i))
            return false;
        progress_advance(1);
    }
    progress_hide();
    return true;
}

static bool write_page(void *user, FILE *stream, VoxlimeError *error)
{
    return voxlime_audit_write_page(user, stream, error);
}

static bool print_json(const VoxlimeAudit *audit)
{
    VoxlimeError error;
    char *line = voxlime_audit_to_json(audit, false, &error);
    if (!line)
        return report_library_error(nullptr, &error);
    (void)puts(line);
    free(line);
    return true;
}

/// Checks the page against each input in turn.
static bool check_page(const AuditCommand *self, OutputFile page)
{
    const char *inputs[] = {self->files.entries->path, self->options.model_path, nullptr};
    page.inputs = inputs;
    for (size_t i = 0; i < self->files.count; ++i) {
        inputs[0] = self->files.entries[i].path;
        if (!check_output_file(&page))
            return false;
    }
    inputs[0] = self->versus;
    return check_output_file(&page);
}

bool audit_command(int argc, char **argv)
{
    AuditCommand self = {
        .options = default_options(),
        .audit_options = {.moment_count = VOXLIME_DEFAULT_AUDIT_MOMENTS, .case_count = VOXLIME_DEFAULT_AUDIT_CASES},
        .page_path = "audit.html",
    };
    parse_options(argc, argv, &argp, &self, OPTIONS_MODEL | OPTIONS_THRESHOLD | OPTIONS_EXPLANATION | OPTIONS_THREADS,
                  &self.options);
    VoxlimeModel *model = load_chosen_model(&self.options);
    VoxlimeModel *second_model = model && self.versus ? load_second_model(self.versus) : nullptr;
    self.audit_options.models[0] = model;
    self.audit_options.models[1] = second_model;
    self.audit_options.settings = self.options.settings;
    const OutputFile page = {.path = self.page_path, .kind = OUTPUT_AUDIT_PAGE, .force = self.force};
    const bool is_audited = model && (second_model || !self.versus) && list_input_files(&self.options, &self.files) &&
                            read_all_labels(&self) && check_page(&self, page) && run_audit(&self) &&
                            write_output_file(&page, write_page, self.audit) &&
                            (!self.prints_json || print_json(self.audit));
    if (is_audited && !self.prints_json)
        (void)puts(self.page_path);
    voxlime_audit_free(self.audit);
    for (size_t i = 0; self.labels && i < self.files.count; ++i)
        voxlime_labels_release(&self.labels[i]);
    free(self.labels);
    free(self.has_labels);
    file_list_release(&self.files);
    voxlime_model_free(second_model);
    voxlime_model_free(model);
    return is_audited;
}
