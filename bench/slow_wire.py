"""slow_wire.py MILLISECONDS PROGRAM...

Joins its stdin and stdout to a program's, with that delay each way. It serves as a ProxyCommand.
"""
import os
import queue
import subprocess
import sys
import threading
import time

Parcel = tuple[float, bytes]


def take(source: int, delay: float, parcels: "queue.Queue[Parcel]") -> None:
    while data := os.read(source, 1 << 20):
        parcels.put((time.monotonic() + delay, data))
    parcels.put((0, b""))


def carry(source: int, sink: int, delay: float) -> None:
    """Ends the whole program when its direction ends."""
    parcels: queue.Queue[Parcel] = queue.Queue()
    threading.Thread(target=take, args=(source, delay, parcels), daemon=True).start()
    try:
        for due, data in iter(parcels.get, (0, b"")):
            time.sleep(max(0, due - time.monotonic()))
            while data:
                data = data[os.write(sink, data):]
    finally:
        os._exit(0)


def main() -> None:
    delay = int(sys.argv[1]) / 1000
    far = subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert far.stdin and far.stdout
    threading.Thread(target=carry, args=(0, far.stdin.fileno(), delay), daemon=True).start()
    carry(far.stdout.fileno(), 1, delay)


main()
