"""A long-lived host of the Python package: blocking in a sandbox, and asyncio in a remote world."""
import asyncio
import contextlib
import gc
import sys

import execworld


def blocking(world: execworld.World, shell: execworld.Shell, name: str) -> None:
    with world.fs.watch(".") as watch:
        written = world.fs.write(name, "one\n" * 1000)
        world.fs.edit(name, "one", "two", all=True, if_version=written.version)
        patched = world.patch(f"--- /dev/null\n+++ b/new/{name}\n@@ -0,0 +1 @@\n+three\n")
        assert len(world.fs.search("thre+").matches) == 1 and patched.undo
        world.fs.apply(patched.undo)
        assert len(world.fs.open_read(name).read()) == 4000
        world.fs.remove(name)
        watch.next()
    with contextlib.suppress(FileNotFoundError):
        raise AssertionError(world.fs.read(name))
    assert world.run("sleep 60 & seq 20000").leftovers == 1
    with world.terminal(["head", "-n", "1"]) as terminal:
        terminal.write("typed\n")
        assert b"typed" in terminal.stdout.read()
    assert shell.run('seq 2000; read line; echo "<$line>"').state == "waiting"
    assert "<typed>" in shell.send("typed\n").output
    world.spawn(["sleep", "60"])  # Dropped, which closes it.
    execworld.open().close()


async def concurrent(world: execworld.AsyncWorld) -> None:
    cancelled = asyncio.create_task(world.run("sleep 60"))
    async with await world.spawn(["cat"]) as cat:
        with contextlib.suppress(TimeoutError):
            raise AssertionError(await cat.stdout.read(timeout=0.005))
        reading = asyncio.create_task(cat.stdout.read())
        await cat.stdin.write(bytes(1 << 20))
        await cat.stdin.end()
        assert len(await reading) == 1 << 20
    await asyncio.gather(*(world.fs.stat(".") for _ in range(50)))
    cancelled.cancel()
    await asyncio.wait([cancelled])


async def main() -> None:
    # A scrollback grows until it is full, so it is one that fills while the host warms up.
    with execworld.open(sandbox="workspace-write") as world, world.shell(scrollback_bytes=1 << 16) as shell:
        async with execworld.open_async(via=[execworld.executable(), "serve"]) as remote:
            for number, _ in enumerate(sys.stdin):
                await asyncio.gather(asyncio.to_thread(blocking, world, shell, f"file-{number}"), concurrent(remote))
                gc.collect()
                print()


asyncio.run(main())
