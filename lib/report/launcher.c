#include "lib/report/launcher.h"
#include "lib/base/text.h"
#include "lib/base/thread.h"
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* Slurm comes last: another launcher inside an allocation hands every rank the same SLURM_PROCID.
 */
static const struct launcher {
    const char *rank, *job, *step;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "PMIX_NAMESPACE", NULL},
    {"ALPS_APP_PE", "ALPS_APP_ID", NULL},
    {"PMI_RANK", "PMI_JOBID", NULL},
    {"PMIX_RANK", "PMIX_NAMESPACE", NULL},
    {"FLUX_TASK_RANK", "FLUX_JOB_ID", NULL},
    {"PALS_RANKID", "PALS_APID", NULL},
    {"SLURM_PROCID", "SLURM_JOB_ID", "SLURM_STEP_ID"},
};

static pid_t first_process;
static struct timespec loaded;

ANP_AT_LOAD(1) static void note_first_process(void)
{
    first_process = getpid();
    clock_gettime(CLOCK_REALTIME, &loaded);
}

static const struct launcher *find_launcher(int *rank)
{
    for (size_t i = 0; i < ANP_LENGTH(launchers); i++) {
        const char *text = secure_getenv(launchers[i].rank);
        char *end = NULL;
        const long number = text ? strtol(text, &end, 10) : -1;

        if (number >= 0 && number <= INT_MAX && end != text && !*end) {
            *rank = (int)number;
            return &launchers[i];
        }
    }
    *rank = -1;
    return NULL;
}

int anp_launcher_rank(void)
{
    int rank;

    (void)find_launcher(&rank);
    return rank;
}

void anp_launcher_job(char *text, size_t size)
{
    const struct launcher *launcher = find_launcher(&(int){0});
    const char *job = launcher ? secure_getenv(launcher->job) : NULL;
    const char *step = job && launcher->step ? secure_getenv(launcher->step) : NULL;

    (void)snprintf(text, size, "%s%s%s", anp_or_empty(job), step ? "." : "", anp_or_empty(step));
}

/* With the time, as containers give the same process ids over and over. */
void anp_process_family(char *text, size_t size)
{
    (void)snprintf(text, size, "%d@%lld.%09ld", first_process, (long long)loaded.tv_sec,
                   loaded.tv_nsec);
}
