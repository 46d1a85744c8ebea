import os
import pathlib
import re
import shutil
import subprocess
import sys

import execworld
from support import PATIENCE, ROOT, WorldTest


class Manual(WorldTest):
    def offer_box(self):
        """Makes `ssh box` lead to a real sshd on a pipe, and gives the PATH under which it does."""
        box = self.directory / "box"
        (box / "bin").mkdir(parents=True)
        for key in ("host", "user"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", box / key], check=True)
        path = f"{box}/bin:{os.environ['PATH']}"
        (box / "sshd_config").write_text(
            f'HostKey {box}/host\nAuthorizedKeysFile {box}/user.pub\nStrictModes no\nUsePAM no\nPermitUserRC no\n'
            f'SetEnv "HOME={box}" "PATH={path}"\n')
        (box / "known_hosts").write_text("box " + (box / "host.pub").read_text())
        (box / "ssh_config").write_text(
            f"ProxyCommand /usr/sbin/sshd -i -f {box}/sshd_config\nIdentityFile {box}/user\nIdentityAgent none\n"
            f"UserKnownHostsFile {box}/known_hosts\nUpdateHostKeys no\nKexAlgorithms curve25519-sha256\n")
        (box / "bin/ssh").write_text(f'#!/bin/sh\nexec {shutil.which("ssh")} -F {box}/ssh_config "$@"\n')
        (box / "bin/ssh").chmod(0o755)
        (box / "bin/execworld").symlink_to(execworld.executable())
        if os.geteuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)  # As root, sshd insists on it.
        return path

    def test_the_tutorial_prints_what_it_shows_locally_sandboxed_and_through_ssh(self):
        page = (ROOT / "docs/tutorial.md").read_text()
        code, shown = ("".join(re.findall(rf"```{kind}\n(.*?)```", page, re.S)) for kind in ("python", "text"))
        project = self.directory / "project"
        project.mkdir()
        env = {**os.environ, "PATH": self.offer_box(), "HOME": str(self.directory),
               "PYTHONPATH": str(pathlib.Path(execworld.__file__).resolve().parents[1])}
        ran = subprocess.run([sys.executable, "-c", code], cwd=project, env=env, capture_output=True, text=True,
                             timeout=PATIENCE)
        self.assertEqual((ran.stderr, ran.stdout), ("", shown))
        self.assertIn("Hello", (self.directory / "box/tutorial/greet.sh").read_text())
        self.assertFalse((self.directory / "outside").exists())

    def test_the_examples_of_the_guides_print_what_their_comments_say(self):
        examples = [(page.name, source) for page in sorted((ROOT / "docs").glob("*.md")) if page.stem != "tutorial"
                    for source in re.findall(r"```python\n(.*?)```", page.read_text(), re.S) if "import execworld" in source]
        self.assertGreater(len(examples), 10)
        for name, source in examples:
            with self.subTest(name):
                self.setUp()
                program = self.host(source)
                printed = program.communicate(timeout=PATIENCE)[0]
                self.assertEqual(program.returncode, 0)
                self.assertEqual(printed.split(), " ".join(re.findall(r"print\(.*  # (.*)", source)).split())
