import asyncio
import concurrent.futures
import dataclasses
import errno
import pickle
import re
import signal
import socket
import sys

import execworld
from support import CARRIER, ROOT, WorldTest

KINDS = {"local": {}, "delayed": {"delay": 0.001}, "remote": {"via": CARRIER}}


class Blocking(WorldTest):
    def test_a_server_in_a_private_loopback_is_waited_for_connected_to_and_forwarded(self):
        world = self.open(via=CARRIER, policy={"loopback": True})
        with self.assertRaises(ConnectionRefusedError):
            world.port.connect(3000)
        shell = world.shell()
        shell.run(f"timeout 60 {sys.executable} -m http.server -b 127.0.0.1 3000 &")
        self.assertEqual([each.port for each in shell.ports(wait=True, timeout=60).ports], [3000])
        with world.port.connect(3000) as connection:
            connection.write("HEAD / HTTP/1.0\r\n\r\n")
            self.assertEqual(connection.readline(), b"HTTP/1.0 200 OK\r\n")
        with world.port.forward(3000) as forward, socket.create_connection(("127.0.0.1", forward.port)) as client:
            client.sendall(b"HEAD / HTTP/1.0\r\n\r\n")
            self.assertEqual(client.recv(12, socket.MSG_WAITALL), b"HTTP/1.0 200")

    def test_the_undo_of_a_change_set_or_a_patch_is_handed_back_as_it_came(self):
        world = self.open()
        world.fs.write("binary", b"\xff\0")
        world.fs.write("empty", "")
        removed = world.fs.apply([{"action": "remove", "path": name} for name in ("binary", "empty")])
        patched = world.patch("--- /dev/null\n+++ b/new/a\n@@ -0,0 +1 @@\n+one\n")
        world.fs.apply(patched.undo)
        world.fs.apply(removed.undo)
        self.assertEqual({path.name: path.read_bytes() for path in self.directory.iterdir()},
                         {"binary": b"\xff\0", "empty": b""})

    def test_an_option_of_none_leaves_the_policy_in_force_and_a_refusal_says_what_was_refused(self):
        world = self.open(sandbox="workspace-write", policy={"protect": ["kept"]}, protect=None)
        with self.assertRaises(PermissionError) as caught:
            world.fs.write("kept", "")
        denial = caught.exception.denial
        self.assertEqual((denial.kind, denial.target), ("write", str(self.directory / "kept")))

    def test_a_bad_timeout_is_refused_before_the_call_has_any_effect(self):
        world = self.open()
        for timeout in ("1", float("inf"), float("nan")):
            with self.assertRaisesRegex(execworld.ExecworldError, "`timeout` must be"):
                world.fs.write("a", "", timeout=timeout)
        self.assertEqual(world.fs.list(".", timeout=1e12).entries, [])

    def test_files_commands_streams_and_the_shell_work_in_every_kind_of_world(self):
        for kind, options in KINDS.items():
            with self.subTest(kind):
                world = self.open(**options)
                world.fs.write(self.directory / "a.txt", "h\u00e9\n")
                read = world.fs.read("a.txt")
                self.assertEqual(read.text, "h\u00e9\n")
                world.fs.edit("a.txt", if_version=read.version,
                              replacements=[execworld.types.Replacement(old_text="h", new_text="H")])
                self.assertEqual(world.fs.stat("a.txt").mtime_ns, (self.directory / "a.txt").stat().st_mtime_ns)
                ran = world.run("cat a.txt; echo $X >&2; sleep 60 & exit 3", env={"X": "a b"})
                self.assertEqual((ran.exit_code, ran.stdout, ran.stderr, ran.leftovers), (3, "H\u00e9\n", "a b\n", 1))
                with world.spawn(["cat"]) as cat:
                    cat.stdin.write("one\ntwo")
                    cat.stdin.end()
                    self.assertEqual(list(cat.stdout), [b"one\n", b"two"])
                self.assertEqual(world.shell().run("cd /").state, "done")

    def test_results_are_dataclasses(self):
        result = self.open().run("echo hi")
        self.assertTrue(dataclasses.is_dataclass(result))
        self.assertEqual(dataclasses.asdict(result)["out"]["data"], b"hi\n")
        self.assertEqual(pickle.loads(pickle.dumps(result)), result)
        self.assertNotEqual(dataclasses.replace(result, cause="cancelled"), result)
        self.assertIn("Status(exit_code=0,", repr(result))

    def test_bytes_are_exact_and_a_name_that_is_not_utf8_can_be_passed_back(self):
        world = self.open()
        data = bytes(range(256))
        world.fs.write(b"gr\xfcn", data)
        name = world.fs.list(".").entries[0].name
        self.assertEqual(name, next(self.directory.iterdir()).name)
        world.fs.rename(name, "b")
        self.assertEqual(world.fs.read("b", binary=True).data, data)
        self.assertEqual(world.run(["cat"], input=data).out.data, data)

    def test_dropped_output_and_a_timeout_show_in_the_result(self):
        world = self.open()
        self.assertEqual(world.run("seq 1000", head_bytes=10, tail_bytes=10).dropped, 3873)
        self.assertTrue(world.run("sleep 60", timeout=0).timed_out)
        with self.assertRaisesRegex(execworld.CommandError, "timed out"):
            world.run("sleep 60", timeout=0.001, check=True)

    def test_an_error_is_also_the_builtin_that_fits(self):
        world = self.open(sandbox="read-only")
        for call, builtin, code in [
            (lambda: world.fs.read("missing"), FileNotFoundError, "not_found"),
            (lambda: world.fs.write("a", None), ValueError, "invalid"),
            (lambda: world.fs.read("."), IsADirectoryError, "not_regular"),
            (lambda: world.run(["no-such-program"]), FileNotFoundError, "exec_not_found"),
            (lambda: world.fs.write("a", ""), PermissionError, "policy_denied"),
            (lambda: world.fs.watch(".").next(timeout=0.001), TimeoutError, "timed_out"),
            (lambda: world.run("true", timeout=float("nan")), ValueError, "invalid"),
            (lambda: world.run("true", cwd=object()), ValueError, "invalid"),
            (lambda: execworld.open(typo=1), ValueError, "invalid"),
        ]:
            with self.subTest(code), self.assertRaises(builtin) as caught:
                call()
            copy = pickle.loads(pickle.dumps(caught.exception))
            self.assertIsInstance(copy, execworld.ExecworldError)
            self.assertEqual((copy.code, copy.effect, str(copy)), (code, "none", str(caught.exception)))
        with self.assertRaises(OSError) as caught:
            world.fs.read("missing")
        self.assertEqual(caught.exception.errno, errno.ENOENT)
        self.assertEqual(pickle.loads(pickle.dumps(caught.exception)).errno, errno.ENOENT)

    def test_too_much_for_one_call_is_refused_with_the_way_to_send_it(self):
        world = self.open()
        data = bytes(128 << 20)
        for call in lambda: world.fs.write("a", data), lambda: world.run("cat", input=data):
            with self.assertRaisesRegex(execworld.ExecworldError, r"128 MiB.*fs\.open_write") as caught:
                call()
            self.assertEqual((caught.exception.code, caught.exception.effect), ("too_large", "none"))

    def test_many_threads_share_a_world(self):
        world = self.open()
        with concurrent.futures.ThreadPoolExecutor(8) as pool:
            echoed = pool.map(lambda number: world.run(["cat"], input=str(number) * 20000).stdout, range(64))
            self.assertEqual(list(echoed), [str(number) * 20000 for number in range(64)])

    def test_a_read_that_times_out_loses_nothing(self):
        with self.open().spawn(["cat"]) as cat:
            cat.stdin.write("half")
            with self.assertRaises(TimeoutError):
                cat.stdout.readline(timeout=0.05)
            cat.stdin.write(" a line\nmore")
            self.assertEqual(cat.stdout.readline(), b"half a line\n")
            self.assertEqual(cat.stdout.read(2), b"mo")
            cat.signal(signal.SIGUSR1)
            self.assertEqual(cat.wait().signal, signal.SIGUSR1)

    def test_a_streamed_file_is_published_unless_its_block_fails(self):
        world = self.open()
        with world.fs.open_write("a") as stream:
            stream.write("whole")
        with self.assertRaises(ZeroDivisionError), world.fs.open_write("a") as stream:
            stream.write("half")
            raise ZeroDivisionError
        self.assertEqual(world.fs.open_read("a").read(), b"whole")

    def test_a_language_server_takes_and_gives_json_values(self):
        world = self.open()
        world.fs.write("a.c", "int answer;\n")
        with world.lsp(["clangd"]) as clangd:
            uri = clangd.open_document("a.c").uri
            reply = clangd.request("textDocument/documentSymbol", {"textDocument": {"uri": uri}})
            self.assertEqual(reply.result[0]["name"], "answer")
            self.assertTrue(any(event.params.get("uri") == uri for event in clangd))

    def test_the_examples_of_the_readme_print_what_their_comments_say(self):
        examples = re.findall(r"```python\n(.*?)```", (ROOT / "bindings/python/README.md").read_text(), re.S)
        self.assertGreater(len(examples), 5)
        for source in examples:
            program = self.host(source)
            printed = program.communicate()[0]
            self.assertEqual(program.returncode, 0)
            for promised in re.findall(r"print.*  # (.*?)(?:, at once.*)?$", source, re.M):
                for word in promised.split():
                    self.assertIn(word, printed)


