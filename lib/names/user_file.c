/* Parsing PAPI's format for definitions. docs/events.md describes it. */
#include "lib/base/array.h"
#include "lib/base/cpu.h"
#include "lib/base/formula.h"
#include "lib/base/pmus.h"
#include "lib/base/text.h"
#include "lib/names/libpfm.h"
#include "lib/names/resolve.h"
#include "lib/names/user_events.h"
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>

/* The definitions of one file, by name. A vendor's table has thousands, so they are hashed. */

enum { BUCKETS = 2048 };

static char folded(char letter)
{
    return (char)(letter == ':' ? '.' : anp_upper(letter));
}

static size_t bucket_of(const char *name)
{
    uint32_t hash = 0;

    for (; *name; name++)
        hash = hash * 31 + (unsigned char)folded(*name);
    return hash % BUCKETS;
}

static bool same_name(const char *a, const char *b)
{
    for (; *a && folded(*a) == folded(*b); a++)
        b++;
    return !*a && !*b;
}

static int user_events_add(struct anp_user_events *events, struct anp_user_event *event)
{
    if (!events->buckets)
        events->buckets = calloc(BUCKETS, sizeof *events->buckets);
    if (!events->buckets)
        return anp_fail_memory();
    if (anp_grow(&events->all, events->count, sizeof *event) < 0)
        return ANYPAPI_ENOMEM;
    if (event->name) {
        uint32_t *bucket = &events->buckets[bucket_of(event->name)];

        event->next_in_bucket = *bucket;
        *bucket = (uint32_t)events->count + 1;
    }
    events->all[events->count++] = *event;
    return 0;
}

static void user_event_free(struct anp_user_event *event)
{
    free(event->name);
    free(event->formula);
    free(event->description);
    free(event->note);
}

void anp_user_events_free(struct anp_user_events *events)
{
    for (size_t i = 0; i < events->count; i++)
        user_event_free(&events->all[i]);
    free(events->all);
    free(events->buckets);
    free(events->path);
    *events = (struct anp_user_events){0};
}

const struct anp_user_event *anp_user_events_find(const struct anp_user_events *events,
                                                  size_t count, const char *name, unsigned kinds)
{
    for (uint32_t next = events->count ? events->buckets[bucket_of(name)] : 0; next;) {
        const struct anp_user_event *event = &events->all[next - 1];

        if (next <= count && (kinds ? event->section.kinds & kinds : !event->section.kinds) &&
            same_name(event->name, name))
            return event;
        next = event->next_in_bucket;
    }
    return NULL;
}

/* Which of this machine's kinds of core a CPU line of the user's definitions stands for. */

/* Without a PMU these stand in for Intel's kinds of core, so that names can still be explained. */
static const struct anp_pmu absent_pmus[] = {
    {.name = "cpu_core", .type = PERF_TYPE_RAW, .core = true},
    {.name = "cpu_atom", .type = PERF_TYPE_RAW, .core = true},
    {.name = "cpu_lowpower", .type = PERF_TYPE_RAW, .core = true},
};

const struct anp_pmu *anp_user_kind(unsigned index)
{
    const struct anp_core_kinds *kinds = NULL;

    if (anp_core_kinds(&kinds) == 0 && kinds->all[0].pmu)
        return kinds->all[index].pmu;
    return &absent_pmus[index];
}

static bool is_same_cpu(const struct anp_cpu_id *named, const struct anp_cpu_id *ours)
{
    return anp_same_letters(named->text, ours->text) &&
           (named->midr || named->stepping == ANP_ANY_STEPPING ||
            ours->stepping == ANP_ANY_STEPPING || named->stepping == ours->stepping);
}

