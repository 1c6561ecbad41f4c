#include "postfix.h"
#include "library.h"

struct writer {
    const char *token; /* the next one in the formula */
    size_t length;
    const anypapi_term_info *terms;
    size_t term_count;
    char *text;
    size_t size;
    size_t used; /* past `size` once something did not fit */
};

static void advance(struct writer *writer)
{
    writer->token += writer->length;
    writer->token += strspn(writer->token, " ");
    writer->length = strspn(writer->token, "()") ? 1 : strcspn(writer->token, " ()");
}

/* Passes the next token if it is one of these signs, and returns it; or returns 0. */
static char take(struct writer *writer, const char *signs)
{
    const char sign = writer->token[0];

    if (writer->length != 1 || !strchr(signs, sign))
        return 0;
    advance(writer);
    return sign;
}

static void emit(struct writer *writer, const char *item, size_t length)
{
    if (writer->used < writer->size)
        (void)snprintf(writer->text + writer->used, writer->size - writer->used, "%.*s|",
                       (int)length, item);
    writer->used += length + 1;
}

static void write_operand(struct writer *writer)
{
    char reference[24];
    size_t i = 0;

    while (i < writer->term_count &&
           (strlen(writer->terms[i].name) != writer->length ||
            strncmp(writer->terms[i].name, writer->token, writer->length) != 0))
        i++;
    if (i < writer->term_count)
        emit(writer, reference, (size_t)snprintf(reference, sizeof reference, "N%zu", i));
    else
        emit(writer, writer->token, writer->length);
    advance(writer);
}

static void write_sum(struct writer *writer);

static void write_factor(struct writer *writer)
{
    if (take(writer, "(")) {
        write_sum(writer);
        (void)take(writer, ")");
    } else if (take(writer, "-")) {
        emit(writer, "0", 1);
        write_factor(writer);
        emit(writer, "-", 1);
    } else {
        write_operand(writer);
    }
}

static void write_chain(struct writer *writer, const char *signs, void (*write)(struct writer *))
{
    write(writer);
    for (char sign; (sign = take(writer, signs));) {
        write(writer);
        emit(writer, &sign, 1);
    }
}

static void write_product(struct writer *writer)
{
    write_chain(writer, "*/", write_factor);
}

static void write_sum(struct writer *writer)
{
    write_chain(writer, "+-", write_product);
}

void anpd_postfix(const char *formula, const anypapi_term_info *terms, size_t count, char *text,
                  size_t size)
{
    struct writer writer = {formula, 0, terms, count, text, size, 0};

    advance(&writer);
    write_sum(&writer);
    if (writer.used >= size || writer.length)
        text[0] = '\0';
}
