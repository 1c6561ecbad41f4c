/* PAPI's ways of deriving an event, in its files and its event info, as formulas of ours. */
#ifndef ANP_DERIVED_H
#define ANP_DERIVED_H

#include <stdbool.h>
#include <stddef.h>

/* What a formula has for the time, where the kernel tells no clock rate. */
#define ANP_CPU_SECONDS "(perf::task-clock / 1e9)"

/* True for the types, DERIVED_POSTFIX and DERIVED_INFIX, that come with an expression. */
bool anp_derived_has_expression(const char *type);

/* In the expression, N0 is the first operand and # the CPU's clock rate. The caller frees. */
int anp_derived_formula(const char *type, const char *expression, const char *const *operands,
                        size_t count, char **formula);

#endif
