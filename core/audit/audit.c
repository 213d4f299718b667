// SPDX-License-Identifier: GPL-3.0-or-later
// Selects and explains the cases of an audit. Apart from the tracks' names, its memory does not grow with their number.
#include "audit/audit.h"

#include <math.h>
#include <string.h>

#include "base/integers.h"
#include "base/memory.h"
#include "base/random.h"

bool voxlime_audit_append_decision(VoxlimeAuditDecisions *decisions, float probability, bool voice, VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(decisions, error))
        return false;
    if (decisions->count == decisions->capacity) {
        const size_t capacity = MAX(1024, 2 * decisions->capacity);
        struct VoxlimeAuditDecision *items = reallocarray(decisions->items, capacity, sizeof *items);
        if (!items)
            return voxlime_fail_memory(error);
        decisions->items = items;
        decisions->capacity = capacity;
    }
    decisions->items[decisions->count++] = (struct VoxlimeAuditDecision){probability, voice};
    return true;
}

VoxlimeAudit *voxlime_audit_new(const VoxlimeAuditOptions *options, VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(options, error) || !VOXLIME_REQUIRE(options->models[0], error) ||
        !voxlime_settings_check(&options->settings, error))
        return nullptr;
    if (MAX(options->moment_count, options->case_count) > VOXLIME_MAX_AUDIT_CASES) {
        voxlime_fail(error, "moment_count and case_count must be at most %d, got %u and %u", VOXLIME_MAX_AUDIT_CASES,
                     options->moment_count, options->case_count);
        return nullptr;
    }
    VoxlimeAudit *self = nullptr;
    if (!ALLOCATE(self, 1, error))
        return nullptr;
    self->options = *options;
    self->detector_count = options->models[1] ? 2 : 1;
    self->random = options->settings.seed;
    for (CaseListType type = 0; type < LIST_COUNT; ++type) {
        CaseList *list = &self->lists[type];
        list->capacity = type == LIST_MOMENTS ? options->moment_count : options->case_count;
        if (!ALLOCATE(list->cases, list->capacity + 1, error)) {
            voxlime_audit_free(self);
            return nullptr;
        }
    }
    return self;
}

static void free_analysers(VoxlimeAudit *self)
{
    for (size_t detector = 0; detector < self->detector_count; ++detector) {
        voxlime_analyser_free(self->analysers[detector]);
        self->analysers[detector] = nullptr;
    }
}

void voxlime_audit_free(VoxlimeAudit *audit)
{
    if (!audit)
        return;
    for (CaseList *list = audit->lists; list < audit->lists + LIST_COUNT; ++list) {
        for (size_t i = 0; i < list->count; ++i)
            free(list->cases[i].explanations);
        free(list->cases);
    }
    for (size_t i = 0; i < audit->track_count; ++i)
        free(audit->track_names[i]);
    free(audit->track_names);
    free_analysers(audit);
    free(audit);
}

static void insert_case(CaseList *list, Case candidate)
{
    size_t index = list->count;
    for (; index && list->cases[index - 1].priority < candidate.priority; --index)
        list->cases[index] = list->cases[index - 1];
    list->cases[index] = candidate;
    if (list->count < list->capacity)
        ++list->count;
    else
        free(list->cases[list->count].explanations);
}

/// Adds `candidate` to the open run, or ends the run if it is not a member. A run is open while its priority is >= 0.
static void extend_run(CaseList *list, Case *run, bool is_member, Case candidate)
{
    const bool is_open = run->priority >= 0;
    if (!is_member) {
        if (is_open)
            insert_case(list, *run);
        run->priority = -1;
        return;
    }
    const int64_t first_decision = is_open ? run->first_decision : candidate.first_decision;
    if (candidate.priority > run->priority)
        *run = candidate;
    run->first_decision = first_decision;
    run->last_decision = candidate.last_decision;
}

