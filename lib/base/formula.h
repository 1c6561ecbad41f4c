/*
 * Arithmetic over named inputs: numbers, + - * / and parentheses. Names may hold any of those
 * signs, so operators need spaces around them.
 */
#ifndef ANP_FORMULA_H
#define ANP_FORMULA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ANP_STEP_INPUT = 'i', ANP_STEP_CONSTANT = 'c' };

/* One step of a formula in postfix order. */
struct anp_step {
    double constant;
    uint16_t input; /* an index into the formula's inputs */
    uint16_t offset, length; /* of a constant in the text; the zero of a negation has no length */
    char operation; /* ANP_STEP_*, or one of + - * and / */
};

struct anp_formula {
    char **inputs; /* each name once, in order of appearance */
    size_t input_count;
    struct anp_step *steps;
    size_t step_count;
    bool linear;
};

int anp_formula_compile(const char *text, struct anp_formula **formula);
void anp_formula_free(struct anp_formula *formula);

/* False on a zero divisor or a result that is not finite. Async-signal-safe. */
bool anp_formula_evaluate(const struct anp_formula *formula, const double *inputs, double *result);

/* True if a name looks like arithmetic without its spaces, as "a/b" does and "cpu/a/" does not. */
bool anp_name_holds_operator(const char *name);

#define ANP_SPACE_ADVICE "Put spaces around each operator, as names may hold these signs."

/* True if the formula is a sum of its inputs with these whole weights, and so can be exact. */
bool anp_formula_weights(const struct anp_formula *formula, int64_t *weights);

#endif
