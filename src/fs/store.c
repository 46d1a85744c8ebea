#include "fs/store.h"

#include "fs/file.h"
#include "fs/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

ew_code ewi_head_read(ew_op *op, const ewi_place *place, ewi_head *head)
{
    int fd = place->exists ? ewi_place_open_file(place, O_RDONLY) : -1;
    if (fd < 0 && place->exists && errno != EACCES && errno != ENOENT && errno != ESTALE)
        return ewi_place_unreadable(place, op, errno);
    ssize_t count = fd < 0 ? 0 : ewi_file_read(fd, head->bytes, sizeof head->bytes, 0);
    ewi_fd_close(fd);
    head->length = count > 0 ? (size_t)count : 0;
    return EW_OK;
}

int ewi_place_read(const ewi_place *place, ewi_buffer *out)
{
    size_t size = (size_t)place->status.st_size;
    if (!ewi_reserve_whole(out, size + 1))
        return ENOMEM;
    int fd = ewi_place_open_file(place, O_RDONLY);
    ssize_t count = fd < 0 ? -1 : ewi_file_read(fd, out->data, size + 1, 0);
    int error = count < 0 ? errno : (size_t)count == size ? 0 : ESTALE;
    ewi_fd_close(fd);
    out->length = size;
    out->data[size] = '\0';
    if (error)
        ewi_buffer_free(out);
    return error;
}

static ew_code store_text(ew_op *op, const ew_write_args *args, const ewi_codec *codec,
                          ewi_buffer *encoded, ewi_content_span *spans)
{
    if (args->bom && !codec->bom)
        return ew_op_set_error(op, EW_INVALID, 0, "%s has no BOM", codec->name);
    bool has_own = strncmp(args->text, "\xEF\xBB\xBF", 3) == 0;
    if (args->bom || ((codec->skip || codec->needs_bom) && !has_own))
        spans[0] = (ewi_content_span){codec->bom, codec->bom_length};
    spans[1] = (ewi_content_span){args->text, strlen(args->text)};
    if (codec->kind == EWI_CODEC_UTF8)
        return EW_OK;
    ew_code code = ewi_codec_encode(codec, op, args->path, args->text, spans[1].length, encoded);
    spans[1] = (ewi_content_span){encoded->data, encoded->length};
    return code;
}

ew_code ewi_store_text(ew_op *op, const ew_write_args *args, const ewi_head *head,
                       ewi_buffer *encoded, ewi_content_span *spans)
{
    bool utf32 = head->length == EWI_BOM_MAX && (memcmp(head->bytes, "\xFF\xFE\0\0", 4) == 0 ||
                                                 memcmp(head->bytes, "\0\0\xFE\xFF", 4) == 0);
    ewi_codec codec;
    ew_code code = args->encoding ? ewi_codec_open(&codec, op, args->encoding, "", 0)
                                  : ewi_codec_open(&codec, op, utf32 ? "UTF-32" : NULL, head->bytes,
                                                   head->length);
    if (!code)
        code = store_text(op, args, &codec, encoded, spans);
    ewi_codec_close(&codec);
    return code;
}

bool ewi_source_join(const ewi_source *source, ewi_buffer *out)
{
    size_t size = 0;
    for (size_t i = 0; i < source->count; i++)
        size += source->spans[i].length;
    bool fits = ewi_reserve_whole(out, size);
    for (size_t i = 0; fits && i < source->count; i++)
        fits = ewi_buffer_append(out, source->spans[i].data, source->spans[i].length);
    return fits;
}
