/* Tells the formats apart. */
#include "tools/report/report.h"

struct document {
    struct report_file *file;
    json_t *root;
    bool is_read; /* its threads were PAPI's, and have been read from the stream */
    const char *problem;
};

const char *report_text(const json_t *object, const char *key)
{
    return anp_or_empty(json_string_value(json_object_get(object, key)));
}

anypapi_results *report_add_results(struct report_file *file)
{
    anypapi_results *results = cli_need(anp_append(&file->all, &file->count, sizeof *file->all));

    anp_model_init(results);
    return results;
}

struct anp_row *report_add_row(anypapi_results *results, const char *name, int32_t parent)
{
    int depth = 1;

    for (int32_t above = parent; above >= 0; above = results->rows[above].parent)
        depth++;
    if (!name || depth > ANYPAPI_MAX_REGION_DEPTH)
        return NULL;
    return cli_need(anp_model_add_row(results, name, parent));
}

void report_note_status(struct report_file *file, int64_t status)
{
    file->failures.count += status != 0;
    if (status != 0)
        file->failures.exit_status = status;
}

static bool is_papis(const json_t *root)
{
    return json_is_object(json_object_get(root, "event_definitions"));
}

static bool read_member(struct report_stream *stream, const char *key, void *data)
{
    struct document *document = data;

    if (strcmp(key, "threads") == 0 && is_papis(document->root) && !document->is_read) {
        document->is_read = true;
        document->problem = report_read_papi(document->root, stream, document->file);
        return !document->problem;
    }
    return json_object_set_new(document->root, key, report_stream_value(stream)) == 0;
}

/* For a file that some tool has rewritten with the threads before the events. */
static const char *read_reordered_papi(json_t *root, struct report_file *file)
{
    const json_t *threads = json_object_get(root, "threads");
    char *text = cli_need(json_dumps(threads ? threads : json_null(), JSON_ENCODE_ANY));
    struct report_stream stream = {cli_need(fmemopen(text, strlen(text), "r")), ""};
    const char *problem = report_read_papi(root, &stream, file);

    (void)fclose(stream.file);
    free(text);
    return problem;
}

static const char *read_whole(json_t *root, struct report_file *file)
{
    if (strcmp(report_text(root, "format"), ANP_FORMAT_NAME) == 0)
        return report_read_anypapi(root, file);
    if (strcmp(report_text(root, "format"), "anypapi-stat") == 0)
        return report_read_stat(root, file);
    if (is_papis(root))
        return read_reordered_papi(root, file);
    if (json_object_get(root, "cpu in mhz"))
        return report_read_papi6(root, file);
    return "it is neither the results of anypapi's regions or stat, nor PAPI's high-level output";
}

static const char *read_document(struct report_stream *stream, struct report_file *file)
{
    struct document document = {file, json_object(), false, NULL};

    if (report_stream_members(stream, read_member, &document) && !document.is_read)
        document.problem = read_whole(document.root, file);
    json_decref(document.root);
    return *stream->error ? "it is cut short, or is not JSON: " : document.problem;
}

/* Or else Jansson's failure would look like a damaged file. */
static void *allocate_or_end(size_t size)
{
    return cli_need(malloc(size ? size : 1));
}

/* "stat --append" writes one document after another. */
const char *report_read_file(struct report_stream *stream, struct report_file *file)
{
    const char *problem = NULL;

    json_set_alloc_funcs(allocate_or_end, free);
    do {
        if (report_stream_peek(stream) != '{' && report_stream_peek(stream) != EOF)
            return file->count ? "other text follows its results"
                               : "it does not begin with \"{\". Results are JSON, in UTF-8 with no "
                                 "byte-order mark";
        problem = read_document(stream, file);
    } while (!problem && report_stream_peek(stream) != EOF);
    return problem;
}
