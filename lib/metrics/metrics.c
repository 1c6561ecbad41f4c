/* The built-in metrics, and lists of metrics as people type them. */
#include "lib/metrics/metrics.h"
#include "lib/base/array.h"
#include "lib/base/lock.h"
#include "lib/base/sized.h"
#include "lib/base/text.h"
#include "lib/names/resolve.h"
#include <stdlib.h>

enum { MOST_METRICS = 512 };

struct anp_builtin_metric {
    const char *name, *unit, *description;
    const char *forms[ANP_METRIC_FORMS];
};

/* The kernel's generic events come first, since they need neither PAPI nor a table for the CPU. */
static const struct anp_builtin_metric builtins[] = {
    {"ipc", "", "Instructions per cycle", {"instructions / cycles"}},
    {"branch-miss-rate",
     "%",
     "Share of branches that were mispredicted",
     {"100 * branch-misses / branches"}},
    {"branch-mpki",
     "",
     "Mispredicted branches per thousand instructions",
     {"1000 * branch-misses / instructions"}},
    {"cache-miss-rate",
     "%",
     "Share of the kernel's generic cache references that missed",
     {"100 * cache-misses / cache-references"}},
    {"l1d-miss-rate",
     "%",
     "Share of level 1 data cache accesses that missed",
     {"100 * L1-dcache-load-misses / L1-dcache-loads", "100 * PAPI_L1_DCM / PAPI_L1_DCA"}},
    {"l1d-mpki",
     "",
     "Level 1 data cache misses per thousand instructions",
     {"1000 * L1-dcache-load-misses / instructions", "1000 * PAPI_L1_DCM / instructions"}},
    {"llc-miss-rate",
     "%",
     "Share of last-level cache accesses that missed",
     {"100 * LLC-load-misses / LLC-loads", "100 * PAPI_L3_TCM / PAPI_L3_TCA"}},
    {"llc-mpki",
     "",
     "Last-level cache misses per thousand instructions",
     {"1000 * LLC-load-misses / instructions", "1000 * PAPI_L3_TCM / instructions"}},
    {"tlb-miss-rate",
     "%",
     "Share of data TLB accesses that missed",
     {"100 * dTLB-load-misses / dTLB-loads", "100 * PAPI_TLB_DM / PAPI_L1_DCA"}},
    {"tlb-mpki",
     "",
     "Data TLB misses per thousand instructions",
     {"1000 * dTLB-load-misses / instructions", "1000 * PAPI_TLB_DM / instructions"}},
    {"flops",
     "",
     "Floating-point operations per second",
     {"PAPI_FP_OPS / elapsed", "(PAPI_SP_OPS + PAPI_DP_OPS) / elapsed"}},
};

#define TOPDOWN "topdown"

/* A slot is the room to issue one operation in one cycle. Each CPU has its own formulas. */
static const struct anp_builtin_metric shares[ANP_TOPDOWN_SHARES] = {
    {"frontend-bound", "%", "Share of issue slots for which the front end had nothing", {0}},
    {"bad-speculation", "%", "Share of issue slots lost to work that was thrown away", {0}},
    {"backend-bound", "%", "Share of issue slots that the back end could not take", {0}},
    {"retiring", "%", "Share of issue slots whose operations retired", {0}},
};

/* `builtin` is NULL for a user's formula, which is in `text`. */
static int append(anypapi_metrics *metrics, const char *name, const char *text,
                  const struct anp_builtin_metric *builtin)
{
    for (size_t i = 0; i < metrics->count; i++) {
        if (strcmp(metrics->all[i].name, name) != 0)
            continue;
        if (strcmp(metrics->all[i].text, text) == 0)
            return 0;
        return anp_fail(ANYPAPI_EINVAL, "two metrics are called \"%s\". Rename one.", name);
    }
    if (metrics->count == MOST_METRICS)
        return anp_fail(ANYPAPI_ELIMIT, "the list is past the limit of %d metrics.", MOST_METRICS);
    if (anp_grow(&metrics->all, metrics->count, sizeof *metrics->all) < 0)
        return ANYPAPI_ENOMEM;

    struct anp_metric *metric = &metrics->all[metrics->count++];
    *metric = (struct anp_metric){.builtin = builtin};
    if (anp_copy_string(&metric->name, name) < 0 || anp_copy_string(&metric->text, text) < 0)
        return ANYPAPI_ENOMEM;

    int result = anp_formula_compile(text, &metric->forms[0]);
    if (result == 0 && builtin && builtin->forms[1])
        result = anp_formula_compile(builtin->forms[1], &metric->forms[1]);
    return result < 0 ? anp_fail(result, "in the metric \"%s\", %s", name, anypapi_last_error())
                      : 0;
}

static const struct anp_builtin_metric *share_named(const char *name)
{
    for (size_t i = 0; i < ANP_LENGTH(shares); i++)
        if (anp_same_letters(shares[i].name, name))
            return &shares[i];
    return NULL;
}

static int append_share(anypapi_metrics *metrics, const struct anp_builtin_metric *share)
{
    const size_t place = metrics->count;
    struct anp_text description = {0};
    const char *note = NULL;
    char *formula = NULL;

    anp_lock();

    int result = anp_topdown_formula((size_t)(share - shares), &formula, &note);
    anp_unlock();
    if (result == 0)
        result = append(metrics, share->name, formula, share);
    free(formula);
    if (result < 0 || !note || metrics->count == place)
        return result;
    anp_text_add(&description, "%s. %s", share->description, note);
    return anp_text_finish(&description, &metrics->all[place].description);
}

static int append_topdown(anypapi_metrics *metrics)
{
    int result = 0;

    for (size_t i = 0; result == 0 && i < ANP_LENGTH(shares); i++)
        result = append_share(metrics, &shares[i]);
    return result;
}

