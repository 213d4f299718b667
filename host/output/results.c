// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/output/results.h"

#include <string.h>
#include <unistd.h>

#include "host/analysis/track.h"
#include "host/output/region_listing.h"
#include "host/output/result_state.h"
#include "host/report/report.h"
#include "host/system/files.h"
#include "host/system/terminal.h"

typedef struct {
    const Analysis *analysis;
    const OutputPaths *paths;
    VoxlimeOutput *outputs[RESULT_COUNT];
    Report *report;
    const VoxlimeRegions *regions;
    RegionListing listing;
    Summary *summary;
} Results;

static FILE *get_stream(const Results *results, ResultKind kind)
{
    return voxlime_output_stream(results->outputs[kind]);
}

static bool open_outputs(Results *results)
{
    const OutputPaths *paths = results->paths;
    VoxlimeError error;
    for (ResultKind kind = 0; kind < RESULT_COUNT; ++kind) {
        if (is_same_file(paths->results[kind], paths->source))
            return report_error(paths->results[kind], "it is an input, and will not be replaced");
        if (!(results->outputs[kind] = voxlime_output_open(paths->results[kind], VOXLIME_OUTPUT_REPLACE, &error)))
            return report_library_error(paths->results[kind], &error);
    }
    const char *page_path = paths->results[RESULT_PAGE];
    const char *title = basename(audio_info(results->analysis->audio)->name);
    const char *audio_path = *paths->source_state ? paths->source : nullptr;
    results->report = report_begin(get_stream(results, RESULT_PAGE), page_path, title, audio_path, &error);
    return results->report || report_library_error(page_path, &error);
}

static bool add_line(Results *results, const VoxlimeChunk *chunk, const char *line, size_t length, VoxlimeError *error)
{
    VoxlimeRecord record;
    if (!voxlime_record_parse(line, length, &record, error))
        return false;
    if (!voxlime_chunk_owns_record(chunk, &record))
        return true;
    // The plugin knows nothing of the input file, so the end record is completed here.
    char end_line[VOXLIME_MAX_RECORD_BYTES];
    if (record.type == VOXLIME_RECORD_END) {
        record.end.damage = *audio_get_damage(results->analysis->audio);
        if ((length = voxlime_record_format(&record, end_line, error)) == 0)
            return false;
        line = end_line;
    }
    (void)fwrite(line, 1, length, get_stream(results, RESULT_LOG));
    (void)fputc('\n', get_stream(results, RESULT_LOG));
    summary_add_record(results->summary, &record);
    return (!results->analysis->region_listing || region_listing_add_record(&results->listing, &record, error)) &&
           report_add_record(results->report, &record, line, length, error);
}

static bool analyse_chunk(void *user, VoxlimeChunk *chunk, FILE *out, VoxlimeError *error)
{
    const Results *results = user;
    return instance_pool_analyse(results->analysis->instances, chunk, out, error);
}

static bool add_chunk(void *user, const VoxlimeChunk *chunk, const char *lines, size_t size, VoxlimeError *error)
{
    for (const char *line = lines, *end; (end = memchr(line, '\n', size - (size_t)(line - lines))); line = end + 1)
        if (!add_line(user, chunk, line, (size_t)(end - line), error))
            return false;
    return true;
}

static bool add_tags(Results *results)
{
    const Analysis *analysis = results->analysis;
    if (!analysis->tagger)
        return true;
    VoxlimeTags tags;
    VoxlimeError error;
    // Silence or a short clip still gets its page, which says why it has no tags.
    if (!tag_track(analysis->audio, analysis->threads, analysis->tagger, &tags, &error)) {
        tags = (VoxlimeTags){};
        (void)snprintf(tags.message, sizeof tags.message, "%s", error.message);
    }
    return report_add_tags(results->report, &tags, &error) || report_library_error(results->paths->source, &error);
}

static bool commit_result(Results *results, ResultKind kind)
{
    VoxlimeError error;
    const bool is_committed = voxlime_output_commit(results->outputs[kind], &error);
    results->outputs[kind] = nullptr;
    return is_committed || report_library_error(results->paths->results[kind], &error);
}

static bool finish_outputs(Results *results)
{
    results->regions = report_tidy_regions(results->report, results->analysis->region_limits);
    summary_set_regions(results->summary, results->regions);
    voxlime_regions_write_labels(results->regions, get_stream(results, RESULT_LABELS));
    voxlime_regions_write_markers(results->regions, get_stream(results, RESULT_MARKERS));
    VoxlimeError error;
    if (!report_finish(results->report, &error))
        return report_library_error(results->paths->results[RESULT_PAGE], &error);
    // Detects a full disk before any earlier result is replaced. The commit then fails and reports the cause.
    for (ResultKind kind = 0; kind < RESULT_COUNT; ++kind)
        if ((fflush(get_stream(results, kind)) != 0 || ferror(get_stream(results, kind))) &&
            !commit_result(results, kind))
            return false;
    return true;
}

/// Renames NAME.EXTENSION to the first unused NAME.edited-N.EXTENSION.
static bool back_up_result(const char *path, ResultKind kind)
{
    const int base_length = (int)(strlen(path) - strlen(result_extensions[kind]));
    char backup[PATH_MAX + 32];
    for (int number = 1; number == 1 || access(backup, F_OK) == 0; ++number)
        (void)snprintf(backup, sizeof backup, "%.*s.edited-%d%s", base_length, path, number, result_extensions[kind]);
    // The new result replaces the target of a symbolic link, so that is the file to move.
    char target[PATH_MAX];
    if (!realpath(path, target) || rename(target, backup) != 0)
        return report_error(path, "cannot rename the edited file to %s: %m", backup);
    report_error(path, "warning: it had been edited, and that version is now %s", backup);
    return true;
}

static bool commit_results(Results *results)
{
    const OutputPaths *paths = results->paths;
    bool is_kept[RESULT_COUNT];
    for (ResultKind kind = 0; kind < RESULT_COUNT; ++kind)
        is_kept[kind] = is_result_edited(paths, kind);
    for (ResultKind kind = 0; kind < RESULT_COUNT; ++kind) {
        if (is_kept[kind] && !results->analysis->force)
            report_error(paths->results[kind], "warning: it has been edited, so it is kept; --force writes a new one");
        else if (is_kept[kind] && !back_up_result(paths->results[kind], kind))
            return false;
        is_kept[kind] &= !results->analysis->force;
    }
    if (!mark_results_incomplete(paths))
        return false;
    for (ResultKind kind = 0; kind < RESULT_COUNT; ++kind)
        if (!is_kept[kind] && !commit_result(results, kind))
            return false;
    return mark_results_complete(paths, results->analysis->cache_key, is_kept, results->summary);
}

bool write_results(const Analysis *analysis, const OutputPaths *paths, Summary *summary)
{
    *summary = (Summary){};
    Results results = {.analysis = analysis, .paths = paths, .summary = summary};
    const VoxlimeChunkWork work = {&results, analyse_chunk, add_chunk};
    const bool is_written = open_outputs(&results) && analyse_in_chunks(analysis->audio, analysis->threads, &work) &&
                            add_tags(&results) && finish_outputs(&results) && commit_results(&results);
    if (is_written && analysis->region_listing)
        region_listing_write(&results.listing, results.regions, analysis->region_listing);
    region_listing_release(&results.listing);
    report_free(results.report);
    for (ResultKind kind = 0; kind < RESULT_COUNT; ++kind)
        voxlime_output_discard(results.outputs[kind]);
    return is_written;
}
