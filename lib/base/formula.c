#include "lib/base/formula.h"
#include "lib/base/array.h"
#include "lib/base/text.h"
#include <math.h>
#include <stdlib.h>

enum { LONGEST_FORMULA = 1 << 16 };

/* Each level of parentheses can leave the left sides of a sum and of a product waiting. */
enum { STACK_DEPTH = 2 * (ANYPAPI_MAX_FORMULA_DEPTH + 1) + 1 };

/* How a part depends on the inputs. Parsing functions return one, or a negative error. */
enum degree { FIXED, LINEAR, CURVED };

struct parser {
    struct anp_formula *formula;
    const char *text;
    const char *token; /* empty at the end */
    size_t length;
    int depth;
};

static void advance(struct parser *parser)
{
    parser->token += parser->length;
    parser->token += strspn(parser->token, ANP_SPACES);
    parser->length = strcspn(parser->token, ANP_SPACES "()");
    if (parser->length == 0 && parser->token[0])
        parser->length = 1;
}

static bool is_one_of(const struct parser *parser, const char *signs)
{
    return parser->length == 1 && strchr(signs, parser->token[0]);
}

static int fail_expected(const struct parser *parser, const char *expected)
{
    if (parser->length == 0)
        return anp_fail(ANYPAPI_EINVAL, "the formula ends where it needs %s.", expected);
    return anp_fail(ANYPAPI_EINVAL,
                    "the formula has \"%.*s\" where it needs %s. Operators need spaces around "
                    "them.",
                    (int)(parser->length < 64 ? parser->length : 64), parser->token, expected);
}

static int emit(struct anp_formula *formula, struct anp_step step, enum degree degree)
{
    if (anp_grow(&formula->steps, formula->step_count, sizeof step) < 0)
        return ANYPAPI_ENOMEM;
    formula->steps[formula->step_count++] = step;
    return (int)degree;
}

static int emit_input(struct anp_formula *formula, const char *name)
{
    uint16_t input = 0;

    while (input < formula->input_count && strcmp(formula->inputs[input], name) != 0)
        input++;
    if (input == formula->input_count) {
        if (input == ANYPAPI_MAX_EVENTS)
            return anp_fail(ANYPAPI_ELIMIT, "the formula is past the limit of %d events.",
                            ANYPAPI_MAX_EVENTS);
        if (anp_grow(&formula->inputs, input, sizeof(char *)) < 0)
            return ANYPAPI_ENOMEM;
        formula->inputs[formula->input_count++] = NULL;
        if (anp_copy_string(&formula->inputs[input], name) < 0)
            return ANYPAPI_ENOMEM;
    }
    return emit(formula, (struct anp_step){.operation = ANP_STEP_INPUT, .input = input}, LINEAR);
}

static int parse_word(struct parser *parser)
{
    char word[ANYPAPI_MAX_NAME + 1];
    struct anp_step number = {.operation = ANP_STEP_CONSTANT,
                              .offset = (uint16_t)(parser->token - parser->text),
                              .length = (uint16_t)parser->length};

    if (parser->length == 0 || is_one_of(parser, "+-*/)"))
        return fail_expected(parser, "an event or a number");
    if (parser->length > ANYPAPI_MAX_NAME)
        return anp_fail(ANYPAPI_ELIMIT, "a name in the formula is past the limit of %d bytes.",
                        ANYPAPI_MAX_NAME);
    memcpy(word, parser->token, parser->length);
    word[parser->length] = '\0';
    advance(parser);
    if (!anp_parse_double(word, &number.constant))
        return emit_input(parser->formula, word);
    return emit(parser->formula, number, FIXED);
}

static int parse_sum(struct parser *parser);

static int parse_factor(struct parser *parser)
{
    const bool negated = is_one_of(parser, "-");
    int degree = 0;

    if (!negated && !is_one_of(parser, "("))
        return parse_word(parser);
    if (++parser->depth > ANYPAPI_MAX_FORMULA_DEPTH)
        return anp_fail(ANYPAPI_ELIMIT, "the formula is past the limit of %d levels.",
                        ANYPAPI_MAX_FORMULA_DEPTH);
    /* "- x" is compiled as "0 - x". */
    if (negated &&
        emit(parser->formula, (struct anp_step){.operation = ANP_STEP_CONSTANT}, FIXED) < 0)
        return ANYPAPI_ENOMEM;
    advance(parser);
    degree = negated ? parse_factor(parser) : parse_sum(parser);
    parser->depth--;
    if (degree < 0)
        return degree;
    if (negated)
        return emit(parser->formula, (struct anp_step){.operation = '-'}, (enum degree)degree);
    if (!is_one_of(parser, ")"))
        return fail_expected(parser, "an operator or \")\"");
    advance(parser);
    return degree;
}

