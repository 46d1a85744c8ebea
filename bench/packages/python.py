"""The Python package beside what it replaces. It prints rows of the benchmark's table."""
import asyncio
import compileall
import statistics
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable

import execworld

Work = Callable[[], Awaitable[object]]
RUNS = 9


async def row(name: str, baseline_name: str, target: float, count: int, ours: Work, baseline: Work) -> bool:
    """Medians of interleaved runs, each of `count` calls, after one to warm up."""
    times: list[list[float]] = [[], []]
    for _ in range(RUNS + 1):
        for side, work in zip(times, (ours, baseline)):
            start = time.perf_counter()
            for _ in range(count):
                await work()
            side.append((time.perf_counter() - start) * 1000 / count)
    our, their = (statistics.median(side[1:]) for side in times)
    met = our / their <= target
    print(f"| Python: {name} | {our:.3f} ms | {baseline_name} | {their:.3f} ms | {our / their:.2f} "
          f"| <= {target} {'met' if met else 'MISSED'} |")
    return met


async def asyncio_true() -> None:
    child = await asyncio.create_subprocess_exec("/bin/true", stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    await child.communicate()


def script(source: str) -> Work:
    async def run() -> None:
        subprocess.run([sys.executable, "-c", source], check=True)

    return run


async def main() -> bool:
    # pip compiles what it installs. Under PYTHONDONTWRITEBYTECODE, every script would compile a checkout anew.
    compileall.compile_dir(execworld.__path__[0], quiet=1)
    async with execworld.open_async() as world:
        runs = await row("run `true`", "asyncio.create_subprocess_exec", 1.0, 100,
                         lambda: world.run(["/bin/true"]), asyncio_true)
    starts = await row("a whole script that runs `true`", "with subprocess", 1.5, 5,
                       script("import execworld\nwith execworld.open() as world: world.run(['/bin/true'])"),
                       script("import subprocess\nsubprocess.run(['/bin/true'], capture_output=True)"))
    return runs and starts


sys.exit(not asyncio.run(main()))
