import os
import pathlib
import select
import subprocess
import sys
import tempfile
import unittest

import execworld

ROOT = pathlib.Path(__file__).resolve().parents[3]
CARRIER = [execworld.executable(), "serve"]
PATIENCE = 60


class WorldTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.directory = pathlib.Path(scratch.name).resolve()

    def open(self, **options):
        world = execworld.open(workspace=self.directory, **options)
        self.addCleanup(world.close)
        return world

    def host(self, source):
        """A Python program of its own, in a process group of its own."""
        path = pathlib.Path(execworld.__file__).resolve().parents[1]
        child = subprocess.Popen([sys.executable, "-u", "-c", source], cwd=self.directory, text=True,
                                 stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True,
                                 env={**os.environ, "PYTHONPATH": str(path)})
        self.addCleanup(child.__exit__, None, None, None)
        return child

    def assert_ends(self, pid):
        # Not every Python has os.pidfd_open.
        waiter = subprocess.Popen(["tail", "-f", "-s", "0.05", f"--pid={int(pid)}", "/dev/null"], stdout=subprocess.PIPE)
        with waiter:
            ended = select.select([waiter.stdout], [], [], PATIENCE)[0]
            waiter.kill()
        self.assertTrue(ended, f"process {pid} is still running")