static enum degree degree_of(char operation, int left, int right)
{
    if (operation == '/' && right != FIXED)
        return CURVED;
    if (operation == '*' && left != FIXED && right != FIXED)
        return CURVED;
    return (enum degree)(left > right ? left : right);
}

static int parse_chain(struct parser *parser, const char *signs,
                       int (*parse_operand)(struct parser *))
{
    int left = parse_operand(parser);

    while (left >= 0 && is_one_of(parser, signs)) {
        const char operation = parser->token[0];

        advance(parser);

        const int right = parse_operand(parser);
        left = right < 0 ? right
                         : emit(parser->formula, (struct anp_step){.operation = operation},
                                degree_of(operation, left, right));
    }
    return left;
}

static int parse_product(struct parser *parser)
{
    return parse_chain(parser, "*/", parse_factor);
}

static int parse_sum(struct parser *parser)
{
    return parse_chain(parser, "+-", parse_product);
}

int anp_formula_compile(const char *text, struct anp_formula **formula)
{
    *formula = NULL;
    if (strnlen(text, LONGEST_FORMULA + 1) > LONGEST_FORMULA)
        return anp_fail(ANYPAPI_ELIMIT, "the formula is past the limit of %d bytes.",
                        LONGEST_FORMULA);

    struct parser parser = {calloc(1, sizeof *parser.formula), text, .token = text};
    if (!parser.formula)
        return anp_fail_memory();
    advance(&parser);

    int degree = parse_sum(&parser);
    if (degree >= 0 && parser.length > 0)
        degree = fail_expected(&parser, "an operator");
    if (degree < 0) {
        anp_formula_free(parser.formula);
        return degree;
    }
    parser.formula->linear = degree != CURVED;
    *formula = parser.formula;
    return 0;
}

void anp_formula_free(struct anp_formula *formula)
{
    if (!formula)
        return;
    for (size_t i = 0; i < formula->input_count; i++)
        free(formula->inputs[i]);
    free(formula->inputs);
    free(formula->steps);
    free(formula);
}

static bool combine(char operation, double *left, double right)
{
    if (operation == '/' && right == 0)
        return false;
    if (operation == '+')
        *left += right;
    else if (operation == '-')
        *left -= right;
    else if (operation == '*')
        *left *= right;
    else
        *left /= right;
    return isfinite(*left);
}

bool anp_formula_evaluate(const struct anp_formula *formula, const double *inputs, double *result)
{
    double stack[STACK_DEPTH + 1];
    size_t size = 0;

    for (size_t i = 0; i < formula->step_count; i++) {
        const struct anp_step *step = &formula->steps[i];

        if (step->operation == ANP_STEP_INPUT || step->operation == ANP_STEP_CONSTANT)
            stack[size++] =
                step->operation == ANP_STEP_INPUT ? inputs[step->input] : step->constant;
        else if (size >= 2 && combine(step->operation, &stack[size - 2], stack[size - 1]))
            size--;
        else
            return false;
    }
    if (size != 1 || !isfinite(stack[0]))
        return false;
    *result = stack[0];
    return true;
}

bool anp_formula_weights(const struct anp_formula *formula, int64_t *weights)
{
    double inputs[formula->input_count + 1];
    double value = 0;

    memset(inputs, 0, sizeof inputs);
    if (!formula->linear || !anp_formula_evaluate(formula, inputs, &value) || value != 0)
        return false;
    for (size_t i = 0; i < formula->input_count; i++) {
        inputs[i] = 1;
        if (!anp_formula_evaluate(formula, inputs, &value) || value < -0x1p53 || value > 0x1p53 ||
            value != (double)(int64_t)value)
            return false;
        weights[i] = (int64_t)value;
        inputs[i] = 0;
    }
    return true;
}

bool anp_name_holds_operator(const char *name)
{
    const char *slash = strchr(name, '/');

    return strpbrk(name, "+*") || (slash && !strchr(slash + 1, '/'));
}
