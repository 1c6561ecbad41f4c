#include "lib/base/cpu.h"
#include "lib/base/text.h"
#include "lib/names/resolve.h"
#include <inttypes.h>
#include <stdlib.h>

enum { LONGEST_EXPANSION = 1 << 16 };

struct source {
    const char *const *operands;
    size_t count;
};

/* Where the kernel tells no clock rate, as on arm64 without cpufreq, it is measured. The generic
 * timer's rate would not do: it has nothing to do with the cores' clock. */
static int add_clock_rate(struct anp_text *text)
{
    const uint64_t hertz = anp_cpu_hertz();

    if (hertz)
        anp_text_add(text, "%" PRIu64, hertz);
    else
        anp_text_add(text, "(perf::cycles / " ANP_CPU_SECONDS ")");
    return 0;
}

/* Appends the operand, number or # at *cursor, and steps over it. */
static int add_value(struct anp_text *text, const char **cursor, const struct source *source)
{
    const char *at = *cursor;
    const bool is_operand = anp_upper(*at) == 'N';
    const size_t digits = strspn(at + is_operand, is_operand ? "0123456789" : "0123456789.");

    *cursor += *at == '#' ? 1 : is_operand + digits;
    if (text->length > LONGEST_EXPANSION)
        return anp_fail(ANYPAPI_ELIMIT, "the formula is past the limit of %d bytes.",
                        LONGEST_EXPANSION);
    if (*at == '#')
        return add_clock_rate(text);
    if (digits == 0)
        return anp_fail(ANYPAPI_EINVAL,
                        "the expression has \"%.16s\", but takes only N0, N1..., numbers, # and "
                        "+ - * /.",
                        at);
    if (!is_operand) {
        anp_text_add(text, "%.*s", (int)digits, at);
        return 0;
    }

    const unsigned long index = strtoul(at + 1, NULL, 10);
    if (index >= source->count)
        return anp_fail(ANYPAPI_EINVAL, "the expression uses N%lu, but only %zu events follow it.",
                        index, source->count);
    anp_text_add(text, "%s", source->operands[index]);
    return 0;
}

static int from_infix(struct anp_text *text, const char *at, const struct source *source)
{
    int result = 0;

    while (result == 0 && *at) {
        if (strchr(ANP_SPACES, *at))
            at++;
        else if (strchr("()", *at))
            anp_text_add(text, "%c", *at++);
        else if (strchr("+-*/", *at))
            anp_text_add(text, " %c ", *at++);
        else if ((result = add_value(text, &at, source)) == 0 &&
                 !strchr("+-*/)", at[strspn(at, ANP_SPACES)]))
            result =
                anp_fail(ANYPAPI_EINVAL, "the expression needs an operator before \"%.16s\".", at);
    }
    return result;
}

struct operand {
    char *text;
    int binding; /* how tightly it holds together: sums 1, products 2, single values 3 */
};

static int join(struct operand *left, char operation, struct operand *right)
{
    const int binding = operation == '+' || operation == '-' ? 1 : 2;
    const bool wrap_left = left->binding < binding;
    const bool wrap_right = right->binding <= binding;
    struct anp_text text = {0};

    if (strlen(left->text) + strlen(right->text) > LONGEST_EXPANSION)
        return anp_fail(ANYPAPI_ELIMIT, "the formula is past the limit of %d bytes.",
                        LONGEST_EXPANSION);
    anp_text_add(&text, "%s%s%s %c %s%s%s", wrap_left ? "(" : "", left->text, wrap_left ? ")" : "",
                 operation, wrap_right ? "(" : "", right->text, wrap_right ? ")" : "");
    free(left->text);
    free(right->text);
    *right = (struct operand){0};
    *left = (struct operand){NULL, binding};
    return anp_text_finish(&text, &left->text);
}

static int push(struct operand *slot, const char **cursor, const struct source *source)
{
    struct anp_text value = {0};
    const int result = add_value(&value, cursor, source);

    *slot = (struct operand){NULL, 3};
    if (result == 0)
        return anp_text_finish(&value, &slot->text);
    free(value.data);
    return result;
}

