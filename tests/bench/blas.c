// SPDX-License-Identifier: GPL-3.0-or-later
// The network kernel against OpenBLAS, on one tap of each layer of the paper's network.
#include <cblas.h>

#include "base/memory.h"
#include "base/random.h"
#include "model/kernels.h"
#include "tests/support/clock.h"

constexpr uint32_t ROWS = 512;
constexpr int REPEATS = 200;

typedef struct {
    Layer layer;
    Rows in, out;
    Product products[ROWS];
    uint32_t targets[ROWS];
} Problem;

static void by_blas(const Problem *p)
{
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, ROWS, p->out.width, p->in.width, 1, p->in.values,
                p->in.width, p->layer.weights, p->out.width, 1, p->out.values, p->out.width);
}

static void by_kernel(const Problem *p)
{
    kernels_choose()->multiply_tap(&p->layer, 0, &p->in, &p->out, (ProductList){p->products, ROWS, p->targets});
}

/// New inputs each time, or the CPU would learn where the zeros are.
static double nanoseconds_per_row(void (*multiply)(const Problem *), const Problem *p, float density)
{
    uint64_t random = 0;
    double seconds = 0;
    for (int repeat = 0; repeat < REPEATS; ++repeat) {
        for (size_t i = 0; i < (size_t)ROWS * p->in.width; ++i)
            p->in.values[i] = density - (random_signed(&random) + 1) / 2;
        kernels_choose()->activate_rows(0, &p->in, (RowRun){.count = ROWS});
        seconds -= thread_seconds();
        multiply(p);
        seconds += thread_seconds();
    }
    return seconds / REPEATS / ROWS * 1e9;
}

static bool compare(int inputs, int outputs)
{
    Problem p = {.layer = {.in.channels = inputs, .out.width = outputs}};
    for (uint32_t row = 0; row < ROWS; ++row) {
        p.products[row] = (Product){row, 1};
        p.targets[row] = row;
    }
    const bool ready = rows_init(&p.in, inputs, ROWS, nullptr) && rows_init(&p.out, outputs, ROWS, nullptr) &&
                       ALLOCATE(p.layer.weights, (size_t)inputs * outputs, nullptr);
    if (ready)
        printf("| %d → %d | %.0f | %.0f | %.0f | %.0f |\n", inputs, outputs, nanoseconds_per_row(by_blas, &p, 1),
               nanoseconds_per_row(by_kernel, &p, 1), nanoseconds_per_row(by_kernel, &p, 0.25F),
               nanoseconds_per_row(by_kernel, &p, 0.1F));
    rows_release(&p.in);
    rows_release(&p.out);
    free(p.layer.weights);
    return ready;
}

int main(void)
{
    openblas_set_num_threads(1);
    printf("Nanoseconds a row: OpenBLAS (%s) and the %s kernel\n\n", openblas_get_corename(), kernels_choose()->name);
    puts("| Channels | OpenBLAS | Kernel, no zeros | 75% zeros | 90% zeros |\n|---|--:|--:|--:|--:|");
    return !(compare(64, 32) && compare(32, 128) && compare(128, 64) && compare(64, 256));
}
