"""A client of `execworld rpc` that lets a test say anything, well-formed or not."""
import json
import os
import select
import subprocess
import tempfile
import unittest

EXECWORLD = os.environ["EWT_EXECWORLD"]
PATIENCE = 60


class Client:
    def __init__(self, directory, *arguments):
        self.child = subprocess.Popen([EXECWORLD, *arguments], cwd=directory, bufsize=0,
                                      stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread = b""
        self.early = {}
        self.last_id = 0

    def write(self, data):
        view = memoryview(data)
        while view:
            view = view[self.child.stdin.write(view):]

    def line(self, method, params, **envelope):
        self.last_id += 1
        request = dict(jsonrpc="2.0", id=self.last_id, method=method, params=params, **envelope)
        return json.dumps(request).encode() + b"\n"

    def start(self, name, /, **params):
        self.write(self.line(name, params))
        return self.last_id

    def cancel(self, number):
        self.write(b'{"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":%d}}\n' % number)

    def read_more(self):
        assert select.select([self.child.stdout], [], [], PATIENCE)[0], "no answer came"
        more = self.child.stdout.read(1 << 20)
        assert more, "the server closed its output"
        self.unread += more

    def next_message(self):
        while b"\n" not in self.unread:
            self.read_more()
        line, self.unread = self.unread.split(b"\n", 1)
        message = json.loads(line)
        length = message.get("content")
        if length is not None:
            while len(self.unread) < length:
                self.read_more()
            message["content"], self.unread = self.unread[:length], self.unread[length:]
        return message

    def answer(self, number):
        while number not in self.early:
            message = self.next_message()
            self.early[message["id"]] = message
        return self.early.pop(number)

    def call(self, name, /, **params):
        answer = self.answer(self.start(name, **params))
        assert "result" in answer, answer
        return answer["result"]

    def error(self, name, /, **params):
        return self.answer(self.start(name, **params))["error"]

    def close(self):
        self.child.stdin.close()
        self.child.stdout.close()
        return self.child.wait(PATIENCE)


class RpcTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.directory = os.path.realpath(scratch.name)

    def open(self, *arguments):
        client = Client(self.directory, *(arguments or ["rpc"]))
        self.addCleanup(lambda: self.assertIn(client.close(), (0, -9)))
        return client

    def sleeper(self, client, **where):
        """Starts a detached process, and returns a descriptor that is readable once it is gone."""
        script = "setsid sh -c 'echo $$; exec sleep 100' & wait"
        started = client.call("process.spawn", argv=["sh", "-c", script], **where)
        output = client.call("process.output", handle=started["handles"]["process"], wait="more")
        watcher = os.pidfd_open(int(output["data"]))
        self.addCleanup(os.close, watcher)
        return watcher

    def assert_ends(self, watcher):
        self.assertTrue(select.select([watcher], [], [], PATIENCE)[0], "it is still running")
