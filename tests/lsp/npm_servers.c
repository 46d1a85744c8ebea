/* pyright, typescript-language-server and the VS Code servers, as scripts/language-servers installs
 * them. */
#include "support.h"

#include <string.h>
#include <unistd.h>

static const char *server_path(ewt *t, const char *name)
{
    const char *path = ewt_format(t, "%s%s", SERVERS, name);
    if (access(path, X_OK) != 0) {
        print_message("%s is not installed: run scripts/language-servers\n", name);
        skip();
    }
    return path;
}

static ew_lsp *start(ewt *t, const char *name)
{
    const ew_lsp_args *args =
        EW_ARGS(ew_lsp_args, .argv = EWT_LIST(server_path(t, name), "--stdio"), .root = t->dir);
    return take_server(t, ew_lsp_open(t->world, args, NULL));
}

static const char *diagnostics_of(ewt *t, ew_lsp *lsp, const char *name, ew_lsp_basis basis)
{
    const ew_lsp_diagnosis *diagnosis = diagnose(t, lsp, name);
    assert_int_equal(diagnosis->basis, basis);
    return diagnosis->diagnostics;
}

static void pyright_follows_files_and_unsaved_text(void **state)
{
    ewt *t = *state;
    ewt_put(t, "main.py", "import helper\nhelper.greet()\n");
    ew_lsp *lsp = start(t, "pyright-langserver");
    ewt_assert_contains(diagnostics_of(t, lsp, "main.py", EW_LSP_VERSIONED),
                        "could not be resolved");
    ewt_put(t, "helper.py", "def greet(): pass\n");
    assert_string_equal(diagnostics_of(t, lsp, "main.py", EW_LSP_VERSIONED), "[]");
    ewt_put(t, "helper.py", "def wave(): pass\n");
    ewt_assert_contains(diagnostics_of(t, lsp, "main.py", EW_LSP_VERSIONED), "greet");
    give_text(t, lsp, "main.py", "print(missing)\n");
    ewt_assert_contains(diagnostics_of(t, lsp, "main.py", EW_LSP_VERSIONED), "is not defined");
}

static void typescript_is_right_from_its_first_answer(void **state)
{
    ewt *t = *state;
    ewt_put(t, "tsconfig.json", json(t, "{'compilerOptions':{'lib':['es5'],'types':[]}}"));
    ewt_put(t, "b.ts", "export function f(n: number) { return n }\n");
    ewt_put(t, "a.ts", "import { f } from './b'\nexport const x: string = f(1)\n");
    ew_lsp *lsp = start(t, "typescript-language-server");
    const char *place =
        json(t, "{'textDocument':{'uri':'%s'},'position':{'line':1,'character':25}}",
             open_document(t, lsp, "a.ts")->uri);
    ewt_assert_contains(ask(t, lsp, "textDocument/definition", place), "/b.ts");
    const char *broken = diagnostics_of(t, lsp, "a.ts", EW_LSP_PULLED);
    ewt_assert_contains(broken, json(t, "'start':{'line':1,'character':13}"));
    ewt_assert_contains(broken, "not assignable");
    ewt_put(t, "b.ts", "export function f(n: number) { return '' + n }\n");
    assert_string_equal(diagnostics_of(t, lsp, "a.ts", EW_LSP_PULLED), "[]");
}

static void the_command_renames_across_files_with_pyright_and_typescript(void **state)
{
    ewt *t = *state;
    ewt_put(t, "lib.py", "def greet(): pass\n");
    ewt_put(t, "main.py",
            "\xef\xbb\xbf"
            "from lib import greet\r\ngreet()\r\n");
    ewt_put(t, "tsconfig.json", json(t, "{'compilerOptions':{'lib':['es5'],'types':[]}}"));
    ewt_put(t, "b.ts", "export function f() {}\n");
    ewt_put(t, "a.ts", "import { f } from './b'\nf()\n");
    ewt_sh(t, "'" EXECWORLD "' lsp --server '%s --stdio' rename lib.py:1:5 hail",
           server_path(t, "pyright-langserver"));
    ewt_sh(t, "'" EXECWORLD "' lsp --server '%s --stdio' rename b.ts:1:17 g",
           server_path(t, "typescript-language-server"));
    assert_string_equal(ewt_sh(t, "cat lib.py main.py a.ts"), "def hail(): pass\n\xef\xbb\xbf"
                                                              "from lib import hail\r\nhail()\r\n"
                                                              "import { g } from './b'\ng()\n");
}

static void the_vs_code_servers_find_errors(void **state)
{
    ewt *t = *state;
    static const char *const cases[][3] = {{"css", "a { color: ; }", "property value expected"},
                                           {"json", "{\"a\": }", "Value expected"},
                                           {"html", "<style>a { color: ; }</style>", "expected"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *path = ewt_put(t, ewt_format(t, "a.%s", cases[i][0]), cases[i][1]);
        ew_lsp *lsp = start(t, ewt_format(t, "vscode-%s-language-server", cases[i][0]));
        ewt_assert_contains(diagnostics_of(t, lsp, path, EW_LSP_PULLED), cases[i][2]);
        await_notification(t, lsp, "textDocument/publishDiagnostics", cases[i][2]);
        ewt_drop(t, lsp);
    }
}

EWT_MAIN(EWT_TEST(pyright_follows_files_and_unsaved_text),
         EWT_TEST(typescript_is_right_from_its_first_answer),
         EWT_TEST(the_command_renames_across_files_with_pyright_and_typescript),
         EWT_TEST(the_vs_code_servers_find_errors))
