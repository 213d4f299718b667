// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/input/file_list.h"

#include <errno.h>
#include <fts.h>
#include <libavformat/avformat.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "host/system/jobs.h"
#include "host/system/terminal.h"

typedef struct {
    uint64_t device, inode;
} FileId;

/// Sets of FileId, as tsearch() trees.
typedef struct {
    void *visited_files;
    void *direct_files; ///< Those that a path without symbolic links leads to.
} Scan;

static bool add_entry(InputFileList *file_list, const char *path, size_t relative_start)
{
    if (file_list->count == file_list->capacity) {
        const size_t capacity = 2 * file_list->capacity + 16;
        InputFile *entries = reallocarray(file_list->entries, capacity, sizeof *entries);
        if (!entries)
            return report_error(path, "out of memory");
        file_list->entries = entries;
        file_list->capacity = capacity;
    }
    char *copy = strdup(path);
    if (!copy)
        return report_error(path, "out of memory");
    const char *relative = copy + relative_start;
    file_list->entries[file_list->count++] = (InputFile){copy, relative + strspn(relative, "/")};
    return true;
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool has_audio_extension(const char *name)
{
    static const char extensions[] =
        "wav,wave,bwf,rf64,w64,aif,aiff,aifc,caf,au,snd,voc,sph,dsf,dff,"
        "flac,wv,ape,tta,tak,shn,alac,mlp,thd,"
        "mp3,mp2,mp1,mpa,mpga,ogg,oga,opus,spx,aac,adts,m4a,m4b,m4r,wma,mka,weba,ac3,eac3,ec3,dts,mpc,amr,awb,ra,oma,"
        "mp4,m4v,mov,3gp,3g2,mkv,webm,ogv,avi,wmv,asf,flv,f4v,mpg,mpeg,vob,ts,mts,m2ts,mxf,rm";
    return av_match_ext(name, extensions);
}

static int compare_file_ids(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(FileId));
}

static bool contains_file(void *const *set, const struct stat *status)
{
    return tfind(&(FileId){status->st_dev, status->st_ino}, set, compare_file_ids);
}

static bool insert_file(void **set, const struct stat *status)
{
    if (contains_file(set, status))
        return true;
    FileId *id = malloc(sizeof *id);
    if (id)
        *id = (FileId){status->st_dev, status->st_ino};
    if (id && tsearch(id, set, compare_file_ids))
        return true;
    free(id);
    return report_error(nullptr, "out of memory");
}

static bool is_hidden(const FTSENT *node)
{
    return node->fts_level > FTS_ROOTLEVEL && node->fts_name[0] == '.';
}

static bool is_directory_or_audio_file(const FTSENT *node)
{
    return node->fts_info == FTS_D || (node->fts_info == FTS_F && has_audio_extension(node->fts_name));
}

/// Collects what `directory` holds without following symbolic links. The second walk reports any error.
static bool collect_direct_files(Scan *scan, char *directory)
{
    FTS *tree = fts_open((char *[]){directory, nullptr}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, nullptr);
    bool collected = true;
    for (FTSENT *node; collected && tree && (node = fts_read(tree));) {
        if (is_hidden(node))
            (void)fts_set(tree, node, FTS_SKIP);
        else if (is_directory_or_audio_file(node))
            collected = insert_file(&scan->direct_files, node->fts_statp);
    }
    if (tree)
        (void)fts_close(tree);
    return collected;
}

/// A file is listed under its own name rather than that of a link, where the scan reaches both.
static bool is_duplicate(const Scan *scan, const FTSENT *node)
{
    struct stat status;
    return contains_file(&scan->visited_files, node->fts_statp) ||
           (node->fts_level > FTS_ROOTLEVEL && contains_file(&scan->direct_files, node->fts_statp) &&
            lstat(node->fts_accpath, &status) == 0 && S_ISLNK(status.st_mode));
}

static bool add_directory(InputFileList *file_list, Scan *scan, char *directory)
{
    FTS *tree = fts_open((char *[]){directory, nullptr}, FTS_LOGICAL, compare_names);
    if (!tree)
        return report_error(directory, "%m");
    const size_t count_before = file_list->count;
    bool listed = collect_direct_files(scan, directory);
    bool has_duplicates = false;
    for (FTSENT *node; (errno = 0, node = fts_read(tree));) {
        const int type = node->fts_info;
        if (is_hidden(node)) {
            (void)fts_set(tree, node, FTS_SKIP);
        } else if (type == FTS_DNR || type == FTS_ERR || type == FTS_NS) {
            listed = report_error(node->fts_path, "%s", strerror(node->fts_errno));
        } else if (is_directory_or_audio_file(node) && is_duplicate(scan, node)) {
            has_duplicates = true;
            (void)fts_set(tree, node, FTS_SKIP);
        } else {
            if (is_directory_or_audio_file(node))
                listed &= insert_file(&scan->visited_files, node->fts_statp);
            if ((type == FTS_F || type == FTS_SLNONE) && has_audio_extension(node->fts_name))
                listed &= add_entry(file_list, node->fts_path, strlen(directory));
        }
    }
    if (errno)
        listed = report_error(directory, "%m");
    (void)fts_close(tree);
    return listed && (file_list->count > count_before || (count_before > 0 && has_duplicates) ||
                      report_error(directory, "no audio files in this directory"));
}

bool list_input_files(const Options *options, InputFileList *file_list)
{
    *file_list = (InputFileList){};
    Scan scan = {};
    bool listed = true;
    for (size_t i = 0; i < options->file_count; ++i) {
        char *path = options->files[i];
        struct stat status;
        const bool exists = stat(path, &status) == 0;
        if (exists && S_ISDIR(status.st_mode))
            listed &= add_directory(file_list, &scan, path);
        else
            listed &= add_entry(file_list, path, (size_t)(basename(path) - path)) &&
                      (!exists || insert_file(&scan.visited_files, &status));
    }
    tdestroy(scan.direct_files, free);
    tdestroy(scan.visited_files, free);
    return listed;
}

void file_list_release(InputFileList *file_list)
{
    for (size_t i = 0; i < file_list->count; ++i)
        free(file_list->entries[i].path);
    free(file_list->entries);
}

unsigned file_list_get_thread_count(const InputFileList *file_list, size_t index, unsigned threads)
{
    const size_t remaining = file_list->count - index;
    return (unsigned)((threads + remaining - 1) / remaining);
}

typedef struct {
    InputFileList file_list;
    unsigned threads;
    FileJob *job;
    void *user;
} Batch;

static bool handle_file(void *user, size_t index, FILE *out)
{
    const Batch *batch = user;
    const char *path = batch->file_list.entries[index].path;
    Audio *audio = audio_open(path);
    VoxlimeError error = {};
    const unsigned threads = file_list_get_thread_count(&batch->file_list, index, batch->threads);
    const bool handled = audio && batch->job(batch->user, path, audio, threads, out, &error);
    if (!handled && *error.message)
        report_library_error(audio_info(audio)->name, &error);
    audio_close(audio);
    return handled;
}

bool for_each_audio_file(const Options *options, FileJob *job, void *user)
{
    Batch batch = {.threads = options->threads, .job = job, .user = user};
    const bool listed = list_input_files(options, &batch.file_list);
    progress_begin(batch.file_list.count);
    const bool handled = run_jobs(
        &(Jobs){.count = batch.file_list.count, .threads = options->threads, .user = &batch, .work = handle_file});
    file_list_release(&batch.file_list);
    return listed && handled;
}
