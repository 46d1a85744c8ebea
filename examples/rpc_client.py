"""Drives a world from plain Python: rpc_client.py EXECWORLD [WORLD OPTIONS...]"""
import json
import subprocess
import sys
from typing import Any

server = subprocess.Popen([*sys.argv[1:], "rpc"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def call(name: str, /, **params: Any) -> Any:
    assert server.stdin and server.stdout
    request = {"jsonrpc": "2.0", "id": 1, "method": name, "params": params}
    server.stdin.write(json.dumps(request).encode() + b"\n")
    server.stdin.flush()
    answer = json.loads(server.stdout.readline())
    if "error" in answer:
        raise RuntimeError(answer["error"]["message"])
    return answer["result"]


print(call("run", command="echo hello")["out"]["data"], end="")

call("fs.write", path="demo.c", text="int answer = 41;\nint main(void) { return answer; }\n")
print("edited", call("fs.edit", path="demo.c", old_text="41", new_text="42")["replacements"])

shell = call("shell.open")["handles"]["shell"]
call("shell.run", handle=shell, command="cc demo.c -o demo")
print("exit", call("shell.run", handle=shell, command="./demo")["exit_code"])

clangd = call("lsp.open", argv=["clangd"])["handles"]["lsp"]
uri = call("lsp.open_document", handle=clangd, path="demo.c")["uri"]
reply = call("lsp.request", handle=clangd, method="textDocument/documentSymbol",
             params={"textDocument": {"uri": uri}})
print(*(symbol["name"] for symbol in json.loads(reply["result"])))

server.communicate()  # Closing its input ends the shell, clangd and all that they started.
