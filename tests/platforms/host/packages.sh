# The npm tarball and the wheel as a user gets them: in an empty project, with no network.

# The far side has a shell and its tools, and no execworld.
far_side="env HOME=$work/far-home XDG_CACHE_HOME= PATH=/usr/bin:/bin sh"
mkdir -p "$work/far-home"

node_project_works() {
    node --input-type=module -e "
        import { open } from 'execworld'
        for (const options of [{ sandbox: 'workspace-write' }, { viaSh: process.argv[1] }]) {
            const world = await open(options)
            if ((await world.run('echo \$((6 * 7))')).stdout !== '42\n') process.exit(1)
            await world.close()
        }" "$far_side" &&
        node -e "require('execworld').open().then((world) => world.run('true', { check: true }))" &&
        node_modules/.bin/execworld run -- true
}

python_project_works() {
    "$1/bin/python" -c "
import sys, execworld
for options in {'sandbox': 'workspace-write'}, {'via_sh': sys.argv[1]}:
    with execworld.open(**options) as world:
        assert world.run('echo \$((6 * 7))').stdout == '42\n'" "$far_side" &&
        "$1/bin/execworld" run -- true
}

in_empty_project() {
    cd "$(mktemp -d "$work/project-XXXXXX")" && echo '{}' >package.json && "$@"
}

tarball_installs() {
    npm install --offline --no-audit "$work"/dist/execworld-[0-9]*.tgz &&
        test -x node_modules/execworld/dist/bin/execworld-linux-aarch64 &&
        ! grep -E '"(scripts|[a-zA-Z]*[dD]ependencies)"' node_modules/execworld/package.json &&
        node_project_works
}

# The oldest Python that it supports runs all of its tests.
wheel_installs() {
    conda_environment "$PWD/python" python=3.10 pip || return
    python/bin/python -m pip install --no-index "$work"/dist/*"$(uname -m)".whl &&
        test -x python/lib/python3.10/site-packages/execworld/bin/execworld-linux-aarch64 &&
        python_project_works python &&
        python/bin/python -B -m unittest discover -s "$root/tests/bindings/python"
}

npm_installs_from_git() {
    npm install --no-audit "git+file://$root" && node_project_works
}

pip_installs_from_git() {
    /usr/bin/python3 -m venv venv &&
        venv/bin/pip install --no-index --no-build-isolation "git+file://$root" &&
        python_project_works venv
}

check "the npm tarball works in an empty project" in_empty_project tarball_installs
check "the wheel works on Python 3.10" in_empty_project wheel_installs
check "npm installs it from a git URL" in_empty_project npm_installs_from_git
check "pip installs it from a git URL" in_empty_project pip_installs_from_git
