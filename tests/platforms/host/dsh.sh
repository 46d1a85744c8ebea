# The DeepSeek Harness plugin from its tarball, under the harness's published packages, on Node 22.

plugin_works() {
    local plugin=$root/bindings/dsh
    conda_environment "$work/node" 'nodejs>=22.19,<23' || return
    mkdir "$work/harness" && cd "$work/harness" && cp -r "$plugin/node_modules" "$plugin/test" . || return
    for name in execworld execworld-dsh; do
        mkdir "node_modules/$name" &&
            tar -xf "$work"/dist/$name-[0-9]*.tgz -C "node_modules/$name" --strip-components 1 || return
    done
    "$work/node/bin/node" --test --test-reporter=spec test/*.test.mjs
}

plugin_passes_eslint() {
    cd "$root" && node_modules/.bin/eslint --no-ignore bindings/dsh/src
}

check "the harness plugin works under its consumers" plugin_works
check "eslint, on the harness plugin" plugin_passes_eslint
