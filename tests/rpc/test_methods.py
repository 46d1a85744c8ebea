"""What methods take and give through `execworld rpc`."""
import base64
import os
import pathlib
import shlex
import subprocess
import sys

from client import EXECWORLD, RpcTest

ROOT = pathlib.Path(__file__).resolve().parents[2]
CARRIER = shlex.join([EXECWORLD, "serve"])


def encoded(data):
    return {"base64": base64.b64encode(data).decode()}


class Methods(RpcTest):
    def test_a_result_has_its_zeros_and_names_its_enums(self):
        result = self.open().call("run", command="echo hi")
        self.assertEqual(result["cause"], "exited")
        self.assertEqual(result["status"]["exit_code"], 0)
        self.assertIs(result["status"]["timed_out"], False)
        self.assertEqual((result["out"]["data"], result["err"]["data"]), ("hi\n", ""))

    def test_bytes_that_are_not_utf8_travel_as_base64_both_ways(self):
        client = self.open()
        for length in range(1, 6):
            data = b"\xff\0\xfe\x80\n"[:length]
            client.call("fs.write", path=encoded(b"gr\xfcn"), data=encoded(data))
            read = client.call("fs.read", path=encoded(b"gr\xfcn"), binary=True)
            self.assertEqual(read["data"], encoded(data))
        self.assertEqual(client.call("fs.list", path=".")["entries"][0]["name"], encoded(b"gr\xfcn"))
        client.call("fs.write", path="text", data="a\0\u00e9\U0001f600")
        self.assertEqual(pathlib.Path(self.directory, "text").read_text(), "a\0\u00e9\U0001f600")

    def test_a_number_that_can_pass_2_to_the_53_is_a_string(self):
        os.utime(self.directory, ns=(0, 1700000000123456789))
        self.assertEqual(self.open().call("fs.stat", path=".")["mtime_ns"], "1700000000123456789")

    def test_a_policy_can_be_given_to_every_tool(self):
        client = self.open()
        policy = {"mode": "read_only"}
        ran = client.call("run", command="touch a", spawn={"policy": policy})
        shell = client.call("shell.open", policy=policy)["handles"]["shell"]
        reply = client.call("shell.run", handle=shell, command="touch b")
        client.error("lsp.open", argv=["touch", "c"], spawn={"policy": policy})
        self.assertEqual((ran["status"]["exit_code"], reply["exit_code"]), (1, 1))
        self.assertEqual(os.listdir(self.directory), [])

    def test_a_cancelled_call_gives_its_effect_and_what_it_has(self):
        client = self.open()
        os.mkfifo(f"{self.directory}/started")
        running = client.start("run", command="echo so far; echo >started; exec sleep 100")
        pathlib.Path(self.directory, "started").read_text()
        client.call("run", command="true")
        client.cancel(running)
        error = client.answer(running)["error"]
        self.assertEqual(error["code"], -32000)
        self.assertEqual((error["data"]["code"], error["data"]["effect"]), ("cancelled", "partial"))
        self.assertEqual(error["data"]["result"]["out"]["data"], "so far\n")

    def test_each_mistake_is_named_and_the_next_call_is_served(self):
        client = self.open()
        shell = client.call("shell.open")["handles"]["shell"]
        watch = client.call("fs.watch", path=".")["handles"]["watch"]
        client.call("handle.close", handle=watch)
        for method, params, number, code, words in [
            ("fs.nope", {}, -32601, "unsupported", ["fs.nope", "fs.read"]),
            ("run\0x", {"command": "true"}, -32601, "unsupported", ["no method"]),
            ("fs.stat", {}, -32602, "invalid", ["`path`", "required"]),
            ("fs.stat", {"pth": False}, -32602, "invalid", ["`pth`", "no_follow, path, cwd"]),
            ("fs.stat", {"path": 7}, -32602, "invalid", ["`path`", "string"]),
            ("fs.stat", {"path": "a\0b"}, -32602, "invalid", ["`path`", "NUL"]),
            ("fs.stat", {"path": "\ud800"}, -32602, "invalid", ["D800"]),
            ("fs.stat", {"path": {"base64": "*"}}, -32602, "invalid", ["`path`", "base64"]),
            ("fs.stat", {"path": ".", "no_follow": 1}, -32602, "invalid", ["boolean"]),
            ("run", {"command": "true", "timeout_ms": -1}, -32602, "invalid", ["negative"]),
            ("run", {"command": "true", "timeout_ms": 1.5}, -32602, "invalid", ["integer"]),
            ("run", {"command": "true", "timeout_ms": "5"}, -32602, "invalid", ["integer"]),
            ("run", {"command": "true", "spawn": {"rows": 2**32}}, -32602, "invalid", ["range"]),
            ("run", {"command": "true", "spawn": []}, -32602, "invalid", ["`spawn`", "object"]),
            ("fs.mkdir", {"path": "a", "policy": {"mode": "read-only"}}, -32602, "invalid",
             ["`read-only`", "workspace_write, read_only"]),
            ("shell.run", {"command": "true"}, -32602, "invalid", ["`handle`", "required"]),
            ("lsp.next", {"handle": shell}, -32602, "invalid", ["lsp", "shell"]),
            ("lsp.next", {"handle": "1"}, -32602, "invalid", ["`handle`"]),
            ("watch.next", {"handle": 99}, -32602, "invalid", ["handle 99"]),
            ("watch.next", {"handle": watch}, -32000, "closed", [f"handle {watch}"]),
            ("fs.read", {"path": "missing"}, -32000, "not_found", ["missing"]),
        ]:
            with self.subTest(method=method, params=params):
                error = client.error(method, **params)
                self.assertEqual((error["code"], error["data"]["code"]), (number, code))
                self.assertEqual(error["data"]["effect"], "none")
                for word in words:
                    self.assertIn(word, error["message"])
        self.assertEqual(client.call("run", command="exit 3", timeout_ms=6e4)["status"]["exit_code"], 3)

    def test_further_worlds_open_by_method_and_take_their_handles_along(self):
        client = self.open()
        for method, params in ("local.open", {}), ("remote.open", {"carrier": shlex.split(CARRIER)}):
            world = client.call(method, cwd="/", **params)["handles"]["world"]
            self.assertEqual(client.call("world.info", handle=world)["cwd"], "/")
            self.assertIn("fs.edit", client.call("world.methods", handle=world)["methods"])
            sleeper = self.sleeper(client, handle=world)
            client.call("handle.close", handle=world)
            self.assert_ends(sleeper)
            self.assertEqual(client.error("process.wait", handle=world + 1)["data"]["code"], "closed")

    def test_a_delayed_world_is_steered_by_name(self):
        client = self.open()
        inner = client.call("local.open")["handles"]["world"]
        world = client.call("delayed.open", handle=inner, seed=str(2**64 - 1))["handles"]["world"]
        self.assertEqual(client.error("world.info", handle=inner)["data"]["code"], "closed")
        client.call("delayed.hold", handle=world, name="fs.mkdir", points="before")
        first, second = (client.start("fs.mkdir", handle=world, path=name) for name in "ab")
        held = client.call("delayed.held", handle=world, at_least=2)["held"]
        client.call("delayed.fail", handle=world, id=held[0]["id"], code="no_space")
        client.call("delayed.release", handle=world)
        self.assertEqual(client.answer(first)["error"]["data"]["code"], "no_space")
        self.assertEqual(client.answer(second)["result"], {})
        client.call("delayed.inject", handle=world, points="after", code="io")
        self.assertEqual(client.error("fs.stat", handle=world, path=".")["data"]["code"], "io")
        client.call("delayed.disconnect", handle=world)
        self.assertEqual(client.error("fs.stat", handle=world, path=".")["data"]["code"], "disconnected")

    def test_the_python_example_works_locally_and_through_a_carrier(self):
        for options in [], ["--via", CARRIER]:
            output = subprocess.check_output(
                [sys.executable, ROOT / "examples/rpc_client.py", EXECWORLD, *options],
                cwd=self.directory, text=True)
            self.assertEqual(output.splitlines(), ["hello", "edited 1", "exit 42", "answer main"])
