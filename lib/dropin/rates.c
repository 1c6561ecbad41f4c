/* The calls that take no handle: rates, and PAPI 5's counters. Each thread has one such set. */
#include "defaults.h"
#include "events.h"
#include "sets.h"
#include "threads.h"

enum kind { COUNTERS, FLIPS, FLOPS, IPC, EPC };

enum { EVENT, CYCLES, REFERENCE_CYCLES, RATE_EVENTS };

struct outputs {
    float *real_time;
    float *cpu_time;
    long long *count;
    float *rate;
    long long *cycles; /* this and the next for EPC only */
    long long *reference_cycles;
};

static int own_implicit(struct anpd_implicit **implicit)
{
    const int result = anpd_init_implicitly();

    if (result < 0)
        return result;
    *implicit = &anpd_thread_self()->implicit;
    return PAPI_OK;
}

static void discard(struct anpd_implicit *implicit)
{
    anpd_set_discard(implicit->set);
    implicit->set = PAPI_NULL;
}

static int begin(struct anpd_implicit *implicit, enum kind kind, const int *codes, int count)
{
    discard(implicit);
    *implicit = (struct anpd_implicit){.set = PAPI_NULL, .kind = (int)kind, .code = codes[0]};

    int result = PAPI_create_eventset(&implicit->set);
    for (int i = 0; result == PAPI_OK && i < count; i++)
        result = PAPI_add_event(implicit->set, codes[i]);
    if (result == PAPI_OK)
        result = PAPI_start(implicit->set);
    /* A first start is slow, so the times begin after it, and the counts after them. */
    implicit->first_real_ns = implicit->last_real_ns = PAPI_get_real_nsec();
    implicit->first_cpu_ns = implicit->last_cpu_ns = PAPI_get_virt_nsec();
    if (result == PAPI_OK && kind != COUNTERS)
        result = PAPI_reset(implicit->set);
    if (result < 0)
        discard(implicit);
    return result;
}

static int begin_rate(struct anpd_implicit *implicit, enum kind kind, int code)
{
    const int codes[RATE_EVENTS] = {code, PAPI_TOT_CYC, PAPI_REF_CYC};

    if (kind != IPC && kind != EPC)
        return begin(implicit, kind, codes, 1);
    return begin(implicit, kind, codes, kind == EPC && anpd_try_event("PAPI_REF_CYC") == 0 ? 3 : 2);
}

static int report_rate(struct anpd_implicit *implicit, bool as_totals, const struct outputs *out)
{
    long long counts[RATE_EVENTS] = {0};
    const int result = PAPI_accum(implicit->set, counts);
    const long long real_ns = PAPI_get_real_nsec();
    const long long cpu_ns = PAPI_get_virt_nsec();

    if (result < 0)
        return result;

    const bool per_cycle = implicit->kind == IPC || implicit->kind == EPC;
    const double divisor =
        per_cycle ? (double)counts[CYCLES] : (double)(cpu_ns - implicit->last_cpu_ns) / 1e3;
    implicit->total += counts[EVENT];
    *out->rate = divisor > 0 ? (float)((double)counts[EVENT] / divisor) : 0;
    *out->count = as_totals ? implicit->total : counts[EVENT];
    *out->real_time =
        (float)(real_ns - (as_totals ? implicit->first_real_ns : implicit->last_real_ns)) / 1e9F;
    *out->cpu_time =
        (float)(cpu_ns - (as_totals ? implicit->first_cpu_ns : implicit->last_cpu_ns)) / 1e9F;
    if (out->cycles) {
        *out->cycles = counts[CYCLES];
        *out->reference_cycles = PAPI_num_events(implicit->set) > REFERENCE_CYCLES
                                     ? counts[REFERENCE_CYCLES]
                                     : ANYPAPI_NO_COUNT;
    }
    implicit->last_real_ns = real_ns;
    implicit->last_cpu_ns = cpu_ns;
    return PAPI_OK;
}

static int rate(enum kind kind, int code, bool as_totals, const struct outputs *out)
{
    struct anpd_implicit *implicit;

    if (!out->real_time || !out->cpu_time || !out->count || !out->rate ||
        (kind == EPC && (!out->cycles || !out->reference_cycles)))
        return anpd_fail_null("the places for a rate's results");

    const int result = own_implicit(&implicit);
    if (result < 0)
        return result;
    if (implicit->set != PAPI_NULL && implicit->kind == COUNTERS)
        return anpd_fail(PAPI_EINVAL, "this thread counts already. Call PAPI_stop_counters first.");
    if (implicit->set != PAPI_NULL && implicit->kind == (int)kind && implicit->code == code)
        return report_rate(implicit, as_totals, out);
    *out->real_time = *out->cpu_time = *out->rate = 0;
    *out->count = 0;
    if (out->cycles)
        *out->cycles = *out->reference_cycles = 0;
    return begin_rate(implicit, kind, code);
}

