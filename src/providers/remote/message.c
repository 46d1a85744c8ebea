#include "providers/remote/message.h"

#include "catalog/json/codec.h"
#include "core/schema.h"

#include <execworld/provider.h>

#include <errno.h>
#include <string.h>

/* A parsed value takes about this much memory, however few bytes spell it. */
enum {
    BYTES_PER_VALUE = 64
};

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool too_many_values(const ewi_buffer *line, uint64_t limit)
{
    uint64_t most = limit / BYTES_PER_VALUE;
    if (line->length <= most)
        return false;
    uint64_t count = 0;
    bool quoted = false;
    for (size_t i = 0; i < line->length; i++) {
        char byte = line->data[i];
        if (byte == '\\')
            i++;
        else if (byte == '"')
            quoted = !quoted;
        else if (!quoted && (byte == ',' || byte == '{' || byte == '['))
            count++;
    }
    return count > most;
}

/* ---- Sending ---- */

static bool add_value(ewi_outgoing *message, json_t *head, const char *key, const ew_type *type,
                      const void *value)
{
    if (json_object_set_new(head, key, ewi_json_to_wire(type, value)) != 0)
        return false;
    const ew_field *field = ewi_type_content(type);
    const char *content = field ? ewi_field_pointer(field, value) : NULL;
    if (!content)
        return true;
    size_t length = ewi_field_length(field, value);
    message->content = content;
    message->content_length = length;
    return json_object_set_new(head, "content", json_integer((json_int_t)length)) == 0;
}

ew_code ewi_outgoing_build(ewi_outgoing *message, json_t *head, const char *key,
                           const ew_type *type, const void *value, uint64_t limit)
{
    ewi_buffer *line = &message->line;
    bool built = head && (!type || add_value(message, head, key, type, value)) &&
                 ewi_json_dump(head, line) && ewi_buffer_append(line, "\n", 1);
    json_decref(head);
    if (built && line->length + message->content_length <= limit && !too_many_values(line, limit))
        return EW_OK;
    ewi_outgoing_free(message);
    return built ? EW_TOO_LARGE : EW_NO_MEMORY;
}

size_t ewi_outgoing_take(ewi_outgoing *message, uint8_t *out, size_t capacity)
{
    size_t from_line = 0;
    if (message->taken < message->line.length) {
        from_line = least(capacity, message->line.length - message->taken);
        memcpy(out, message->line.data + message->taken, from_line);
        message->taken += from_line;
    }
    if (from_line == capacity || ewi_outgoing_done(message))
        return from_line;
    size_t offset = message->taken - message->line.length;
    size_t from_content = least(capacity - from_line, message->content_length - offset);
    memcpy(out + from_line, message->content + offset, from_content);
    message->taken += from_content;
    return from_line + from_content;
}

bool ewi_outgoing_done(const ewi_outgoing *message)
{
    return message->taken >= message->line.length + message->content_length;
}

bool ewi_outgoing_cut(ewi_outgoing *message)
{
    if (ewi_outgoing_done(message) || message->content_length == 0)
        return false;
    message->content_length = 0;
    return true;
}

void ewi_outgoing_free(ewi_outgoing *message)
{
    ewi_buffer_free(&message->line);
    *message = (ewi_outgoing){0};
}

/* ---- Receiving ---- */

static void refuse(ewi_incoming *message, ew_code fault, const char *cause)
{
    ewi_incoming_free(message);
    message->fault = fault;
    message->cause = cause;
}

static void refuse_size(ewi_incoming *message)
{
    refuse(message, EW_PROTOCOL, "a message is over the agreed max_message_bytes");
}

static void refuse_memory(ewi_incoming *message)
{
    refuse(message, EW_NO_MEMORY, "out of memory for a message");
}

static void expect_content(ewi_incoming *message, uint64_t room)
{
    const json_t *content = json_object_get(message->head, "content");
    if (!content)
        return;
    if (!json_is_integer(content) || json_integer_value(content) < 0) {
        refuse(message, EW_PROTOCOL, "a message's \"content\" is not a length");
    } else if ((uint64_t)json_integer_value(content) > room) {
        refuse_size(message);
    } else {
        message->has_content = true;
        message->content_length = (size_t)json_integer_value(content);
        if (!ewi_buffer_reserve(&message->content, message->content_length))
            refuse_memory(message);
    }
}

typedef struct source {
    const ewi_buffer *line;
    size_t taken;
    bool starved;
} source;

