/* Making profiles, and writing their results at exit. */
#include "lib/base/lock.h"
#include "lib/base/sized.h"
#include "lib/base/terms.h"
#include "lib/base/text.h"
#include "lib/regions/recorder.h"
#include "lib/report/model.h"
#include "lib/report/output.h"
#include "lib/report/results_json.h"
#include <errno.h>
#include <stdlib.h>
#include <sys/auxv.h>

enum {
    ALL_FLAGS = ANYPAPI_REGIONS_MULTIPLEX | ANYPAPI_REGIONS_SKIP_UNKNOWN | ANYPAPI_REGIONS_NO_FILE |
                ANYPAPI_REGIONS_PROCESS_SCOPE
};

anypapi_profile *anp_profiles;
static anypapi_profile *default_profile;

static void free_profile(anypapi_profile *profile)
{
    anp_summary_clear(&profile->folded);
    anp_model_clear(&profile->about);
    free(profile->countable);
    free(profile->directory);
    free(profile->ignored_setting);
    free(profile);
}

static int choose_directory(anypapi_profile *profile, const anypapi_region_options *options)
{
    const bool named = options->directory && *options->directory;

    /* A setuid program's working directory is its caller's choice. */
    if (options->flags & ANYPAPI_REGIONS_NO_FILE || (!named && getauxval(AT_SECURE)))
        return 0;
    profile->directory = anp_absolute_path(named ? options->directory : "anypapi_output");
    return profile->directory ? 0 : anp_fail_memory();
}

static int create(const anypapi_region_options *options, anypapi_profile **created)
{
    if (options->flags & ~(uint32_t)ALL_FLAGS)
        return anp_fail(ANYPAPI_EINVAL, "the flags %#x are not all anypapi_region_flag bits.",
                        options->flags);

    anypapi_profile *profile = calloc(1, sizeof *profile);
    if (!profile)
        return anp_fail_memory();
    anp_model_init(&profile->about);
    anp_summary_init(&profile->folded);
    anp_describe_origin(&profile->about);
    profile->report = -1;
    profile->last_recorder = &profile->recorders;

    int result = choose_directory(profile, options);
    if (result == 0)
        result = anp_choose_events(profile, options);
    if (result < 0) {
        free_profile(profile);
        return result;
    }

    sigset_t mask;
    anp_begin_change(&mask);
    profile->next = anp_profiles;
    *created = anp_profiles = profile;
    anp_end_change(&mask);
    return 0;
}

static int import_options(const anypapi_region_options *theirs, anypapi_region_options *ours)
{
    *ours = (anypapi_region_options){0};
    return theirs ? anp_sized_import(ours, sizeof *ours, theirs, "anypapi_region_options") : 0;
}

/* A caller that skips unknown names on purpose can find them in the results. */
static void forget_ignored_setting(anypapi_profile *profile)
{
    free(profile->ignored_setting);
    profile->ignored_setting = NULL;
}

anypapi_profile *anypapi_profile_create(const anypapi_region_options *options)
{
    const struct anp_failure earlier = anp_enter();
    anypapi_region_options ours;
    anypapi_profile *profile = NULL;
    int result = import_options(options, &ours);

    if (result == 0)
        result = create(&ours, &profile);
    if (profile)
        forget_ignored_setting(profile);
    (void)anp_leave(earlier, result);
    return profile;
}

static const char *setting(const char *variable)
{
    const char *value = secure_getenv(variable);

    return value && *value ? value : NULL;
}

/* 0 unless the text is made of the letters u, k and h. */
static uint32_t domain_named(const char *text)
{
    return !text || text[strspn(text, "ukhUKH")] ? 0 : anp_domain_of_letters(text);
}

static bool scope_is(const char *name)
{
    const char *scope = setting("ANYPAPI_SCOPE");

    return anp_same_letters(scope ? scope : "thread", name);
}