static void add_decision(VoxlimeAudit *self, const VoxlimeLabels *labels, const VoxlimeAuditDecisions *decisions,
                         int64_t index, Case runs[LIST_COUNT])
{
    const struct VoxlimeAuditDecision audited = decisions[0].items[index];
    const struct VoxlimeAuditDecision other = decisions[self->detector_count - 1].items[index];
    const bool is_voice = labels && voxlime_labels_have_voice(labels, (double)index * VOXLIME_DECISION_SECONDS);
    for (size_t detector = 0; labels && detector < self->detector_count; ++detector)
        ++self->confusion[detector][is_voice][decisions[detector].items[index].voice];
    ++self->decision_count;
    self->disagreement_count += audited.voice != other.voice;

    Case candidate = {{self->track_count, index}, index, index, .has_label = labels, .is_labelled_voice = is_voice};
    // Reservoir sampling, in which a decision that more detectors take for voice always comes first.
    candidate.priority = audited.voice + other.voice + (double)(random_next(&self->random) >> 11) * 0x1p-53;
    insert_case(&self->lists[LIST_MOMENTS], candidate);
    const struct {
        bool is_member;
        double priority;
    } criteria[LIST_COUNT] = {
        [LIST_FALSE_POSITIVES] = {labels && audited.voice && !is_voice, audited.probability},
        [LIST_MISSES] = {is_voice && !audited.voice, 1.0 - audited.probability},
        [LIST_DISAGREEMENTS] = {audited.voice != other.voice, fabsf(audited.probability - other.probability)},
    };
    for (CaseListType type = LIST_FALSE_POSITIVES; type < LIST_COUNT; ++type) {
        candidate.priority = criteria[type].priority;
        extend_run(&self->lists[type], &runs[type], criteria[type].is_member, candidate);
    }
}

bool voxlime_audit_add_track(VoxlimeAudit *audit, const char *name, const VoxlimeLabels *labels,
                             const VoxlimeAuditDecisions *decisions, VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(audit, error) || !VOXLIME_REQUIRE(name, error) || !VOXLIME_REQUIRE(decisions, error))
        return false;
    if (decisions[0].count != decisions[audit->detector_count - 1].count)
        return voxlime_fail(error, "the detectors have %zu and %zu decisions", decisions[0].count, decisions[1].count);
    char **names = reallocarray(audit->track_names, audit->track_count + 1, sizeof *names);
    if (names)
        audit->track_names = names;
    if (!names || !(names[audit->track_count] = strdup(name)))
        return voxlime_fail_memory(error);
    Case runs[LIST_COUNT] = {};
    for (CaseListType type = 0; type < LIST_COUNT; ++type)
        runs[type].priority = -1;
    for (size_t index = 0; index < decisions[0].count; ++index)
        add_decision(audit, labels, decisions, (int64_t)index, runs);
    for (CaseListType type = 0; type < LIST_COUNT; ++type)
        extend_run(&audit->lists[type], &runs[type], false, (Case){});
    ++audit->track_count;
    audit->labelled_track_count += labels != nullptr;
    return true;
}

size_t voxlime_audit_count_cases(const VoxlimeAudit *audit)
{
    size_t count = 0;
    for (CaseListType type = 0; type < LIST_COUNT; ++type)
        count += audit->lists[type].count;
    return count;
}

static Case *find_case(const VoxlimeAudit *self, size_t index)
{
    const CaseList *list = self->lists;
    for (; index >= list->count; ++list)
        index -= list->count;
    return &list->cases[index];
}

VoxlimeAuditCase voxlime_audit_get_case(const VoxlimeAudit *audit, size_t index)
{
    return find_case(audit, index)->location;
}

bool voxlime_audit_explain_case(VoxlimeAudit *audit, size_t index, const float *mono, size_t count, int64_t position,
                                uint32_t rate, VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(audit, error))
        return false;
    if (index >= voxlime_audit_count_cases(audit))
        return voxlime_fail_with(error, VOXLIME_INVALID_ARGUMENT, "index must be below %zu, got %zu",
                                 voxlime_audit_count_cases(audit), index);
    if (rate != audit->analyser_rate)
        free_analysers(audit);
    audit->analyser_rate = rate;
    Case *selected = find_case(audit, index);
    const bool has_curves = index < audit->lists[LIST_MOMENTS].count;
    CaseExplanation *explanations = nullptr;
    bool is_explained = ALLOCATE(explanations, audit->detector_count, error);
    for (size_t detector = 0; is_explained && detector < audit->detector_count; ++detector) {
        VoxlimeAnalyser **analyser = &audit->analysers[detector];
        CaseExplanation *result = &explanations[detector];
        if (!*analyser)
            *analyser = voxlime_analyser_new(rate, audit->options.models[detector], &audit->options.settings,
                                             (VoxlimeListener){}, error);
        const VoxlimeEvidence evidence = {result->standard_errors, has_curves ? &result->faithfulness : nullptr};
        is_explained = *analyser && voxlime_analyser_moment_with_evidence(*analyser, mono, count, position,
                                                                          selected->location.decision, &result->moment,
                                                                          evidence, error);
    }
    free(is_explained ? selected->explanations : explanations);
    if (is_explained)
        selected->explanations = explanations;
    return is_explained;
}
