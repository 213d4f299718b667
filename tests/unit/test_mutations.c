// SPDX-License-Identifier: GPL-3.0-or-later
// Every parser meets damaged copies of valid input, the same ones on each run. `make fuzz` searches further.
#include <ctype.h>
#include <string.h>

#include "base/integers.h"
#include "base/memory.h"
#include "base/random.h"
#include "tests/fuzz/targets.h"
#include "tests/support/check.h"

constexpr int MUTANTS_PER_TARGET = 400;
/// Half the changes fall within this many bytes of the start, where a model has its header.
constexpr int64_t HEAD = 1500;

static size_t mutate(uint8_t *bytes, size_t size, uint64_t *random)
{
    static const float extremes[] = {NAN, INFINITY, 3e38F, -3e38F, 1e-44F, 0};
    size_t at = random_below(random, random_below(random, 2) ? MIN((int64_t)size, HEAD) : (int64_t)size);
    switch (random_below(random, 8)) {
    case 0:
        return at + 1;
    case 1:
        bytes[at] = (uint8_t)random_next(random);
        break;
    case 2:
        memmove(bytes + at / 2, bytes + at, size - at);
        return size - at + at / 2;
    case 3:
    case 4:
        at -= at % sizeof(float);
        memcpy(bytes + at, &extremes[random_below(random, COUNT_OF(extremes))], MIN((int64_t)(size - at), 4));
        break;
    default: // Changing a number keeps the syntax, and so reaches the checks behind it.
        while (at + 1 < size && !isdigit(bytes[at]))
            ++at;
        bytes[at] = "0123456789-e"[random_below(random, 12)];
    }
    return size;
}

static int count_accepted(const FuzzTarget *target, const char *seed, size_t size, uint64_t *random)
{
    int accepted = 0;
    for (unsigned mutant = 0; mutant < MUTANTS_PER_TARGET / target->variants; ++mutant) {
        uint8_t *bytes = memcpy(allocate(size, 1, nullptr), seed, size);
        size_t length = size;
        for (uint32_t changes = 1 + random_below(random, 3); changes > 0; --changes)
            length = mutate(bytes, length, random);
        // Moved to the end of its block, so that a sanitizer sees any read beyond it.
        accepted += target->accepts(memmove(bytes + size - length, bytes, length), length);
        free(bytes);
    }
    return accepted;
}

TEST(damaged_input_is_refused_or_safe_to_use)
{
    for (const FuzzTarget *target = fuzz_targets; target->name; ++target) {
        int accepted = 0;
        for (unsigned variant = 0; variant < target->variants; ++variant) {
            char *seed = nullptr;
            size_t size = 0;
            FILE *stream = open_memstream(&seed, &size);
            target->seed(stream, variant);
            assert_int_equal(fclose(stream), 0);
            if (!target->accepts((uint8_t *)seed, size))
                fail_msg("seed %u of %s is refused", variant, target->name);
            accepted += count_accepted(target, seed, size, &(uint64_t){variant});
            free(seed);
        }
        print_message("%s: %d accepted\n", target->name, accepted);
        assert_in_range(accepted, 1, MUTANTS_PER_TARGET - 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(damaged_input_is_refused_or_safe_to_use)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