static int append_builtin(anypapi_metrics *metrics, const char *name)
{
    const struct anp_builtin_metric *share = share_named(name);
    struct anp_text known = {0};

    if (share)
        return append_share(metrics, share);
    if (anp_same_letters(name, TOPDOWN))
        return append_topdown(metrics);
    for (size_t i = 0; i < ANP_LENGTH(builtins); i++)
        if (anp_same_letters(builtins[i].name, name))
            return append(metrics, builtins[i].name, builtins[i].forms[0], &builtins[i]);
    for (size_t i = 0; i < ANP_LENGTH(builtins); i++)
        anp_text_add(&known, "%s, ", builtins[i].name);
    anp_record_failure(ANYPAPI_ENAME,
                       "there is no metric \"%.128s\". Use %s" TOPDOWN ", or NAME=FORMULA.", name,
                       anp_or_empty(known.data));
    free(known.data);
    return ANYPAPI_ENAME;
}

static int append_item(anypapi_metrics *metrics, char *item)
{
    char *equals = strchr(item, '=');

    if (!equals)
        return *item ? append_builtin(metrics, item) : 0;
    *equals = '\0';

    const char *name = anp_trim(item);
    if (!*name)
        return anp_fail(ANYPAPI_EINVAL, "a metric has no name. Write it as NAME=FORMULA.");
    if (strlen(name) > ANYPAPI_MAX_NAME)
        return anp_fail(ANYPAPI_ELIMIT, "a metric's name is past the limit of %d bytes.",
                        ANYPAPI_MAX_NAME);

    /* A result file has the share with the formula of the CPU that it was measured on. */
    const char *formula = anp_trim(equals + 1);
    return append(metrics, name, formula,
                  anp_starts_with(formula, "100 * ") ? share_named(name) : NULL);
}

/* A comma between the slashes of pmu/.../ belongs to the event. */
static size_t item_length(const char *item)
{
    size_t length = strcspn(item, "=,");

    if (item[length] != '=')
        return length;
    for (length++; item[length] && item[length] != ',';) {
        const char *word = item + length;
        const size_t plain = strcspn(word, ANP_SPACES "(),/");
        size_t step = plain ? plain : 1;

        if (plain && word[plain] == '/' && !anp_starts_with_letters(word, "mem:")) {
            const size_t closing = plain + 1 + strcspn(word + plain + 1, ANP_SPACES "/");

            if (word[closing] == '/')
                step = closing + 1;
        }
        length += step;
    }
    return length;
}

static int append_list(anypapi_metrics *metrics, const char *list)
{
    int result = 0;

    while (result == 0 && *list) {
        const size_t length = item_length(list);
        char *item = strndup(list, length);

        result = item ? append_item(metrics, anp_trim(item)) : anp_fail_memory();
        free(item);
        list += length + (list[length] == ',');
    }
    if (result == 0 && metrics->count == 0)
        return anp_fail(ANYPAPI_EINVAL, "the list of metrics is empty. Name one, such as \"ipc\".");
    return result;
}

static anypapi_metrics *keep_unless_failed(anypapi_metrics *metrics, int result)
{
    if (result == 0)
        return metrics;
    anypapi_metrics_free(metrics);
    return NULL;
}

anypapi_metrics *anypapi_metrics_parse(const char *list)
{
    if (!list) {
        (void)anp_fail_null("the list of metrics");
        return NULL;
    }

    anypapi_metrics *metrics = calloc(1, sizeof *metrics);
    return keep_unless_failed(metrics, metrics ? append_list(metrics, list) : anp_fail_memory());
}

anypapi_metrics *anypapi_metrics_builtin(void)
{
    anypapi_metrics *metrics = calloc(1, sizeof *metrics);
    int result = metrics ? 0 : anp_fail_memory();

    for (size_t i = 0; result == 0 && i < ANP_LENGTH(builtins); i++)
        result = append_builtin(metrics, builtins[i].name);
    return keep_unless_failed(metrics, result);
}

void anypapi_metrics_free(anypapi_metrics *metrics)
{
    if (!metrics)
        return;
    for (size_t i = 0; i < metrics->count; i++) {
        free(metrics->all[i].name);
        free(metrics->all[i].text);
        free(metrics->all[i].description);
        for (size_t form = 0; form < ANP_METRIC_FORMS; form++)
            anp_formula_free(metrics->all[i].forms[form]);
    }
    free(metrics->all);
    free(metrics);
}

size_t anypapi_metrics_size(const anypapi_metrics *metrics)
{
    return metrics ? metrics->count : 0;
}

int anp_metrics_require_index(const anypapi_metrics *metrics, size_t index)
{
    if (!metrics)
        return anp_fail_null("the list of metrics");
    if (index >= metrics->count)
        return anp_fail(ANYPAPI_EINVAL,
                        "there is no metric %zu in a list of %zu. Indexes start at 0.", index,
                        metrics->count);
    return 0;
}

int anypapi_metrics_describe(const anypapi_metrics *metrics, size_t index,
                             anypapi_metric_info *info)
{
    const int result = anp_metrics_require_index(metrics, index);

    if (result < 0)
        return result;

    const struct anp_metric *metric = &metrics->all[index];
    const struct anp_builtin_metric *builtin = metric->builtin;
    const anypapi_metric_info ours = {
        .builtin = builtin != NULL,
        .name = metric->name,
        .formula = metric->text,
        .alternative = builtin ? anp_or_empty(builtin->forms[1]) : "",
        .unit = builtin ? builtin->unit : "",
        .description = metric->description ? metric->description
                       : builtin           ? builtin->description
                                           : "",
    };
    return anp_sized_export(info, &ours, sizeof ours, "anypapi_metric_info");
}
