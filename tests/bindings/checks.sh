# The bindings stage of scripts/test: both packages and the MCP server, on the command as gcc built it.
# The platforms stage installs the built packages. It uses that script's variables and functions.

# cases NAME COMMAND...: runs node:test or unittest, and counts each case that it reports.
cases() {
    local name=$1 output status
    shift
    output=$("$@" 2>&1 </dev/null)
    status=$?
    sed -nE -e 's/^ *ok [0-9]+ - (.*) # SKIP.*/skipped \1/p' -e 's/^ *ok [0-9]+ - /passed /p' \
        -e 's/^(test_\w+ \(.*\)) \.\.\. skipped.*/skipped \1/p' \
        -e 's/^(test_\w+ \(.*\)) \.\.\. ok$/passed \1/p' <<<"$output" >>"$results"
    check "$name" ended_well "$status" "$output"
}

ended_well() {
    grep -vE '\.\.\. ok$' <<<"$2" | tail -n 150
    return "$1"
}

versions_agree() {
    grep -F "version: '$(node -p "require('$root/package.json').version")'" "$root/meson.build"
}

bindings_checks() {
    local built=$work/plain
    if [[ ! -e $work/plain.built ]]; then
        built=$1
        check "the command builds" when_idle build_command "$built" || return
    fi
    export EXECWORLD_EXECUTABLE=$built/cli/execworld PYTHONDONTWRITEBYTECODE=1
    cd "$root" || return
    check "the packages have the library's version" versions_agree
    cases "the Python package's tests pass" \
        env PYTHONPATH=bindings/python python3 -m unittest discover -v -s tests/bindings/python
    check "npm installs the tools" install_npm_packages "$root" &&
        check "tsc --strict" when_idle node_modules/.bin/tsc -p bindings/node || return
    cases "the Node package's tests pass" node --test --test-reporter=tap tests/bindings/node/*.test.mjs
    check "npm installs the MCP clients" install_npm_packages tests/mcp &&
        cases "the MCP server's tests pass" node --test --test-reporter=tap tests/mcp/*.test.mjs
    check "a typed host compiles against the Node package" when_idle node_modules/.bin/tsc --strict \
        --noEmit --module node16 --target es2022 --lib es2023,esnext.disposable --types node \
        tests/bindings/node/typed.mts
    check "eslint" when_idle node_modules/.bin/eslint .
}

build_command() {
    quietly meson setup "$1" "$root" -Dauto_features=enabled -Dtests=disabled -Dexamples=false \
        -Doptimization=0 -Ddebug=false && quietly ninja -C "$1" cli/execworld
}
