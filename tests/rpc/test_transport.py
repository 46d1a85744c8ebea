"""Lines, raw bytes, slow clients and the end of `execworld rpc`."""
import json
import os
import pathlib
import subprocess

from client import EXECWORLD, RpcTest

MIB = 1 << 20


def peak_memory(client):
    status = pathlib.Path(f"/proc/{client.child.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024


class Transport(RpcTest):
    def test_calls_are_answered_in_the_order_of_completion(self):
        client = self.open()
        watch = client.call("fs.watch", path=".")["handles"]["watch"]
        waiting = client.start("watch.next", handle=watch)
        client.call("fs.stat", path=".")
        self.assertNotIn(waiting, client.early)
        client.call("fs.mkdir", path="a")
        self.assertEqual(client.answer(waiting)["result"]["paths"], [f"{self.directory}/a"])

    def test_thousands_of_idle_calls_hold_up_no_other(self):
        client = self.open()
        process = client.call("process.spawn", argv=["sleep", "100"])["handles"]["process"]
        waits = [client.start("process.wait", handle=process) for _ in range(5000)]
        client.call("process.terminate", handle=process)
        self.assertEqual({client.answer(wait)["result"]["signal"] for wait in waits}, {15})

    def test_a_broken_line_is_named_and_the_next_is_served(self):
        client = self.open("rpc", "--max-message", "100000")
        start = b'{"jsonrpc":"2.0","id":"x",'
        for line, identity, number, word in [
            (b"not json", None, -32700, "JSON"),
            (b"\xff\0", None, -32700, "JSON"),
            (start + b'"method":"run","params":{', "x", -32700, "JSON"),
            (b"[" * 5000, None, -32700, "JSON"),
            (start + b'"method":"fs.stat","params":{"path":"\xe9"}}', "x", -32600, "UTF-8"),
            (b'{"jsonrpc":"2.0","id":"\xe9","method":"fs.stat"}', None, -32600, "UTF-8"),
            (b"[]", None, -32600, "object"),
            (b'{"id":1.5,"method":"run"}', 1.5, -32600, "jsonrpc"),
            (b'{"jsonrpc":"2.0","id":{},"method":"run"}', None, -32600, "`id`"),
            (start + b'"method":7}', "x", -32600, "`method`"),
            (start + b'"method":"run","params":["true"]}', "x", -32602, "object"),
            (start + b'"method":"fs.write","content":-1}', "x", -32600, "`content`"),
            (start + b'"method":"world.info","content":1}\nx', "x", -32602, "raw content"),
            (start + b'"method":"fs.write","content":200000}\n' + b"x\n" * 100000, "x", -32600, "100000"),
            (start + b'"params":"' + b"x" * MIB + b'"}', "x", -32600, "100000"),
        ]:
            with self.subTest(line=line[:70]):
                client.write(line + b"\n")
                answer = client.next_message()
                self.assertEqual((answer["id"], answer["error"]["code"]), (identity, number))
                self.assertIn(word, answer["error"]["message"])
                client.call("fs.stat", path=".")
                self.assertEqual(client.early, {})

    def test_a_notification_is_carried_out_and_not_answered(self):
        requests = (b'\r\n{"jsonrpc":"2.0","method":"fs.mkdir","params":{"path":"a"}}\r\n'
                    b'{"jsonrpc":"2.0","id":7,"result":{}}\n'
                    b'{"jsonrpc":"2.0","id":1,"method":"run","params":{"command":"echo last"}}')
        output = subprocess.check_output([EXECWORLD, "rpc"], input=requests, cwd=self.directory)
        self.assertEqual(json.loads(output)["result"]["out"]["data"], "last\n")
        self.assertEqual(os.listdir(self.directory), ["a"])

    def test_raw_bytes_follow_the_line_both_ways(self):
        client = self.open()
        for data in b"", bytes(range(256)) * 20000:
            client.write(client.line("fs.write", {"path": "a"}, content=len(data)) + data)
            client.answer(client.last_id)
            client.write(client.line("fs.read", {"path": "a", "binary": True}, raw=True))
            answer = client.answer(client.last_id)
            self.assertEqual(answer["content"], data)
            self.assertNotIn("data", answer["result"])

    def test_a_stalled_stream_delays_nothing_and_its_calls_can_be_cancelled(self):
        client = self.open()
        streams = client.call("process.spawn", argv=["sleep", "100"], stdin_mode="stream",
                              stdout_mode="stream")["handles"]
        calls = [client.start("stream.write", handle=streams["stdin"], data="x" * 4 * MIB)]
        calls += [client.start("stream.read", handle=streams["stdout"]) for _ in range(100)]
        self.assertEqual(client.call("fs.list", path=".")["entries"], [])
        for number in reversed(calls):
            client.cancel(number)
            self.assertEqual(client.answer(number)["error"]["data"]["code"], "cancelled")

    def test_memory_is_bounded_while_the_client_does_not_read(self):
        client = self.open()
        pathlib.Path(self.directory, "big").write_bytes(b"x" * MIB)
        client.call("fs.read", path="big")
        before = peak_memory(client)
        os.mkfifo(f"{self.directory}/seen")
        reads = [client.line("fs.read", {"path": "big"}, raw=True) for _ in range(400)]
        client.write(client.line("run", {"command": "echo >seen"}) + b"".join(reads))
        pathlib.Path(self.directory, "seen").read_text()
        lengths = [len(client.next_message().get("content", b"")) for _ in range(401)]
        self.assertEqual(sum(lengths), 400 * MIB)
        self.assertLess(peak_memory(client) - before, 100 * MIB)

    def test_a_child_that_inherits_stdio_cannot_reach_the_transport(self):
        client = self.open()
        inherited = {"stdin_mode": "inherit", "stdout_mode": "inherit"}
        client.call("run", command="cat; echo", spawn=inherited)
        client.call("fs.stat", path=".")

    def test_everything_ends_when_the_client_closes_either_end(self):
        for end in "stdin", "stdout":
            client = self.open()
            other = client.call("local.open")["handles"]["world"]
            sleepers = [self.sleeper(client), self.sleeper(client, handle=other)]
            pending = client.start("run", command="sleep 100")
            client.call("fs.stat", path=".")
            getattr(client.child, end).close()
            if end == "stdin":
                self.assertEqual(client.answer(pending)["error"]["data"]["code"], "cancelled")
            self.assertEqual(client.child.wait(60), 0)
            for sleeper in sleepers:
                self.assert_ends(sleeper)

    def test_the_end_of_input_cancels_a_wait_at_once_and_work_only_later(self):
        client = self.open()
        handles = client.call("process.spawn", argv=["sleep", "100"], stdin_mode="stream", stdout_mode="stream")["handles"]
        waits = {client.start("stream.read", handle=handles["stdout"]), client.start("process.wait", handle=handles["process"])}
        work = client.start("stream.write", handle=handles["stdin"], data="x" * MIB)
        client.child.stdin.close()
        answers = [client.next_message() for _ in range(3)]
        self.assertEqual({answer["error"]["data"]["code"] for answer in answers}, {"cancelled"})
        self.assertEqual(({answers[0]["id"], answers[1]["id"]}, answers[2]["id"]), (waits, work))

    def test_everything_ends_when_the_server_is_killed(self):
        client = self.open()
        sleeper = self.sleeper(client)
        client.child.kill()
        self.assert_ends(sleeper)
