/* Writing a formula in PAPI's postfix notation. */
#include "events.h"
#include "lib/base/formula.h"

static int write_step(const struct anp_step *step, const char *text, char *to, size_t room)
{
    if (step->operation == ANP_STEP_INPUT)
        return snprintf(to, room, "N%d|", step->input);
    if (step->operation != ANP_STEP_CONSTANT)
        return snprintf(to, room, "%c|", step->operation);
    return step->length ? snprintf(to, room, "%.*s|", step->length, text + step->offset)
                        : snprintf(to, room, "0|");
}

int anpd_postfix(const char *text, PAPI_event_info_t *info)
{
    struct anp_formula *formula;
    const int result = anp_formula_compile(text, &formula);
    size_t used = 0;

    if (result < 0)
        return result == ANYPAPI_ENOMEM ? anpd_fail_memory() : PAPI_OK;
    for (; info->count < formula->input_count && info->count < PAPI_MAX_INFO_TERMS; info->count++)
        ANPD_COPY(info->name[info->count], formula->inputs[info->count]);
    for (size_t i = 0; i < formula->step_count && used < sizeof info->postfix; i++)
        used += (size_t)write_step(&formula->steps[i], text, info->postfix + used,
                                   sizeof info->postfix - used);
    if (used >= sizeof info->postfix || info->count < formula->input_count)
        info->postfix[0] = '\0';
    anp_formula_free(formula);
    return PAPI_OK;
}