static void complete_from_environment(anypapi_region_options *options)
{
    const char *multiplex = setting("ANYPAPI_MULTIPLEX");
    const char *output = setting("ANYPAPI_OUTPUT");

    if (!options->events)
        options->events = setting("ANYPAPI_EVENTS");
    if (!options->domain)
        options->domain = domain_named(setting("ANYPAPI_DOMAIN"));
    if (!options->metrics)
        options->metrics = setting("ANYPAPI_METRICS");
    if (!options->directory && output && strcmp(output, "none") == 0)
        options->flags |= ANYPAPI_REGIONS_NO_FILE;
    if (!options->directory)
        options->directory = output;
    if (scope_is("process"))
        options->flags |= ANYPAPI_REGIONS_PROCESS_SCOPE;
    if (multiplex && strcmp(multiplex, "0") != 0)
        options->flags |= ANYPAPI_REGIONS_MULTIPLEX;
}

static void choose_report(anypapi_profile *profile)
{
    static const char *const names[] = {"table", "csv", "json"};
    const char *name = setting("ANYPAPI_REPORT");

    for (size_t i = 0; name && i < ANP_LENGTH(names); i++)
        if (anp_same_letters(name, names[i]))
            profile->report = (int)i;
    if (name && profile->report < 0 && !profile->ignored_setting)
        profile->ignored_setting = strdup("ANYPAPI_REPORT must be table, csv or json.");
}

/* NULL does nothing. */
static void discard(anypapi_profile *profile)
{
    anypapi_profile **link = &anp_profiles;
    sigset_t mask;

    while (*link && *link != profile)
        link = &(*link)->next;
    if (!*link)
        return;
    anp_begin_change(&mask);
    *link = profile->next;
    anp_end_change(&mask);
    while (profile->recorders)
        anp_recorder_remove(profile->recorders);
    free_profile(profile);
}

static void make_default(anypapi_profile *profile)
{
    sigset_t mask;

    discard(default_profile);
    anp_begin_change(&mask);
    choose_report(profile);
    if (setting("ANYPAPI_DOMAIN") && !profile->options.domain && !profile->ignored_setting)
        profile->ignored_setting = strdup("ANYPAPI_DOMAIN must be u, k or uk, for user mode, "
                                          "kernel mode or both.");
    if (!scope_is("thread") && !scope_is("process") && !profile->ignored_setting)
        profile->ignored_setting = strdup("ANYPAPI_SCOPE must be thread or process.");
    anp_end_change(&mask);
    default_profile = profile;
}

static int require_unused(void)
{
    if (default_profile && default_profile->recorders)
        return anp_fail(ANYPAPI_ERUNNING,
                        "regions are already in use. Configure them before the first one.");
    return 0;
}

int anypapi_regions_configure(const anypapi_region_options *options)
{
    const struct anp_failure earlier = anp_enter();
    anypapi_region_options ours;
    anypapi_profile *profile = NULL;
    int result = import_options(options, &ours);

    if (result == 0)
        result = require_unused();
    if (result == 0) {
        complete_from_environment(&ours);
        result = create(&ours, &profile);
    }
    /* Again, as another thread may have begun a region while PAPI was being loaded. */
    if (profile && (result = require_unused()) < 0) {
        discard(profile);
    } else if (profile) {
        forget_ignored_setting(profile);
        make_default(profile);
    }
    return anp_leave(earlier, result);
}

/* A slip in a variable must not cost a long run its results: what does not parse is left out. */
static anypapi_profile *create_from_environment(void)
{
    anypapi_region_options options = {.flags = ANYPAPI_REGIONS_SKIP_UNKNOWN};
    anypapi_profile *profile = NULL;

    complete_from_environment(&options);

    const int result = create(&options, &profile);
    if (result == 0 || result == ANYPAPI_ENOMEM)
        return profile;

    char *ignored_setting = strdup(anypapi_last_error());
    options.metrics = NULL;
    if (create(&options, &profile) < 0) {
        options.events = NULL;
        (void)create(&options, &profile);
    }
    if (profile) {
        forget_ignored_setting(profile);
        profile->ignored_setting = ignored_setting;
    } else {
        free(ignored_setting);
    }
    return profile;
}

