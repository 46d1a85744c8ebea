/* The protocol's language identifiers, where they are not simply the file's extension. */
#include "state.h"

#include <string.h>

static const struct {
    const char *language;
    const char *endings; /* each between spaces */
} languages[] = {
    {"c", " h "},
    {"cpp", " cc cxx c++ C hh hpp hxx h++ "},
    {"objective-c", " m "},
    {"objective-cpp", " mm "},
    {"csharp", " cs "},
    {"python", " py pyi "},
    {"rust", " rs "},
    {"ruby", " rb "},
    {"javascript", " js mjs cjs "},
    {"javascriptreact", " jsx "},
    {"typescript", " ts mts cts "},
    {"typescriptreact", " tsx "},
    {"shellscript", " sh bash "},
    {"kotlin", " kt kts "},
    {"haskell", " hs "},
    {"ocaml", " ml mli "},
    {"elixir", " ex exs "},
    {"erlang", " erl hrl "},
    {"perl", " pl pm "},
    {"latex", " tex "},
    {"markdown", " md "},
    {"yaml", " yml "},
    {"html", " htm "},
    {"makefile", " Makefile mk "},
    {"dockerfile", " Dockerfile "},
    {"plaintext", " txt "},
};

static bool has_word(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (; *words; words++)
        if (*words == ' ' && !strncmp(words + 1, word, length) && words[length + 1] == ' ')
            return true;
    return false;
}

const char *ewi_lsp_language(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    const char *dot = strrchr(name, '.');
    const char *ending = dot ? dot + 1 : name;
    for (size_t i = 0; i < sizeof languages / sizeof *languages; i++)
        if (has_word(languages[i].endings, ending))
            return languages[i].language;
    return dot && *ending ? ending : "plaintext";
}

bool ewi_lsp_are_related(const char *language, const char *other)
{
    static const char *const families[] = {
        " c cpp cuda cu objective-c objective-cpp inc ",
        " javascript javascriptreact typescript typescriptreact vue svelte ", " css scss less "};
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        if (has_word(families[i], language) && has_word(families[i], other))
            return true;
    return !strcmp(language, other);
}
