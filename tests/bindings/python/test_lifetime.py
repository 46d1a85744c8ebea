import os
import signal
import unittest.mock

import execworld
from support import WorldTest

WITH_SLEEPER = """
import execworld, os, sys
world = execworld.open()
sleeper = world.spawn(["sleep", "100"])
"""


class Lifetime(WorldTest):
    def test_a_host_that_exits_or_is_killed_leaves_nothing_running(self):
        for ending in "", "os.kill(os.getpid(), 9)":
            self.assert_ends(self.host(WITH_SLEEPER + f"print(sleeper.pid)\n{ending}").stdout.readline())

    def test_a_dropped_handle_closes_but_not_while_its_stream_is_in_use(self):
        world = self.open()
        self.assert_ends(world.spawn(["sleep", "100"]).pid)
        world.run("mkfifo started")
        output = world.spawn(["cat", "started"]).stdout
        world.run("echo alive >started")
        self.assertEqual(output.read(), b"alive\n")
        self.assert_ends(execworld.open().spawn(["sleep", "100"]).pid)

    def test_ctrl_c_cancels_the_call_and_leaves_the_world_and_its_shell_usable(self):
        os.mkfifo(self.directory / "started")
        program = self.host("""
import execworld, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
shell = execworld.open().shell()
try:
    shell.run("sh -c 'echo >started; exec sleep 60'")
except KeyboardInterrupt as interrupt:
    print(interrupt.__cause__.code, shell.run("echo next").output, end="")
""")
        (self.directory / "started").read_text()
        os.killpg(program.pid, signal.SIGINT)
        self.assertEqual(program.stdout.readline(), "cancelled next\n")

    def test_a_forked_child_neither_uses_nor_holds_up_the_world(self):
        program = self.host(WITH_SLEEPER + """
refused, tell = os.pipe()
if os.fork() == 0:
    try:
        world.run("true")
    except execworld.ExecworldError as error:
        world.close()
        os.write(tell, f"{error.code} {execworld.open().run('echo own').stdout}".encode())
    sys.stdin.read()
    os._exit(0)
print(os.read(refused, 100).decode().strip(), len(sleeper.members().members))
print(sleeper.pid)
os.kill(os.getpid(), 9)
""")
        self.assertEqual(program.stdout.readline(), "closed own 1\n")
        self.assert_ends(program.stdout.readline())

    def test_when_the_child_dies_pending_calls_are_outcome_unknown_with_its_last_words(self):
        wrapper = self.directory / "wrapper"
        wrapper.write_text(f"#!/bin/sh\necho $$ >{self.directory}/pid; echo last words >&2\n"
                           f"exec '{execworld.executable()}' \"$@\"")
        wrapper.chmod(0o755)
        with unittest.mock.patch.dict(os.environ, EXECWORLD_EXECUTABLE=str(wrapper)):
            world = self.open()
        with self.assertRaisesRegex(ConnectionError, "signal 9: last words") as caught:
            world.run("kill -9 $(cat pid); sleep 60")
        self.assertEqual((caught.exception.code, caught.exception.effect), ("outcome_unknown", "unknown"))
        with self.assertRaises(execworld.ExecworldError) as caught:
            world.run("true")
        self.assertEqual((caught.exception.code, caught.exception.effect), ("disconnected", "none"))
