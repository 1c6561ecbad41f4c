/* Formulas, and PAPI's derived types. Values are checked against evaluators of another design. */
#include "lib/base/cpu.h"
#include "lib/base/formula.h"
#include "lib/base/text.h"
#include "lib/names/resolve.h"
#include "tests/fuzz/fuzz.h"
#include <math.h>

enum { DEPTH = 4 * ANYPAPI_MAX_FORMULA_DEPTH + 8, NEGATE = '~' };

struct machine {
    double values[DEPTH];
    char signs[DEPTH];
    size_t value_count, sign_count;
    bool undefined; /* a divisor was zero, or a result not finite */
    bool rounded; /* some value was not a small whole number */
};

static const char *const operands[] = {"a", "b", "c", "d"};

static double value_of(const char *name)
{
    return 2 + (unsigned char)name[0] % 16 + 16 * (double)(strlen(name) % 4);
}

static void push(struct machine *machine, double value)
{
    REQUIRE(machine->value_count < DEPTH);
    machine->values[machine->value_count++] = value;
    machine->undefined |= !isfinite(value);
    machine->rounded |= !(fabs(value) < 0x1p40) || value != (double)(int64_t)value;
}

static double pop(struct machine *machine)
{
    REQUIRE(machine->value_count > 0);
    return machine->values[--machine->value_count];
}

static void apply(struct machine *machine, char sign)
{
    const double right = pop(machine);
    const double left = sign == NEGATE ? 0 : pop(machine);

    if (sign == '/')
        push(machine, right == 0 ? NAN : left / right);
    else
        push(machine, sign == '*' ? left * right : sign == '+' ? left + right : left - right);
}

static int precedence(char sign)
{
    return sign == '(' ? 0 : sign == NEGATE ? 3 : sign == '*' || sign == '/' ? 2 : 1;
}

static void unwind(struct machine *machine, int down_to)
{
    while (machine->sign_count && precedence(machine->signs[machine->sign_count - 1]) >= down_to)
        apply(machine, machine->signs[--machine->sign_count]);
}

/* The shunting yard. Returns whether a value has just ended. */
static bool take_word(struct machine *machine, const char *word, bool after_value)
{
    double constant = 0;

    if (word[1] || !strchr("+-*/()", word[0])) {
        REQUIRE(!after_value);
        push(machine, anp_parse_double(word, &constant) ? constant : value_of(word));
        return true;
    }
    REQUIRE(word[0] == '-' || after_value == (word[0] != '('));
    if (after_value)
        unwind(machine, precedence(word[0]));
    if (word[0] == ')') {
        REQUIRE(machine->sign_count-- > 0);
        return true;
    }
    REQUIRE(machine->sign_count < DEPTH);
    machine->signs[machine->sign_count++] = (char)(word[0] == '-' && !after_value ? NEGATE : *word);
    return false;
}

static void run_infix(struct machine *machine, const char *text)
{
    bool after_value = false;

    while (*(text += strspn(text, ANP_SPACES))) {
        const size_t length = strchr("()", *text) ? 1 : strcspn(text, ANP_SPACES "()");
        char *word = fuzz_text((const uint8_t *)text, length);

        after_value = take_word(machine, word, after_value);
        free(word);
        text += length;
    }
    unwind(machine, 1);
    REQUIRE(after_value && machine->sign_count == 0);
}

static void run_postfix(struct machine *machine, const char *text)
{
    while (*(text += strspn(text, "|" ANP_SPACES))) {
        const char first = *text++;

        if (strchr("+-*/", first)) {
            apply(machine, first);
        } else if (first == '#') {
            push(machine, (double)anp_cpu_hertz());
        } else if (anp_upper(first) == 'N') {
            char *end = NULL;
            const unsigned long index = strtoul(text, &end, 10);

            REQUIRE(index < ANP_LENGTH(operands));
            push(machine, value_of(operands[index]));
            text = end;
        } else {
            const size_t more = strspn(text, "0123456789.");
            char *number = fuzz_text((const uint8_t *)text - 1, more + 1);
            double constant = 0;

            push(machine, anp_parse_double(number, &constant) ? constant : value_of(number));
            free(number);
            text += more;
        }
    }
}

static void compare(const struct anp_formula *formula, struct machine *reference)
{
    double inputs[ANYPAPI_MAX_EVENTS];
    int64_t weights[ANYPAPI_MAX_EVENTS];
    double value = 0;
    double sum = 0;

    REQUIRE(formula->input_count <= ANYPAPI_MAX_EVENTS && reference->value_count == 1);
    for (size_t i = 0; i < formula->input_count; i++)
        inputs[i] = value_of(formula->inputs[i]);
    REQUIRE(anp_formula_evaluate(formula, inputs, &value) == !reference->undefined);
    REQUIRE(reference->undefined || value == pop(reference));
    if (!anp_formula_weights(formula, weights) || reference->rounded)
        return;
    for (size_t i = 0; i < formula->input_count; i++)
        sum += (double)weights[i] * inputs[i];
    REQUIRE(sum == value);
}

/* If the text compiles, it must have the value that `run` finds in `source`. */
static void check(const char *text, void (*run)(struct machine *, const char *), const char *source)
{
    struct anp_formula *formula = NULL;
    struct machine reference = {0};
    const int result = anp_formula_compile(text, &formula);

    REQUIRE((result == 0) == (formula != NULL));
    if (result != 0) {
        fuzz_require_refusal(result);
        return;
    }
    run(&reference, source);
    compare(formula, &reference);
    anp_formula_free(formula);
}

static char *derive(const char *type, const char *expression)
{
    char *text = NULL;
    const int result = anp_derived_formula(type, expression, operands, ANP_LENGTH(operands), &text);

    if (result != 0)
        fuzz_require_refusal(result);
    REQUIRE((result == 0) == (text != NULL));
    return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    char *from_postfix = derive("DERIVED_POSTFIX", text);
    char *from_infix = derive("DERIVED_INFIX", text);
    char *from_type = derive(text, "N0");

    check(text, run_infix, text);
    if (from_postfix)
        check(from_postfix, run_postfix, text);
    if (from_infix)
        check(from_infix, run_infix, from_infix);
    if (from_type)
        check(from_type, run_infix, from_type);
    free(from_type);
    free(from_infix);
    free(from_postfix);
    free(text);
    return 0;
}
