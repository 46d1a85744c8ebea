"""An agent's tool layer on the Python package: each tool takes a model's arguments and gives it text.

    python3 agent_tools.py [SSH-HOST]
"""
import sys

import execworld


def describe(reply: execworld.types.ShellReply) -> str:
    return reply.output + {
        "done": f"[exit {reply.exit_code}]",
        "waiting": f"[{reply.program} waits for input]",
        "running": "[still running]",
        "exited": "[the shell has exited]",
    }[reply.state]


class Tools:
    def __init__(self, world: execworld.World) -> None:
        self.world = world
        self.shell = world.shell()
        self.seen: dict[str, str | None] = {}  # The version of each file, as the model last saw it.

    def bash(self, command: str) -> str:
        return describe(self.shell.run(command, timeout=60))

    def type(self, text: str) -> str:
        return describe(self.shell.send(text, timeout=60))

    def read(self, path: str) -> str:
        content = self.world.fs.read(path)
        self.seen[path] = content.version
        return content.text

    def edit(self, path: str, old_text: str, new_text: str) -> str:
        self.seen[path] = self.world.fs.edit(path, old_text, new_text, if_version=self.seen.get(path)).version
        return "edited"

    def use(self, name: str, **arguments: str) -> str:
        """A failure's message names its cause, which is what the model needs in order to go on."""
        try:
            return str(getattr(self, name)(**arguments))
        except execworld.ExecworldError as error:
            return f"[{error.code}] {error}"


with execworld.open(sandbox="workspace-write", ssh=sys.argv[1] if sys.argv[1:] else None) as opened:
    tools = Tools(opened)
    print(tools.use("bash", command='read -p "Word? " word; echo $word >word.txt'))
    print(tools.use("type", text="one\n"))
    print(tools.use("read", path="word.txt"))
    print(tools.use("edit", path="word.txt", old_text="one", new_text="two"))
    tools.use("bash", command="echo three >>word.txt")
    print(tools.use("edit", path="word.txt", old_text="two", new_text="four"))