class Asyncio(WorldTest):
    def run_with(self, test, **options):
        async def main():
            async with execworld.open_async(workspace=self.directory, **options) as world:
                self.assertIsInstance(world, execworld.AsyncWorld)
                await test(world)

        asyncio.run(main())

    def test_calls_run_at_once_and_handles_can_be_iterated_over(self):
        async def test(world):
            await world.run("mkfifo pipe")
            reader, _ = await asyncio.gather(world.run("cat pipe"), world.run("echo hi >pipe"))
            self.assertEqual(reader.stdout, "hi\n")
            async with await world.fs.watch(".") as watch:
                await world.fs.remove("pipe")
                async for events in watch:
                    self.assertEqual(events.paths, [str(self.directory / "pipe")])
                    await watch.close()
            with self.assertRaises(TimeoutError):
                await (await world.spawn(["cat"])).wait(timeout=0.001)

        self.run_with(test, via=CARRIER)

    def test_after_a_cancelled_task_the_shell_is_not_busy(self):
        async def test(world):
            shell = await world.shell()
            await world.run("mkfifo started")
            task = asyncio.create_task(shell.run("sh -c 'echo >started; exec sleep 60'"))
            await world.run("cat started")
            task.cancel()
            await asyncio.wait([task])
            self.assertTrue(task.cancelled())
            self.assertEqual((await shell.run("echo next")).output, "next\n")

        self.run_with(test)

    def test_a_read_whose_answer_crosses_its_cancel_loses_nothing(self):
        async def test(world):
            echo = await world.spawn(["echo", "kept"])
            await world.delayed.hold(name="stream.read", points="after")
            task = asyncio.create_task(echo.stdout.read(100))
            await world.delayed.held(name="stream.read", at_least=1)
            task.cancel()
            await asyncio.wait([task])
            await world.delayed.hold(name="stream.read", points="none")
            self.assertEqual(await echo.stdout.read(), b"kept\n")

        self.run_with(test, delay={})