int PAPI_flips_rate(int code, float *real_time, float *cpu_time, long long *count, float *mflips)
{
    if (code != PAPI_FP_INS && code != PAPI_VEC_SP && code != PAPI_VEC_DP)
        return anpd_fail(PAPI_ENOEVNT,
                         "PAPI_flips_rate takes PAPI_FP_INS, PAPI_VEC_SP or PAPI_VEC_DP.");
    return rate(FLIPS, code, false,
                &(struct outputs){real_time, cpu_time, count, mflips, NULL, NULL});
}

int PAPI_flops_rate(int code, float *real_time, float *cpu_time, long long *count, float *mflops)
{
    if (code != PAPI_FP_OPS && code != PAPI_SP_OPS && code != PAPI_DP_OPS)
        return anpd_fail(PAPI_ENOEVNT,
                         "PAPI_flops_rate takes PAPI_FP_OPS, PAPI_SP_OPS or PAPI_DP_OPS.");
    return rate(FLOPS, code, false,
                &(struct outputs){real_time, cpu_time, count, mflops, NULL, NULL});
}

int PAPI_flips(float *real_time, float *cpu_time, long long *count, float *mflips)
{
    return rate(FLIPS, PAPI_FP_INS, true,
                &(struct outputs){real_time, cpu_time, count, mflips, NULL, NULL});
}

int PAPI_flops(float *real_time, float *cpu_time, long long *count, float *mflops)
{
    return rate(FLOPS, PAPI_FP_OPS, true,
                &(struct outputs){real_time, cpu_time, count, mflops, NULL, NULL});
}

int PAPI_ipc(float *real_time, float *cpu_time, long long *count, float *ipc)
{
    return rate(IPC, PAPI_TOT_INS, anpd_caller_is_before(6, 0),
                &(struct outputs){real_time, cpu_time, count, ipc, NULL, NULL});
}

int PAPI_epc(int code, float *real_time, float *cpu_time, long long *reference_cycles,
             long long *cycles, long long *count, float *epc)
{
    return rate(EPC, code ? code : PAPI_TOT_INS, anpd_caller_is_before(6, 0),
                &(struct outputs){real_time, cpu_time, count, epc, cycles, reference_cycles});
}

int PAPI_rate_stop(void)
{
    struct anpd_thread *self = PAPI_is_initialized() ? anpd_thread_self() : NULL;

    if (!self || self->implicit.set == PAPI_NULL || self->implicit.kind == COUNTERS)
        return anpd_fail(PAPI_ENOEVNT, "this thread is measuring no rate.");
    discard(&self->implicit);
    return PAPI_OK;
}

int PAPI_num_counters(void)
{
    const int result = anpd_init_implicitly();

    return result < 0 ? result : PAPI_num_hwctrs();
}

int PAPI_start_counters(int *codes, int count)
{
    struct anpd_implicit *implicit;

    if (!codes || count <= 0)
        return anpd_fail(PAPI_EINVAL, "PAPI_start_counters needs at least one event.");

    const int result = own_implicit(&implicit);
    if (result < 0)
        return result;
    if (implicit->set != PAPI_NULL)
        return anpd_fail(PAPI_EINVAL, "this thread has counters. Call PAPI_stop_counters first.");
    return begin(implicit, COUNTERS, codes, count);
}

/* Adds the counts to `values`, after clearing them if asked, and counts on from zero. */
static int collect(long long *values, int count, bool clear)
{
    struct anpd_implicit *implicit;
    const int result = own_implicit(&implicit);

    if (result < 0)
        return result;
    if (implicit->set == PAPI_NULL || implicit->kind != COUNTERS)
        return anpd_fail(PAPI_EINVAL, "call PAPI_start_counters first.");

    const int needed = PAPI_num_events(implicit->set);
    if (!values || count < needed)
        return anpd_fail(PAPI_EINVAL, "the array must have room for %d values.", needed);
    for (int i = 0; clear && i < needed; i++)
        values[i] = 0;
    return PAPI_accum(implicit->set, values);
}

int PAPI_read_counters(long long *values, int count)
{
    return collect(values, count, true);
}

int PAPI_accum_counters(long long *values, int count)
{
    return collect(values, count, false);
}

int PAPI_stop_counters(long long *values, int count)
{
    struct anpd_implicit *implicit;
    int result = own_implicit(&implicit);

    if (result < 0)
        return result;
    if (implicit->set == PAPI_NULL)
        return anpd_fail(PAPI_ENOTRUN, "call PAPI_start_counters first.");
    if (implicit->kind == COUNTERS && values)
        result = collect(values, count, true);
    if (result != PAPI_EINVAL)
        discard(implicit);
    return result;
}
