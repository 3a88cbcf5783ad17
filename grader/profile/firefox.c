/* The Firefox profiler's processed format, which samply writes. Versions differ in where tables
 * live, and are told apart by the keys that they have. */
#include "grader/base/fault.h"
#include "grader/base/json.h"
#include "grader/profile/formats.h"

enum { MOST_PARSED_BYTES = 700 << 20 };

typedef struct {
    const json_t *stack_frame, *stack_prefix, *stack_prefix_offset;
    const json_t *frame_address, *frame_function, *frame_library, *frame_inline_depth;
    const json_t *function_name, *function_resource, *resource_library;
    const json_t *strings;
} Tables;

static const json_t *table(const json_t *thread, const json_t *shared, const char *name)
{
    return json_object_get(thread, name) ? json_object_get(thread, name)
                                         : json_object_get(shared, name);
}

static Tables tables_of(const json_t *thread, const json_t *shared)
{
    const json_t *stacks = table(thread, shared, "stackTable");
    const json_t *frames = table(thread, shared, "frameTable");
    const json_t *functions = table(thread, shared, "funcTable");
    return (Tables){
        .stack_frame = json_object_get(stacks, "frame"),
        .stack_prefix = json_object_get(stacks, "prefix"),
        .stack_prefix_offset = json_object_get(stacks, "prefixOffset"),
        .frame_address = json_object_get(frames, "address"),
        .frame_function = json_object_get(frames, "func"),
        .frame_library = json_object_get(frames, "lib"),
        .frame_inline_depth = json_object_get(frames, "inlineDepth"),
        .function_name = json_object_get(functions, "name"),
        .function_resource = json_object_get(functions, "resource"),
        .resource_library = json_object_get(table(thread, shared, "resourceTable"), "lib"),
        .strings = table(thread, shared, "stringArray"),
    };
}

static const json_t *cell(const json_t *column, json_int_t row)
{
    return row >= 0 ? json_array_get(column, (size_t)row) : NULL;
}

/* -1 for null, and for a row that does not exist. */
static json_int_t index_at(const json_t *column, json_int_t row)
{
    const json_t *value = cell(column, row);
    return json_is_integer(value) ? json_integer_value(value) : -1;
}

static gboolean read_frame(Profile *profile, const Tables *tables, json_int_t frame, CallNode *node)
{
    json_int_t function = index_at(tables->frame_function, frame);
    const json_t *name = cell(tables->strings, index_at(tables->function_name, function));
    json_int_t library =
        tables->frame_library
            ? index_at(tables->frame_library, frame)
            : index_at(tables->resource_library, index_at(tables->function_resource, function));
    if (!json_is_string(name) || library >= (json_int_t)profile->libraries->len)
        return FALSE;
    node->library = (int)MAX(library, PROFILE_NO_LIBRARY);
    node->address = MAX(index_at(tables->frame_address, frame), PROFILE_NO_ADDRESS);
    /* An unnamed function goes by its address, whatever `symbolicated` claims. */
    if (!g_str_has_prefix(json_string_value(name), "0x"))
        node->name = profile_intern(profile, json_string_value(name));
    return TRUE;
}

/* Fills `nodes` with the node of each stack. An inlined frame folds into its caller's. */
static gboolean read_stacks(Profile *profile, const Tables *tables, GArray *nodes, GError **error)
{
    g_array_set_size(nodes, 0);
    for (json_int_t stack = 0; stack < (json_int_t)json_array_size(tables->stack_frame); stack++) {
        json_int_t offset = index_at(tables->stack_prefix_offset, stack);
        json_int_t prefix = offset > 0 ? stack - offset : index_at(tables->stack_prefix, stack);
        if (prefix >= stack || offset > stack || (tables->stack_prefix_offset && offset < 0))
            return profile_damaged(error,
                                   "a call stack is its own caller, or has none that exists");
        json_int_t frame = index_at(tables->stack_frame, stack);
        CallNode node = {.parent = prefix < 0 ? PROFILE_ROOT : g_array_index(nodes, guint, prefix)};
        if (!read_frame(profile, tables, frame, &node))
            return profile_damaged(error, "a frame's index is out of range");
        guint index = index_at(tables->frame_inline_depth, frame) > 0
                          ? node.parent
                          : profile_add_node(profile, node);
        g_array_append_val(nodes, index);
    }
    return TRUE;
}

static gboolean read_samples(Profile *profile, const json_t *samples, const GArray *nodes,
                             guint thread, GError **error)
{
    const json_t *weights = json_object_get(samples, "weight");
    JSON_EACH (stack, json_object_get(samples, "stack")) {
        profile->sample_count++;
        if (json_is_null(stack))
            continue;
        if (!json_is_integer(stack) || (guint64)json_integer_value(stack) >= nodes->len)
            return profile_damaged(error, "a sample's stack index is out of range");
        const json_t *weight = json_array_get(weights, stack_index);
        profile_add_sample(profile, g_array_index(nodes, guint, json_integer_value(stack)), thread,
                           json_is_number(weight) ? json_number_value(weight) : 1);
    }
    return TRUE;
}

static void read_libraries(Profile *profile, const json_t *libraries)
{
    JSON_EACH (entry, libraries) {
        g_autofree char *build_id = g_ascii_strdown(json_get_text(entry, "codeId"), -1);
        Library library = {
            .path = profile_intern(
                profile, json_get_text(entry, *json_get_text(entry, "path") ? "path" : "name")),
            .build_id = profile_intern(profile, build_id),
            .debug_id = profile_intern(profile, json_get_text(entry, "breakpadId")),
        };
        g_array_append_val(profile->libraries, library);
    }
}

/* jansson takes about 40 bytes for a number, 130 for an array and 230 for an object. */
static gboolean check_cost(GBytes *content, GError **error)
{
    static const guint16 costs[256] = {[','] = 40, ['['] = 130, ['{'] = 230, [':'] = 100};
    guint64 cost = 0;
    for (LineReader all = text_lines(content); all.at < all.end; all.at++)
        cost += costs[(guchar)*all.at];
    if (cost <= MOST_PARSED_BYTES)
        return TRUE;
    fault(error, FAULT_STUDENT, "holds too many values for the memory limit of %dM",
          MOST_PARSED_BYTES >> 20);
    return fault_hint(error, "Record a shorter run.");
}

static gboolean read_firefox(Profile *profile, GBytes *content, GError **error)
{
    if (!check_cost(content, error))
        return FALSE;
    json_error_t problem;
    g_autoptr(json_t) root = json_loadb(g_bytes_get_data(content, NULL), g_bytes_get_size(content),
                                        JSON_ALLOW_NUL, &problem);
    if (!json_is_array(json_object_get(root, "threads")))
        return profile_damaged(error, root ? "its JSON lists no threads" : problem.text);
    read_libraries(profile, json_object_get(root, "libs"));
    profile->sample_count = 0;
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(guint));
    const json_t *shared = json_object_get(root, "shared");
    gboolean stacks_are_shared = json_object_get(shared, "stackTable") != NULL;
    JSON_EACH (thread, json_object_get(root, "threads")) {
        Tables tables = tables_of(stacks_are_shared ? NULL : thread, shared);
        if ((thread_index == 0 || !stacks_are_shared) &&
            !read_stacks(profile, &tables, nodes, error))
            return FALSE;
        if (!read_samples(profile, json_object_get(thread, "samples"), nodes, (guint)thread_index,
                          error))
            return FALSE;
    }
    return TRUE;
}

const ProfileFormat firefox_format = {"samply", "\\A\\s*\\{", read_firefox};
