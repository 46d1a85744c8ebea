/* Scans of UTF-8 text, at the speed of memory. */
#ifndef EWI_FS_TEXT_H
#define EWI_FS_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* The length of the longest start of `text` that is whole, valid characters. */
size_t ewi_text_valid(const char *text, size_t length, bool allow_nul);

bool ewi_text_is_ascii(const char *text, size_t length);

/* The byte that ends lines: LF, but in text that has CRs and no LF at all, CR. */
char ewi_text_newline(const char *text, size_t length);

size_t ewi_text_count(const char *text, size_t length, char byte);

/* As memmem, for a needle that is not empty. */
const char *ewi_text_find(const char *text, size_t length, const char *needle, size_t size);

#endif
