#include "postfix.h"

struct writer {
    const char *token; /* the next one in the formula */
    size_t length;
    PAPI_event_info_t *info;
    size_t used; /* past the end of the text once something did not fit */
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
    const size_t size = sizeof writer->info->postfix;

    if (writer->used < size)
        (void)snprintf(writer->info->postfix + writer->used, size - writer->used, "%.*s|",
                       (int)length, item);
    writer->used += length + 1;
}

static void write_event(struct writer *writer)
{
    PAPI_event_info_t *info = writer->info;
    char name[sizeof info->name[0]];
    char reference[16];
    unsigned i = 0;

    (void)snprintf(name, sizeof name, "%.*s", (int)writer->length, writer->token);
    while (i < info->count && strcmp(info->name[i], name) != 0)
        i++;
    if (i == PAPI_MAX_INFO_TERMS) {
        writer->used = sizeof info->postfix;
        return;
    }
    if (i == info->count) {
        ANPD_COPY(info->name[i], name);
        info->count++;
    }
    emit(writer, reference, (size_t)snprintf(reference, sizeof reference, "N%u", i));
}

static void write_operand(struct writer *writer)
{
    if (strspn(writer->token, "0123456789.") >= writer->length)
        emit(writer, writer->token, writer->length);
    else
        write_event(writer);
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

void anpd_postfix(const char *formula, PAPI_event_info_t *info)
{
    struct writer writer = {formula, 0, info, 0};

    advance(&writer);
    write_sum(&writer);
    if (writer.used >= sizeof info->postfix || writer.length)
        info->postfix[0] = '\0';
}