/* When jansson 2.14 cannot grow a token it drops the byte and goes on, which would alter a path.
 * The only trace is errno, which parsing a number clears, so that is looked at after each byte. */
static size_t give_byte(void *out, size_t capacity, void *user)
{
    (void)capacity;
    source *from = user;
    from->starved |= errno == ENOMEM;
    if (from->starved || from->taken == from->line->length)
        return 0;
    *(char *)out = from->line->data[from->taken++];
    return 1;
}

static void parse_head(ewi_incoming *message, uint64_t limit)
{
    size_t length = message->line.length;
    if (too_many_values(&message->line, limit)) {
        refuse_size(message);
        return;
    }
    source from = {.line = &message->line};
    errno = 0;
    message->head = json_load_callback(give_byte, &from, JSON_REJECT_DUPLICATES, NULL);
    from.starved |= errno == ENOMEM;
    ewi_buffer_free(&message->line);
    if (from.starved)
        refuse_memory(message);
    else if (json_is_object(message->head))
        expect_content(message, limit - length);
    else
        refuse(message, EW_PROTOCOL, "a message does not start with a JSON object on one line");
}

static size_t feed_line(ewi_incoming *message, const uint8_t *data, size_t length, uint64_t limit)
{
    const uint8_t *end = memchr(data, '\n', length);
    size_t taken = end ? (size_t)(end - data) + 1 : length;
    if (message->line.length + taken > limit)
        refuse_size(message);
    else if (!ewi_buffer_append(&message->line, data, taken))
        refuse_memory(message);
    else if (end)
        parse_head(message, limit);
    return taken;
}

size_t ewi_incoming_feed(ewi_incoming *message, const uint8_t *data, size_t length, uint64_t limit)
{
    size_t taken = message->head || message->fault ? 0 : feed_line(message, data, length, limit);
    if (message->fault)
        return length;
    if (!message->has_content)
        return taken;
    size_t more = least(length - taken, message->content_length - message->content.length);
    if (!ewi_buffer_append(&message->content, data + taken, more))
        refuse_memory(message);
    return taken + more;
}

void ewi_incoming_feed_all(ewi_incoming *message, const uint8_t *data, size_t length,
                           uint64_t limit)
{
    if (ewi_incoming_feed(message, data, length, limit) < length)
        refuse(message, EW_PROTOCOL, "bytes follow the end of a message");
}

bool ewi_incoming_ready(const ewi_incoming *message)
{
    return message->fault || (message->head && message->content.length == message->content_length);
}

ew_code ewi_incoming_check(const ewi_incoming *message, ew_op *op)
{
    if (message->fault)
        return ew_op_set_error(op, message->fault, 0, "%s: %s", ew_op_name(op), message->cause);
    if (!ewi_incoming_ready(message))
        return ew_op_set_error(op, EW_PROTOCOL, 0, "%s: a message ends short", ew_op_name(op));
    return EW_OK;
}

static ew_code decode_content(ewi_incoming *message, ew_op *op, const ew_type *type, void *value)
{
    const ew_field *field = type ? ewi_type_content(type) : NULL;
    if (!field)
        return ew_op_set_error(op, EW_PROTOCOL, 0, "a message has content that its op lacks");
    const void *content = ew_op_adopt(op, message->content.data);
    size_t length = message->content.length;
    message->content = (ewi_buffer){0};
    if (!content)
        return EW_NO_MEMORY;
    ewi_field_set_pointer(field, value, content);
    ewi_field_set_length(field, value, length);
    return EW_OK;
}

ew_code ewi_incoming_decode(ewi_incoming *message, ew_op *op, const char *key, const ew_type *type,
                            void *value, bool strict)
{
    json_t *member = json_object_get(message->head, key);
    ew_code code = EW_OK;
    if (member && type)
        code = ewi_json_from_wire(op, type, member, value,
                                  strict ? EWI_UNKNOWN_REFUSE : EWI_UNKNOWN_SKIP);
    else if (strict && json_object_size(member) > 0)
        code = ew_op_set_error(op, EW_UNSUPPORTED, 0, "this op takes no arguments");
    return code == EW_OK && message->has_content ? decode_content(message, op, type, value) : code;
}

void ewi_incoming_free(ewi_incoming *message)
{
    ewi_buffer_free(&message->line);
    ewi_buffer_free(&message->content);
    json_decref(message->head);
    *message = (ewi_incoming){0};
}
