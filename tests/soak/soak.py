"""Paces the hosts beside this file, and watches what they and their servers hold.

A host does one round of work for each line on its stdin, and answers with a line. It is measured
between rounds. V8 sizes its heap as it likes, so Node's answer is the KiB in use after a collection.
The first quarter of the time is for warming up; the second is compared with the last.
"""
import argparse
import concurrent.futures
import contextlib
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time

HERE = pathlib.Path(__file__).resolve().parent
HOSTS = {
    "MCP": ["node", "--expose-gc", str(HERE / "mcp_host.mjs")],
    "Node": ["node", "--expose-gc", str(HERE / "node_host.mjs")],
    "Python": [sys.executable, "-u", str(HERE / "python_host.py")],
}
ROUND_SECONDS = 1.0
# What each figure may grow by: a share of itself, and then an amount.
SLACK = {"KiB": (0.05, 256), "descriptors": (0, 0), "threads": (0, 2), "processes": (0, 0)}

Sample = dict[tuple[str, str], int]


def descendants(pid: int) -> list[int]:
    found = []
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        for task in pathlib.Path(f"/proc/{pid}/task").iterdir():
            for child in map(int, (task / "children").read_text().split()):
                found += [child, *descendants(child)]
    return found


def measure(part: str, pids: list[int]) -> Sample:
    sample = {(part, figure): 0 for figure in SLACK}
    for pid in pids:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError, PermissionError):
            status = dict(line.split(":", 1) for line in pathlib.Path(f"/proc/{pid}/status").read_text().splitlines())
            sample[part, "processes"] += 1
            sample[part, "threads"] += int(status["Threads"])
            sample[part, "KiB"] += int(status.get("RssAnon", "0").split()[0])
            sample[part, "descriptors"] += len(list(pathlib.Path(f"/proc/{pid}/fd").iterdir()))
    return sample


def soak(command: list[str], seconds: float) -> list[Sample]:
    samples: list[Sample] = []
    end = time.monotonic() + seconds
    with tempfile.TemporaryDirectory(prefix="execworld-soak-") as directory, \
            subprocess.Popen(command, cwd=directory, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as host:
        assert host.stdin and host.stdout
        while (began := time.monotonic()) < end or len(samples) < 4:
            host.stdin.write(b"\n")
            if not (answer := host.stdout.readline()):
                break
            time.sleep(max(ROUND_SECONDS / 2, began + ROUND_SECONDS - time.monotonic()))
            samples.append(measure("host", [host.pid]) | measure("servers", descendants(host.pid)))
            if answer.strip():
                samples[-1]["host", "KiB"] = int(answer)
    if host.returncode:
        sys.exit(f"{command[-1]} failed after {len(samples)} rounds")
    return samples


def report(name: str, samples: list[Sample]) -> bool:
    quarter = len(samples) // 4
    flat = True
    for part, figure in samples[0]:
        values = [sample[part, figure] for sample in samples]
        early, middle, late = (statistics.median_low(values[n * quarter:(n + 1) * quarter]) for n in (1, 2, 3))
        share, amount = SLACK[figure]
        grew = late > early * (1 + share) + amount
        flat &= not grew
        print(f"| {name}, {part} | {len(samples)} | {figure} | {early} | {middle} | {late} | {'GREW' if grew else 'flat'} |")
    return flat


def main() -> bool:
    parser = argparse.ArgumentParser(prog="scripts/soak")
    parser.add_argument("minutes", nargs="?", type=float, default=10)
    seconds = parser.parse_args().minutes * 60
    with concurrent.futures.ThreadPoolExecutor(len(HOSTS)) as pool:
        runs = {name: pool.submit(soak, command, seconds) for name, command in HOSTS.items()}
    print("| What | Rounds | Figure | Second quarter | Third | Last | |\n|---|--:|---|--:|--:|--:|---|")
    return all([report(name, run.result()) for name, run in runs.items()])


sys.exit(not main())
