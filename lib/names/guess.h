/* Finding the name that is nearest to what somebody typed. */
#ifndef ANP_GUESS_H
#define ANP_GUESS_H

#include "lib/base/terms.h"

enum { ANP_LONGEST_GUESSED = 96 };

struct anp_guess {
    char wanted[ANP_LONGEST_GUESSED];
    anp_name_buffer best; /* "" while nothing is near enough */
    char question[ANYPAPI_MAX_NAME + 32];
    size_t edits; /* from `wanted` to `best`; only fewer can replace it */
};

void anp_guess_start(struct anp_guess *guess, const char *wanted, size_t length);

/* Makes `name` the best if `spelling` is nearer than any before. Letter case does not count, nor
 * which of - _ . and : stands between words. */
void anp_guess_try(struct anp_guess *guess, const char *spelling, const char *name);

/* True if the wanted name begins with something near `start`. */
bool anp_guess_may_begin(const struct anp_guess *guess, const char *start);

/* "Did you mean "NAME"? ", or "". */
const char *anp_guess_question(struct anp_guess *guess);

#endif