static int from_postfix(struct anp_text *text, const char *at, const struct source *source)
{
    struct operand stack[ANYPAPI_MAX_FORMULA_DEPTH] = {0};
    size_t size = 0;
    int result = 0;

    while (result == 0 && *(at += strspn(at, "|" ANP_SPACES))) {
        if (!strchr("+-*/", *at) && size == ANP_LENGTH(stack))
            result = anp_fail(ANYPAPI_ELIMIT, "the formula is past the limit of %d levels.",
                              ANYPAPI_MAX_FORMULA_DEPTH);
        else if (!strchr("+-*/", *at))
            result = push(&stack[size++], &at, source);
        else if (size < 2)
            result = anp_fail(ANYPAPI_EINVAL, "the postfix expression's %c lacks an operand.", *at);
        else if ((result = join(&stack[size - 2], *at++, &stack[size - 1])) == 0)
            size--;
    }
    if (result == 0 && size != 1)
        result = anp_fail(ANYPAPI_EINVAL, "the postfix expression leaves %zu values, and not one.",
                          size);
    if (result == 0)
        anp_text_add(text, "%s", stack[0].text);
    while (size > 0)
        free(stack[--size].text);
    return result;
}

static int from_chain(struct anp_text *text, char operation, const struct source *source)
{
    for (size_t i = 0; i < source->count && text->length <= LONGEST_EXPANSION; i++) {
        if (i > 0)
            anp_text_add(text, " %c ", operation);
        anp_text_add(text, "%s", source->operands[i]);
    }
    return 0;
}

/* The first event is the cycles, which with the clock rate give the time. */
static int from_rate(struct anp_text *text, const char *amount, const struct source *source)
{
    const uint64_t hertz = anp_cpu_hertz();
    const int result = from_infix(text, amount, source);

    if (hertz)
        anp_text_add(text, " * %" PRIu64 " / %s", hertz, source->count ? source->operands[0] : "");
    else
        anp_text_add(text, " / " ANP_CPU_SECONDS);
    return result;
}

static int convert(struct anp_text *text, const char *type, const char *expression,
                   const struct source *source)
{
    if (anp_same_letters(type, "NOT_DERIVED") && source->count > 1)
        return anp_fail(ANYPAPI_EINVAL, "NOT_DERIVED takes one event, and not %zu.", source->count);
    if (anp_same_letters(type, "NOT_DERIVED") || anp_same_letters(type, "DERIVED_CMPD"))
        return from_infix(text, "N0", source);
    if (anp_same_letters(type, "DERIVED_PS"))
        return from_rate(text, "N1", source);
    if (anp_same_letters(type, "DERIVED_ADD_PS"))
        return from_rate(text, "(N1+N2)", source);
    if (anp_same_letters(type, "DERIVED_ADD"))
        return from_chain(text, '+', source);
    if (anp_same_letters(type, "DERIVED_SUB"))
        return from_chain(text, '-', source);
    if (anp_same_letters(type, "DERIVED_POSTFIX"))
        return from_postfix(text, expression, source);
    if (anp_same_letters(type, "DERIVED_INFIX"))
        return from_infix(text, expression, source);
    return anp_fail(ANYPAPI_EINVAL,
                    "\"%.64s\" is no type. Use NOT_DERIVED, or DERIVED_ADD, _SUB, _PS, _ADD_PS, "
                    "_CMPD, _POSTFIX or _INFIX.",
                    type);
}

bool anp_derived_has_expression(const char *type)
{
    return anp_same_letters(type, "DERIVED_POSTFIX") || anp_same_letters(type, "DERIVED_INFIX");
}

int anp_derived_formula(const char *type, const char *expression, const char *const *operands,
                        size_t count, char **formula)
{
    struct anp_text text = {0};
    const int result = convert(&text, type, expression, &(struct source){operands, count});

    if (result == 0)
        return anp_text_finish(&text, formula);
    free(text.data);
    return result;
}
