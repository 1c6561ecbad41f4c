#include "lib/base/text.h"
#include "lib/names/resolve.h"
#include <stdio.h>

enum { MOST_EDITS = 3 };

static char folded(char letter)
{
    return (char)(letter == '-' || letter == '.' || letter == ':' ? '_' : anp_upper(letter));
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, substitutions, and swaps of neighbours. */
static size_t edits_between(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][ANP_LONGEST_GUESSED + 1] = {{0}};

    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];

        for (size_t k = 0; k <= b_length; k++) {
            if (i == 0 || k == 0) {
                row[k] = i + k;
                continue;
            }
            row[k] = smaller(smaller(above[k], row[k - 1]) + 1,
                             above[k - 1] + (folded(a[i - 1]) != folded(b[k - 1])));
            if (i > 1 && k > 1 && folded(a[i - 1]) == folded(b[k - 2]) &&
                folded(a[i - 2]) == folded(b[k - 1]))
                row[k] = smaller(row[k], two_above[k - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void anp_guess_start(struct anp_guess *guess, const char *wanted, size_t length)
{
    const bool fits = length < sizeof guess->wanted;

    (void)snprintf(guess->wanted, sizeof guess->wanted, "%.*s", fits ? (int)length : 0, wanted);
    guess->best[0] = '\0';
    guess->edits = fits ? smaller(MOST_EDITS, length / 4 + (length > 2)) + 1 : 0;
}

static void try_spelling(struct anp_guess *guess, const char *spelling, const char *name,
                         const char *rest)
{
    const size_t wanted = strlen(guess->wanted);
    const size_t length = strlen(spelling);

    if (length > ANP_LONGEST_GUESSED || length > wanted + MOST_EDITS ||
        wanted > length + MOST_EDITS)
        return;

    const size_t edits = edits_between(guess->wanted, wanted, spelling, length);
    if (edits < guess->edits) {
        guess->edits = edits;
        (void)snprintf(guess->best, sizeof guess->best, "%s%s", name, rest);
    }
}

void anp_guess_try(struct anp_guess *guess, const char *spelling, const char *name)
{
    try_spelling(guess, spelling, name, "");
}

void anp_guess_try_head(struct anp_guess *guess, const char *head, const char *rest)
{
    try_spelling(guess, head, head, rest);
}

bool anp_guess_may_begin(const struct anp_guess *guess, const char *start)
{
    const size_t length = strlen(start);

    return length < strlen(guess->wanted) &&
           edits_between(guess->wanted, length, start, length) <= MOST_EDITS;
}

const char *anp_guess_question(struct anp_guess *guess)
{
    (void)snprintf(guess->question, sizeof guess->question, "Did you mean \"%s\"? ", guess->best);
    return guess->best[0] ? guess->question : "";
}