static int add_identity(struct anp_user_events *events, struct anp_user_section *section,
                        const struct anp_cpu_id *id, const char *pmu)
{
    const struct anp_core_kinds *kinds = NULL;
    const int result = anp_core_kinds(&kinds);

    if (result < 0)
        return result;

    const bool has_pmu = kinds->all[0].pmu;
    const unsigned count = has_pmu ? (unsigned)kinds->count : (unsigned)ANP_LENGTH(absent_pmus);
    const uint16_t every = (uint16_t)((1U << count) - 1);
    uint16_t matching = 0;
    for (unsigned i = 0; i < count; i++)
        if (is_same_cpu(id, &kinds->all[has_pmu ? i : 0].id) &&
            (!pmu || anp_same_letters(pmu, anp_user_kind(i)->name)))
            matching |= (uint16_t)(1U << i);
    section->kinds |= matching;
    section->by_identity |= matching != 0;
    if (!pmu && section->kinds == every)
        section->kinds = ANP_EVERY_KIND;
    else
        events->kinds |= has_pmu ? every : matching;
    return 0;
}

/* Adds the kinds of core that a CPU line's word stands for: the name of a libpfm4 PMU, a CPU's
 * identity, or an identity and a kind's PMU, as in GenuineIntel-6-97/cpu_atom. */
static int user_section_add(struct anp_user_events *events, struct anp_user_section *section,
                            char *word)
{
    const char *cpu = strsep(&word, "/");
    struct anp_cpu_id id;

    if (anp_parse_cpu_id(cpu, &id) == 0)
        return add_identity(events, section, &id, word);
    if (word || anp_starts_with_letters(cpu, "0x") || strcasestr(cpu, "Intel-") ||
        strcasestr(cpu, "AMD-"))
        return ANYPAPI_EINVAL;
    if (anp_libpfm_has_pmu(cpu))
        section->kinds = ANP_EVERY_KIND;
    return 0;
}

enum { MOST_OPERANDS = 64, MOST_DEFINITIONS = 65536, LONGEST_LINE = 8192 };

struct reader {
    struct anp_user_events *events;
    struct anp_user_section section;
    bool in_header; /* the last line named a CPU */
};

static bool ends_field(const char *text)
{
    return strchr(",#", text[strspn(text, ANP_SPACES)]);
}

/* The quote or bracket that closes the one at `start` and ends the field, or NULL. A text may have
 * more quotes inside, but one like "(a) or (b)" only begins with a bracket. */
static char *find_closing(char *start)
{
    static const char openers[] = "\"'([{<";
    static const char closers[] = "\"')]}>";
    const char closer = closers[strchr(openers, *start) - openers];
    char *closing = strchr(start + 1, closer);

    while (closing && !ends_field(closing + 1))
        closing = closer == *start ? strchr(closing + 1, closer) : NULL;
    return closing;
}

/* The next field, without the quotes or brackets around it, or NULL after the last. */
static char *next_field(char **rest, const char *quotes)
{
    if (!*rest)
        return NULL;
    *rest += strspn(*rest, ANP_SPACES);

    char *closing = **rest && strchr(quotes, **rest) ? find_closing(*rest) : NULL;
    if (!closing)
        return anp_trim(strsep(rest, ","));

    char *field = *rest + 1;
    *closing = '\0';
    *rest = closing + 1;
    (void)strsep(rest, ",");
    return anp_trim(field);
}

static char *next_word(char **rest)
{
    char *word = next_field(rest, "\"");

    while (word && !word[0])
        word = next_field(rest, "\"");
    return word;
}

static bool is_remark(const char *word)
{
    return anp_same_letters(word, "LDESC") || anp_same_letters(word, "SDESC") ||
           anp_same_letters(word, "NOTE");
}

static int read_remarks(const char *keyword, char **rest, struct anp_user_event *event)
{
    int result = 0;

    for (; result == 0 && keyword; keyword = next_word(rest)) {
        const char *text = next_field(rest, "\"'([{<");

        if (!is_remark(keyword) || !text)
            return anp_fail(ANYPAPI_EINVAL,
                            "\"%.64s\" stands where LDESC, SDESC or NOTE and a text should. Put "
                            "quotes around a text with commas.",
                            keyword);
        if (anp_same_letters(keyword, "NOTE"))
            result = anp_copy_string(&event->note, text);
        else if (anp_same_letters(keyword, "LDESC") || !event->description)
            result = anp_copy_string(&event->description, text);
    }
    return result;
}

