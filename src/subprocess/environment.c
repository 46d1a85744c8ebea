#include "subprocess/environment.h"
#include "util/length.h"

#include <stdlib.h>
#include <string.h>

/* Entries in order of first mention, and an open-addressed index of their names. */
typedef struct builder {
    const char **entries;
    size_t count;
    size_t *index; /* each is 0, or an entry's position and 1 */
    size_t index_size;
} builder;

static void put(builder *self, const char *entry)
{
    size_t length = 0, hash = 0;
    for (; entry[length] && entry[length] != '='; length++)
        hash = hash * 131 + (unsigned char)entry[length];
    size_t slot = hash % self->index_size;
    for (; self->index[slot]; slot = (slot + 1) % self->index_size) {
        const char *other = self->entries[self->index[slot] - 1];
        if (strncmp(other, entry, length) == 0 && (!other[length] || other[length] == '='))
            break;
    }
    if (!self->index[slot])
        self->index[slot] = ++self->count;
    self->entries[self->index[slot] - 1] = entry;
}

/* A message gives a position, since a malformed entry may well be a secret. */
static ew_code check(const ewi_env_layers *layers, ew_op *op)
{
    for (size_t i = 0; layers->set && layers->set[i]; i++) {
        if (layers->set[i][0] == '=' || !strchr(layers->set[i], '='))
            return ew_op_set_error(op, EW_INVALID, 0, "env[%zu] is not NAME=value", i);
    }
    for (size_t i = 0; layers->unset && layers->unset[i]; i++) {
        if (!layers->unset[i][0] || strchr(layers->unset[i], '='))
            return ew_op_set_error(op, EW_INVALID, 0, "unset[%zu] is not a bare name", i);
    }
    return EW_OK;
}

const char **ewi_environment_build(const ewi_bases *bases, const ewi_env_layers *layers, ew_op *op)
{
    if (check(layers, op) != EW_OK)
        return NULL;
    const char *const *lists[] = {layers->base == EW_ENV_WHOLE ? bases->whole : bases->scrubbed,
                                  bases->shell_level,
                                  bases->proxy,
                                  layers->provided,
                                  layers->unset,
                                  layers->set};
    size_t first = layers->base == EW_ENV_EMPTY ? 3 : 0, last = sizeof lists / sizeof lists[0];
    size_t room = 1;
    for (size_t i = first; i < last; i++)
        room += ewi_list_length(lists[i]);

    builder self = {.index_size = 2 * room + 1};
    self.entries = calloc(1, room * sizeof *self.entries + self.index_size * sizeof *self.index);
    if (!self.entries) {
        ew_op_set_error(op, EW_NO_MEMORY, 0, "out of memory");
        return NULL;
    }
    self.index = (size_t *)(self.entries + room);
    for (size_t i = first; i < last; i++) {
        for (const char *const *entry = lists[i]; entry && *entry; entry++)
            put(&self, *entry);
    }
    size_t kept = 0;
    for (size_t i = 0; i < self.count; i++) {
        if (strchr(self.entries[i], '='))
            self.entries[kept++] = self.entries[i];
    }
    self.entries[kept] = NULL;
    return self.entries;
}
