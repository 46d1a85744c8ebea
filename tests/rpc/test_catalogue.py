"""Every method is called by name, and its params and result are held to the schema."""
import json
import shlex
import socket
import subprocess

import jsonschema

from client import EXECWORLD, RpcTest

SCHEMA = json.loads(subprocess.check_output([EXECWORLD, "schema"]))["methods"]
CARRIER = [EXECWORLD, "serve"]


class Catalogue(RpcTest):
    def call(self, name, /, **params):
        """Gives the result's handles, if it has any, or else the result."""
        self.called.add(name)
        jsonschema.Draft202012Validator(SCHEMA[name]["params"]).validate(params)
        result = self.last_result = self.client.call(name, **params)
        jsonschema.Draft202012Validator(SCHEMA[name]["result"]).validate(result)
        return result.get("handles", result)

    def use_files(self, call):
        call("fs.mkdir", path="d")
        watch = call("fs.watch", path="d", recursive=True)["watch"]
        call("fs.symlink", path="d/f", target="e")
        self.assertEqual(call("watch.next", handle=watch)["changes"][0]["kind"], "created")
        call("fs.write", path="d/a", text="one\n")
        call("fs.edit", path="d/a", replacements=[{"old_text": "one", "new_text": "two"}])
        self.assertEqual(call("watch.poll", handle=watch)["paths"], [f"{self.directory}/d/a"])
        call("handle.close", handle=watch)
        for method in "fs.read", "fs.read_lines", "fs.stat", "fs.resolve", "fs.open_read":
            call(method, path="d/a")
        stream = call("fs.open_write", path="d/b")["stream"]
        call("stream.write", handle=stream, data="b\n")
        self.assertTrue(call("stream.end", handle=stream)["created"])
        call("fs.copy", **{"from": "d/b", "to": "d/c"})
        call("fs.rename", **{"from": "d/c", "to": "d/e"})
        call("fs.chmod", path="d/e", mode=0o600)
        self.assertEqual([entry["name"] for entry in call("fs.list", path="d")["entries"]], list("abef"))
        self.assertEqual(call("fs.copy_tree", **{"from": "d", "to": "d2"})["entries"], 5)
        self.assertEqual(call("fs.find", path="d2", type="symlink")["entries"][0]["path"], "d2/f")
        patched = call("patch", text="--- d/a\n+++ d/a\n@@ -1 +1 @@\n-two\n+three\n", strip=-1, undo_mode="required")
        self.assertEqual(call("fs.search", pattern="thr.e", before=1)["matches"][0]["path"], "d/a")
        self.assertIn("+two", call("fs.apply", changes=patched["undo"])["diff"])
        for path in "d", "d2":
            call("fs.remove", path=path, recursive=True)

    def use_processes(self, call):
        call("run", argv=[call("process.which", program="cat")["path"]], spawn={"input": {"base64": "/w=="}})
        cat = call("process.spawn", argv=["sh", "-c", "cat <&7 >&7; echo end; exec sleep 60"], control=True)["process"]
        frames = call("frames.open", handle=cat)["frames"]
        call("frames.write", handle=frames, data="ping")
        self.assertEqual(call("frames.read", handle=frames)["data"], "ping")
        call("frames.end", handle=frames)
        self.assertEqual(call("process.output", handle=cat, wait="more")["data"], "end\n")
        call("process.signal", handle=cat, signal=15)
        self.assertEqual(call("process.wait", handle=cat)["signal"], 15)

    def use_a_terminal(self, call):
        opened = call("terminal.open", argv=["cat"])
        terminal = opened["process"]
        call("terminal.resize", handle=terminal, rows=5, columns=20)
        self.assertEqual(call("terminal.wait_input", handle=terminal)["rows"], 5)
        call("terminal.write", handle=terminal, data="x")
        self.assertEqual(call("stream.read", handle=opened["stdout"])["data"], "x")
        self.assertEqual(call("terminal.signal", handle=terminal, signal=28)["group"],
                         call("terminal.inspect", handle=terminal)["group"])
        call("terminal.kill", handle=terminal, spare=call("process.members", handle=terminal)["members"])
        self.assertTrue(call("process.terminate", handle=terminal)["quiescent"])

    def use_a_shell(self, call):
        shell = call("shell.open")["shell"]
        call("shell.resize", handle=shell, rows=5, columns=20)
        for method, status in ("shell.interrupt", 130), ("shell.kill", 137):
            self.assertEqual(call("shell.run", handle=shell, command="cat")["state"], "waiting")
            self.assertEqual(call("shell.send", handle=shell, text="x\n")["state"], "waiting")
            reply = call(method, handle=shell)
            while reply["state"] != "done":
                reply = call("shell.wait", handle=shell)
            self.assertEqual(call("shell.wait", handle=shell)["exit_code"], status)
        self.assertIn("process", call("shell.spawn", handle=shell, argv=["true"]))
        for method in "shell.ports", "shell.screen", "shell.scrollback", "shell.terminate":
            call(method, handle=shell)

    def use_a_language_server(self, call):
        call("fs.write", path="a.c", text="int a = missing;\n")
        lsp = call("lsp.open", argv=["clangd"], edits=True, handled=["window/showMessageRequest"])["lsp"]
        uri = call("lsp.open_document", handle=lsp, path="a.c")["uri"]
        self.assertIn("missing", call("lsp.diagnostics", handle=lsp, path="a.c")["diagnostics"])
        call("lsp.next", handle=lsp)
        call("lsp.notify", handle=lsp, method="$/setTrace", params={"value": "off"})
        edit = call("lsp.request", handle=lsp, method="textDocument/rename",
                    params={"textDocument": {"uri": uri}, "position": {"line": 0, "character": 4}, "newName": "b"})
        self.assertIn("+int b", call("lsp.apply", handle=lsp, edit=edit["result"])["diff"])
        call("lsp.respond", handle=lsp, id="1", result="null")
        call("lsp.close_document", handle=lsp, path="a.c")
        call("lsp.shutdown", handle=lsp)

    def use_the_sandbox(self, call):
        call("sandbox.allow_host", host="b.example", policy={"allow_hosts": ["a.example"]})
        self.assertEqual(call("sandbox.denied_hosts")["denials"], [])
        path = f"{self.directory}/x"
        denials = call("sandbox.infer_denials", output=f"touch: cannot touch '{path}': Permission denied\n",
                       policy={"mode": "read_only"})["denials"]
        self.assertEqual(denials, [{"kind": "write", "target": path, "inferred": True}])

    def use_ports(self, call):
        self.assertEqual(call("process.ports", handle=call("process.spawn", argv=["sleep", "60"])["process"])["ports"], [])
        with socket.create_server(("127.0.0.1", 0)) as server:
            call("port.check", port=server.getsockname()[1])
            call("stream.write", handle=call("port.connect", port=server.getsockname()[1])["stream"], data="x")
            with server.accept()[0] as connection:
                self.assertEqual(connection.recv(1), b"x")
        call("fs.write", path="no-socket", text="")
        forward = call("port.forward", path="no-socket")["forward"]
        with socket.socket() as client:
            client.connect_ex(("127.0.0.1", self.last_result["port"]))
            self.assertEqual(call("forward.next", handle=forward)["count"], 1)
        call("forward.drain", handle=forward)

    def use_other_worlds(self, call):
        self.assertEqual(call("remote.link", handle=call("remote.open", carrier=CARRIER)["world"])["state"], "up")
        world = call("delayed.open", handle=call("local.open")["world"])["world"]
        call("delayed.hold", handle=world, points="before", name="fs.stat")
        pending = [self.client.start("fs.stat", handle=world, path=".") for _ in range(2)]
        held = call("delayed.held", handle=world, at_least=2)["held"]
        call("delayed.fail", handle=world, id=held[0]["id"], code="io")
        call("delayed.release", handle=world)
        self.assertEqual(["error" in self.client.answer(each) for each in pending], [True, False])
        call("delayed.inject", handle=world, points="after", code="io")
        call("delayed.disconnect", handle=world)

    def test_every_method_fits_its_schema_on_every_kind_of_world(self):
        for described in SCHEMA.values():
            jsonschema.Draft202012Validator.check_schema(described["params"])
            jsonschema.Draft202012Validator.check_schema(described["result"])
        for options in [], ["--delay", "1"], ["--via", shlex.join(CARRIER)]:
            self.client, self.called = self.open(*options, "rpc"), set()
            self.assertEqual(sorted(self.call("world.methods")["methods"]), sorted(SCHEMA))
            self.call("world.info")
            for name in dir(self):
                if name.startswith("use_"):
                    getattr(self, name)(self.call)
            self.call("world.shutdown")
            self.assertEqual(set(SCHEMA) - self.called, set(), "each of these needs a call here")