/* Earlier definitions are written out. A vendor's event, and one that depends on the kind of core,
 * keeps its name until it is resolved. */
static int expand(const struct anp_user_events *events, const char *name, char **operand)
{
    const struct anp_user_event *earlier =
        anp_user_events_find(events, events->count, name, ANP_EVERY_KIND);
    struct anp_text text = {0};

    if (earlier && !earlier->formula)
        return anp_fail(ANYPAPI_EINVAL, "it uses %s, whose line %zu is bad.", name, earlier->line);
    if (!earlier && strpbrk(name, ANP_SPACES "()"))
        return anp_fail(ANYPAPI_EINVAL, "\"%.64s\" is no event's name. Put commas between events.",
                        name);
    if (!earlier || (earlier->section.by_identity && !strchr(earlier->formula, ' ')) ||
        earlier->section.kinds != ANP_EVERY_KIND)
        return anp_copy_string(operand, name);
    anp_text_add(&text, strchr(earlier->formula, ' ') ? "(%s)" : "%s", earlier->formula);
    return anp_text_finish(&text, operand);
}

static int make_formula(const char *type, const char *expression, char *const *operands,
                        size_t count, char **text)
{
    struct anp_formula *formula = NULL;

    /* An imported table has thousands of lines like this, and one name is always a formula. */
    if (count == 1 && operands[0][0] == 'r' && strlen(operands[0]) <= ANYPAPI_MAX_NAME &&
        strcmp(type, "NOT_DERIVED") == 0)
        return anp_copy_string(text, operands[0]);

    int result = anp_derived_formula(type, expression, (const char *const *)operands, count, text);
    if (result == 0)
        result = anp_formula_compile(*text, &formula);
    anp_formula_free(formula);
    return result;
}

static int read_definition(const struct anp_user_events *events, char *rest,
                           struct anp_user_event *event)
{
    const char *type = next_word(&rest);
    const char *expression = type && anp_derived_has_expression(type) ? next_word(&rest) : "";
    char *operands[MOST_OPERANDS] = {0};
    size_t count = 0;
    const char *word = NULL;
    int result = 0;

    while (result == 0 && (word = next_word(&rest)) && !is_remark(word)) {
        if (count == MOST_OPERANDS)
            result = anp_fail(ANYPAPI_ELIMIT, "it is past the limit of %d events.", MOST_OPERANDS);
        else if ((result = expand(events, word, &operands[count])) == 0)
            count++;
    }
    if (result == 0 && (count == 0 || !type || !expression))
        result = anp_fail(ANYPAPI_EINVAL, "it names no event. Write EVENT,name,type,event,...");
    if (result == 0)
        result = make_formula(type, expression, operands, count, &event->formula);
    while (count > 0)
        free(operands[--count]);
    return result < 0 ? result : read_remarks(word, &rest, event);
}

static int read_header(struct reader *reader, char *cpu, size_t number)
{
    if (!reader->in_header)
        reader->section = (struct anp_user_section){.line = (uint32_t)number};
    reader->in_header = true;
    return cpu ? user_section_add(reader->events, &reader->section, cpu) : 0;
}

/* PAPI begins a component's section, such as a GPU's, with a line like "cuda,GA100". */
static bool names_component(const char *keyword, char **rest)
{
    return !keyword[strspn(keyword, "abcdefghijklmnopqrstuvwxyz0123456789_")] && next_word(rest) &&
           !next_word(rest);
}

