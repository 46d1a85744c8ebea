/* What the codec cannot know about a result: the relations between its fields that callers rely on
 * for their own memory safety. */
#include "providers/remote/client/client.h"

#include "core/method.h"

#include <execworld/execworld.h>

#include <string.h>

enum {
    A_PROCESS = 1 << EW_SLOT_PROCESS,
    A_STREAM = 1 << EW_SLOT_STREAM,
    A_WATCH = 1 << EW_SLOT_WATCH
};

static const void *const empty_list[] = {NULL};

static void fill_text(const char **text)
{
    if (!*text)
        *text = "";
}

static bool check_path(void *result, const void *args)
{
    (void)args;
    const ew_path *path = result;
    return path->path && path->uri;
}

static bool check_stat(void *result, const void *args)
{
    (void)args;
    const ew_stat *stat = result;
    return stat->path && stat->uri && (stat->version || stat->type == EW_FILE_ABSENT);
}

static bool check_opened(void *result, const void *args)
{
    const ew_read_args *asked = args;
    const ew_content *content = result;
    return content->version && (asked->binary || content->encoding);
}

static bool check_content(void *result, const void *args)
{
    const ew_read_args *asked = args;
    const ew_content *content = result;
    return content->data && check_opened(result, args) &&
           (!asked->max_bytes || content->length <= asked->max_bytes) &&
           (!asked->length || content->length <= asked->length);
}

static bool check_page(void *result, const void *args)
{
    (void)args;
    ew_page *page = result;
    fill_text(&page->data);
    if (!page->lines)
        page->lines = (const ew_line *const *)empty_list;
    for (size_t i = 0; page->lines[i]; i++) {
        const ew_line *line = page->lines[i];
        if (line->offset > page->length || line->length > page->length - line->offset)
            return false;
    }
    return page->version && page->encoding;
}

/* A name that is not one component would lead a caller that copies a tree out of that tree. */
static bool is_component(const char *name)
{
    return name && *name && !strchr(name, '/') && strcmp(name, ".") != 0 && strcmp(name, "..") != 0;
}

static bool check_listing(void *result, const void *args)
{
    (void)args;
    ew_listing *listing = result;
    if (!listing->entries)
        listing->entries = (const ew_entry *const *)empty_list;
    for (size_t i = 0; listing->entries[i]; i++) {
        if (!is_component(listing->entries[i]->name))
            return false;
    }
    return true;
}

static bool check_events(void *result, const void *args)
{
    (void)args;
    ew_watch_events *events = result;
    if (!events->paths)
        events->paths = (const char *const *)empty_list;
    return true;
}

static bool check_change(void *result, const void *args)
{
    (void)args;
    return ((const ew_change *)result)->version != NULL;
}

static bool check_members(void *result, const void *args)
{
    (void)args;
    ew_members *members = result;
    if (!members->members)
        members->members = (const ew_member *const *)empty_list;
    for (size_t i = 0; members->members[i]; i++) {
        if (!members->members[i]->name)
            return false;
    }
    return true;
}

static bool check_output(void *result, const void *args)
{
    const ew_output_args *asked = args;
    ew_output *output = result;
    fill_text(&output->data);
    /* To keep a character whole, a text view may go up to three bytes over. */
    uint64_t excess = asked->text ? 3 : 0;
    return output->gap <= output->length && (!asked->max_bytes || output->length <= excess ||
                                             output->length - excess <= asked->max_bytes);
}

static bool check_terminal_state(void *result, const void *args)
{
    (void)args;
    fill_text(&((ew_terminal_state *)result)->program);
    return true;
}

static bool check_written(void *result, const void *args)
{
    return ((const ew_written *)result)->bytes <= ((const ew_handle_args *)args)->length;
}

static const struct rule {
    const char *name;
    bool (*check)(void *result, const void *args);
    unsigned handle; /* what success must publish */
    bool on_failure; /* the result counts after a failure too */
} rules[] = {
    {.name = "fs.resolve", .check = check_path},
    {.name = "fs.stat", .check = check_stat},
    {.name = "fs.read", .check = check_content},
    {.name = "fs.open_read", .check = check_opened, .handle = A_STREAM},
    {.name = "fs.read_lines", .check = check_page},
    {.name = "fs.list", .check = check_listing},
    {.name = "fs.watch", .handle = A_WATCH},
    {.name = "fs.write", .check = check_change},
    {.name = "fs.open_write", .handle = A_STREAM},
    {.name = "fs.edit", .check = check_change},
    {.name = "fs.copy", .check = check_change},
    {.name = "process.which", .check = check_path},
    {.name = "process.spawn", .handle = A_PROCESS},
    {.name = "process.members", .check = check_members},
    {.name = "process.output", .check = check_output},
    {.name = "stream.write", .check = check_written, .on_failure = true},
    {.name = "terminal.open", .handle = A_PROCESS},
    {.name = "terminal.write", .check = check_written, .on_failure = true},
    {.name = "terminal.inspect", .check = check_terminal_state},
    {.name = "terminal.wait_input", .check = check_terminal_state},
    {.name = "watch.next", .check = check_events},
    {0},
};

static unsigned streams_asked_for(const ew_op *op)
{
    const ew_spawn_args *args = ew_op_args(op);
    bool piped = strcmp(ew_op_name(op), "process.spawn") == 0;
    bool out = args->stdout_mode == EW_STDIO_STREAM || (!piped && !args->stdout_mode);
    return (piped && args->stdin_mode == EW_STDIO_STREAM ? 1U << EW_SLOT_STDIN : 0) |
           (out ? 1U << EW_SLOT_STDOUT : 0) |
           (piped && args->stderr_mode == EW_STDIO_STREAM ? 1U << EW_SLOT_STDERR : 0) |
           (args->control ? 1U << EW_SLOT_CONTROL : 0);
}

static bool handles_fit(const ew_op *op, const ewi_handle_ids *handles, unsigned expected)
{
    unsigned present = 0;
    for (unsigned slot = 0; handles && slot < EW_SLOT_OBJECT; slot++)
        present |= handles->ids[slot] ? 1U << slot : 0;
    return present == (expected == A_PROCESS ? A_PROCESS | streams_asked_for(op) : expected);
}

bool ewi_result_check(ew_op *op, bool succeeded, const ewi_handle_ids *handles)
{
    const struct rule *rule = rules;
    while (rule->name && strcmp(rule->name, ew_op_name(op)) != 0)
        rule++;
    if (!succeeded && !rule->on_failure)
        ewi_result_clear(op);
    else if (rule->check && !rule->check(ew_op_result(op), ew_op_args(op)))
        return false;
    return handles_fit(op, handles, succeeded ? rule->handle : 0);
}

void ewi_result_clear(ew_op *op)
{
    const ewi_method *method = ewi_op_method(op);
    const ew_type *type = method ? method->type.result : NULL;
    if (type)
        memset((char *)ew_op_result(op) + sizeof(uint32_t), 0,
               type->struct_size - sizeof(uint32_t));
}

bool ewi_info_check(ew_info *info)
{
    if (!info->capabilities)
        info->capabilities = (const char *const *)empty_list;
    if (!info->dropped_env)
        info->dropped_env = (const char *const *)empty_list;
    return info->os && info->arch && info->cwd && info->home && info->temp && info->sandbox_temp &&
           info->shell && info->policy && info->policy->workspace;
}
