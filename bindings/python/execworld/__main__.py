"""The `execworld` command that this package holds."""
import os
import signal
import sys

from ._connection import executable


def main() -> None:
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(executable(), ["execworld", *sys.argv[1:]])


if __name__ == "__main__":
    main()