static int read_line(struct reader *reader, char *line, struct anp_user_event *event)
{
    const bool names_cpu = anp_starts_with_letters(line, "CPU") && strchr(" \t,", line[3]);
    const char *keyword = names_cpu ? "CPU" : next_word(&line);

    if (!keyword || keyword[0] == '#')
        return 0;
    if (anp_same_letters(keyword, "CPU")) {
        if (names_cpu)
            line += 3;

        char *cpu = next_word(&line);
        if (!cpu)
            return anp_fail(ANYPAPI_EINVAL, "CPU lacks a libpfm4 PMU or a CPU's identity, as in "
                                            "CPU,skx or CPU,GenuineIntel-6-CF.");
        return read_header(reader, cpu, event->line);
    }
    if (!anp_same_letters(keyword, "EVENT") && !anp_same_letters(keyword, "PRESET")) {
        if (names_component(keyword, &line))
            return read_header(reader, NULL, event->line);
        return anp_fail(ANYPAPI_EINVAL,
                        "it starts with \"%.64s\", and not with CPU, EVENT or PRESET and a comma.",
                        keyword);
    }
    reader->in_header = false;
    event->section = reader->section;

    const char *name = next_word(&line);
    if (!event->section.kinds)
        return name && !strchr(name, ':') ? anp_copy_string(&event->name, name) : 0;
    if (!name || strpbrk(name, ANP_SPACES ":/{}") || strlen(name) > ANYPAPI_MAX_NAME)
        return anp_fail(ANYPAPI_EINVAL, "it needs a name without spaces, colons or slashes.");

    const int result = anp_copy_string(&event->name, name);
    return result < 0 ? result : read_definition(reader->events, line, event);
}

static int take_line(struct reader *reader, char *line, size_t length, size_t number)
{
    struct anp_user_events *events = reader->events;
    struct anp_user_event event = {.line = number, .section.kinds = ANP_EVERY_KIND};
    int result = 0;

    if (strlen(line) != length)
        result = anp_fail(ANYPAPI_EINVAL, "it has a NUL byte. Save the file as UTF-8.");
    else if (length > LONGEST_LINE)
        result = anp_fail(ANYPAPI_ELIMIT, "it is past the limit of %d bytes.", LONGEST_LINE);
    else if (anp_starts_with(line, ANP_BYTE_ORDER_MARK))
        line += strlen(ANP_BYTE_ORDER_MARK);
    if (result == 0)
        result = read_line(reader, anp_trim(line), &event);
    if (result < 0 && !anp_is_shortage(result)) {
        free(event.formula);
        event.formula = NULL;
        result = anp_copy_string(&event.note, anypapi_last_error());
    }
    if (result == 0 && (event.name || event.note)) {
        result = user_events_add(events, &event);
        if (result == 0)
            return 0;
    }
    user_event_free(&event);
    return result;
}

/* Lines may end in LF, CRLF or CR. Sets *length past the limit rather than hold such a line. */
static bool get_line(FILE *file, char *line, size_t *length)
{
    int letter = getc_unlocked(file);
    const bool any = letter != EOF;
    size_t used = 0;

    for (; letter != EOF && letter != '\n' && letter != '\r'; letter = getc_unlocked(file)) {
        line[used++] = (char)letter;
        if (used > LONGEST_LINE)
            break;
    }
    if (letter == '\r' && (letter = getc_unlocked(file)) != '\n')
        (void)ungetc(letter, file);
    line[used] = '\0';
    *length = used;
    return any;
}

int anp_user_events_parse(FILE *file, struct anp_user_events *events)
{
    struct reader reader = {events, .section.kinds = ANP_EVERY_KIND};
    char *line = malloc(LONGEST_LINE + 2);
    size_t length = 0;
    int result = line ? 0 : anp_fail_memory();

    for (size_t number = 1; result == 0 && length <= LONGEST_LINE && get_line(file, line, &length);
         number++) {
        if (events->count == MOST_DEFINITIONS)
            result = anp_fail(ANYPAPI_ELIMIT, "%s is past the limit of %d definitions.",
                              events->path, MOST_DEFINITIONS);
        else
            result = take_line(&reader, line, length, number);
    }
    if (result == 0 && ferror(file))
        result = anp_fail(ANYPAPI_EINVAL, "cannot read %s: %s.", events->path, strerror(errno));
    free(line);
    return result;
}