anypapi_profile *anp_profile_or_default(anypapi_profile *profile)
{
    if (profile || default_profile)
        return profile ? profile : default_profile;
    profile = create_from_environment();
    /* Another thread may have made one while PAPI was being loaded. */
    if (default_profile)
        discard(profile);
    else if (profile)
        make_default(profile);
    return default_profile;
}

static int save(const anypapi_results *results, anypapi_profile *profile)
{
    char rank[32] = "";
    char stem[NAME_MAX];

    if (results->rank >= 0)
        (void)snprintf(rank, sizeof rank, "rank%06d-", results->rank);
    (void)snprintf(stem, sizeof stem, "%s%.64s-%d", rank, results->host, results->process);
    for (char *slash = stem; (slash = strchr(slash, '/'));)
        *slash = '_';
    return anp_write_new_json(profile->directory, stem, anp_write_json, results, &profile->output);
}

static void save_profile(anypapi_profile *profile)
{
    anypapi_results results;

    anp_snapshot(profile, &results);
    results.exit_status = anp_exit_status();
    results.metrics = profile->about.metrics;
    results.metric_count = profile->about.metric_count;
    profile->has_results = results.failed || results.row_count > 0;
    profile->write_error = results.failed ? ENOMEM : 0;
    if (!profile->has_results)
        anp_remove_marker(&profile->output);
    else if (!results.failed && profile->directory)
        profile->write_error = save(&results, profile);
}

static bool has_output(const anypapi_profile *profile)
{
    return profile->directory || profile->report >= 0 || profile->ignored_setting;
}

/* While the results are frozen. True if there is something to print. */
static bool save_with_parents(anypapi_profile *profile)
{
    if (!has_output(profile))
        return false;
    for (anypapi_profile *copy = profile->inherited; copy; copy = copy->inherited)
        if (anp_take_over_output(&copy->parent, &copy->output))
            save_profile(copy);
    if (profile->has_begun)
        save_profile(profile);
    return profile->has_results &&
           (profile->write_error || profile->report >= 0 || profile->ignored_setting);
}

static void print_profile(anypapi_profile *profile)
{
    anypapi_results results;

    if (!profile->has_results)
        return;
    if (profile->ignored_setting)
        anp_say("regions ignored a setting: %s", profile->ignored_setting);
    if (profile->write_error)
        anp_say_unwritten("the regions' results",
                          profile->directory ? profile->directory : "stderr", "ANYPAPI_OUTPUT",
                          profile->write_error);
    if (profile->report < 0)
        return;
    anp_snapshot_with_metrics(profile, &results);
    if (!results.failed)
        (void)anypapi_results_write(&results, profile->report, stderr);
    anp_model_clear(&results);
}

static bool save_profiles(void)
{
    bool must_print = false;

    for (anypapi_profile *profile = anp_profiles; profile; profile = profile->next)
        must_print |= save_with_parents(profile);
    return must_print;
}

static void print_profiles(void)
{
    for (anypapi_profile *profile = anp_profiles; profile; profile = profile->next)
        print_profile(profile);
}

void anypapi_profile_free(anypapi_profile *profile)
{
    struct anp_freeze freeze;

    if (!profile)
        return;

    const struct anp_failure earlier = anp_enter();
    anp_freeze_results(&freeze);

    const bool must_print = save_with_parents(profile);
    anp_thaw_results(&freeze);
    if (must_print)
        print_profile(profile);
    discard(profile);
    (void)anp_leave(earlier, 0);
}

static int write_marker(FILE *stream, const void *unused)
{
    (void)unused;
    (void)fputs("This process began regions, and has not written their counts.\n", stream);
    return 0;
}

void anp_profile_prepare_output(anypapi_profile *profile)
{
    static struct anp_ending ending = {save_profiles, .print = print_profiles};
    sigset_t mask;

    anp_note_mark();
    if (profile->has_begun || !has_output(profile))
        return;
    anp_write_at_end(&ending);
    anp_begin_change(&mask);
    profile->has_begun = true;
    if (profile->directory)
        anp_leave_marker(&profile->output, profile->directory, write_marker, NULL);
    anp_end_change(&mask);
}
