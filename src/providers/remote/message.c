#include "providers/remote/message.h"

#include "catalog/json/decode.h"
#include "catalog/json/encode.h"
#include "core/schema.h"
#include "providers/remote/parts.h"

#include <execworld/provider.h>

#include <string.h>

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* ---- Sending ---- */

static void add_value(ewi_outgoing *message, ewi_json *head, const char *key, const ew_type *type,
                      const void *value)
{
    const ew_field *field = ewi_type_content(type);
    ewi_json_struct(head, key, type, value, field);
    message->content = field ? ewi_field_pointer(field, value) : NULL;
    if (!message->content)
        return;
    message->content_length = ewi_field_length(field, value);
    ewi_json_number(head, "content", (int64_t)message->content_length);
}

ew_code ewi_outgoing_build(ewi_outgoing *message, const ewi_outcome *outcome, const ew_type *type,
                           const void *value, uint64_t limit)
{
    ewi_json head = {.form = EWI_JSON_WIRE};
    ewi_json_open(&head, NULL, '{');
    if (outcome)
        ewi_json_fields(&head, &ewi_outcome_type, outcome, NULL);
    ewi_buffer parts = {0};
    if (type && outcome && ewi_type_has_parts(type))
        ewi_parts_write(&head, type, value, &parts);
    else if (type)
        add_value(message, &head, outcome ? "result" : "args", type, value);
    ewi_json_close(&head, '}');
    ewi_json_close(&head, '\n');
    bool fits = !head.failed &&
                head.text.length + message->content_length + parts.length <= limit &&
                !ewi_json_too_many_values(head.text.data, head.text.length, limit);
    if (fits && parts.length && !ewi_buffer_append(&head.text, parts.data, parts.length))
        head.failed = true;
    ewi_buffer_free(&parts);
    message->line = head.text;
    if (fits && !head.failed)
        return EW_OK;
    ewi_outgoing_free(message);
    return head.failed ? EW_NO_MEMORY : EW_TOO_LARGE;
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

static void parse_head(ewi_incoming *message, uint64_t limit)
{
    size_t length = message->line.length;
    if (ewi_json_too_many_values(message->line.data, length, limit)) {
        refuse_size(message);
        return;
    }
    ew_code code = ewi_json_load(message->line.data, length, 0, &message->head, NULL);
    ewi_buffer_free(&message->line);
    if (code == EW_NO_MEMORY)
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
        code = ewi_json_decode(op, type, member, value,
                               strict ? EWI_SOURCE_CLIENT : EWI_SOURCE_SERVER);
    else if (strict && json_object_size(member) > 0)
        code = ew_op_set_error(op, EW_UNSUPPORTED, 0, "this op takes no arguments");
    if (code == EW_OK && type && !strict && ewi_type_has_parts(type))
        return ewi_parts_read(op, json_object_get(message->head, "parts"), &message->content, type,
                              value);
    return code == EW_OK && message->has_content ? decode_content(message, op, type, value) : code;
}

void ewi_incoming_free(ewi_incoming *message)
{
    ewi_buffer_free(&message->line);
    ewi_buffer_free(&message->content);
    json_decref(message->head);
    *message = (ewi_incoming){0};
}
