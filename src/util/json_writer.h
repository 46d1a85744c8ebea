/* The one writer of JSON. It appends text as it goes, so a value of any size costs only its line.
 *
 * Inside an array every `key` is NULL. Keys are the program's own words, and get no escapes. A key
 * written to an empty writer opens the outermost object, which the caller closes. */
#ifndef EWI_UTIL_JSON_WRITER_H
#define EWI_UTIL_JSON_WRITER_H

#include "util/buffer.h"

#include <stdint.h>

/* How to spell strings, since JSON cannot hold arbitrary bytes. */
typedef enum ewi_json_form {
    /* For people: U+FFFD where they are not UTF-8, and then `key`_bytes as on the wire. */
    EWI_JSON_DISPLAY,
    EWI_JSON_LOSSY, /* the same without the second member */
    EWI_JSON_WIRE,  /* percent-encoded, except for printable ASCII */
    EWI_JSON_CALL   /* as they are if they are UTF-8, else as {"base64":"..."} */
} ewi_json_form;

/* Zeroed is empty. Running out of memory is remembered, so only the end needs a check. */
typedef struct ewi_json {
    ewi_buffer text;
    ewi_json_form form;
    bool failed;
} ewi_json;

/* Opens an object ('{') or an array ('['). */
void ewi_json_open(ewi_json *json, const char *key, char bracket);
void ewi_json_close(ewi_json *json, char bracket);

/* NULL is null. */
void ewi_json_bytes(ewi_json *json, const char *key, const char *data, size_t length);
void ewi_json_text(ewi_json *json, const char *key, const char *text);
void ewi_json_number(ewi_json *json, const char *key, int64_t number);
void ewi_json_flag(ewi_json *json, const char *key, bool flag);

/* A value that already is JSON. */
void ewi_json_raw(ewi_json *json, const char *key, const char *text, size_t length);

/* For a value that the caller appends to `text` itself: starts the member `key` + `suffix`. */
void ewi_json_begin(ewi_json *json, const char *key, const char *suffix);

/* Appends the inside of a string in the wire's spelling. False when out of memory. */
bool ewi_json_percent_encode(ewi_buffer *out, const char *data, size_t length);

#endif
