#!/usr/bin/env python3
"""Presses Tab in the real shells, and looks at the line that results."""
import os
import pathlib
import pty
import select
import shutil
import subprocess
import tempfile
import unittest

EXECWORLD = pathlib.Path(os.environ["EWT_EXECWORLD"])

# What is typed after `execworld `, and what one Tab makes of it.
CASES = [
    ("sear", "search"),
    ("help sear", "help search"),
    ("--workspace run sear", "--workspace run search"),
    ("--via 'ssh box' sear", "--via ssh box search"),
    ("--allow-host a.example:443 sear", "--allow-host a.example:443 search"),
    ("--hide-c", "--hide-credentials"),
    ("search --files-w", "search --files-with-matches"),
    ("read --files-w", "read --files-w"),
    ("read --hide-c", "read --hide-credentials"),
    ("--sandbox wo", "--sandbox workspace-write"),
    ("--sandbox=wo", "--sandbox=workspace-write"),
    ("--sandbox=full sear", "--sandbox=full search"),
    ("find --sort mt", "find --sort mtime"),
    ("lsp --server clangd ref", "lsp --server clangd references"),
    ("read notes.", "read notes.txt"),
    ("read tw", "read two words"),
    ("--hide=notes.", "--hide=notes.txt"),
    ("patch -nd note", "patch -nd notebooks"),
    ("run --timeout notes.", "run --timeout notes."),
    ("info notes.", "info notes."),
    ("run -- execwor", "run -- execworld"),
    ("run cat --hide-c", "run cat --hide-c"),
    ("run cat notes.", "run cat notes.txt"),
]


class Completions(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.home = pathlib.Path(directory.name)
        for name in ("bin", "notebooks", "functions", ".local/share/fish/generated_completions"):
            (self.home / name).mkdir(parents=True)
        for name in ("notes.txt", "two words"):
            (self.home / name).touch()
        (self.home / "bin/execworld").symlink_to(EXECWORLD)

    def read_until(self, terminal: int, mark: bytes) -> None:
        seen = b""
        while mark not in seen:
            self.assertTrue(select.select([terminal], [], [], 30)[0], seen)
            seen += os.read(terminal, 65536)

    def check(self, argv: list[str], setup: str, cases: list[tuple[str, str]]) -> None:
        if not shutil.which(argv[0]):
            self.skipTest(f"no {argv[0]}")
        terminal, far = pty.openpty()
        env = {"HOME": str(self.home), "PATH": f"{self.home}/bin:/usr/bin:/bin", "TERM": "xterm"}
        with subprocess.Popen(["setsid", "--ctty", *argv], stdin=far, stdout=far, stderr=far,
                              cwd=self.home, env=env):
            os.close(far)
            try:
                # Ctrl-A and Ctrl-E make each completed line the arguments of an echo.
                lines = [f"execworld {typed}\t\x01echo \x05 >> lines" for typed, _ in cases]
                for number, line in enumerate([setup, *lines]):
                    os.write(terminal, f"{line}; echo end''{number}.\n".encode())
                    self.read_until(terminal, f"end{number}.".encode())
            finally:
                os.close(terminal)
        got = [line.rstrip("/") for line in (self.home / "lines").read_text().splitlines()]
        self.assertEqual(got, [f"execworld {wanted}" for _, wanted in cases])

    def test_bash_completes_commands_options_values_and_paths(self) -> None:
        self.check(["bash", "--norc"], "source <(execworld completions bash)", CASES)

    def test_zsh_completes_commands_options_values_and_paths(self) -> None:
        self.check(["zsh", "-f"], "execworld completions zsh > functions/_execworld; bindkey -e; "
                   "fpath+=~/functions; autoload compinit; compinit -uD", CASES)

    def test_zsh_can_source_the_script(self) -> None:
        self.check(["zsh", "-f"], "bindkey -e; autoload compinit; compinit -uD; "
                   "source <(execworld completions zsh)", CASES[:1])

    def test_fish_completes_commands_options_values_and_paths(self) -> None:
        self.check(["fish"], "set fish_autosuggestion_enabled 0; execworld completions fish | source", CASES)

    def test_another_shell_is_refused_by_name(self) -> None:
        result = subprocess.run([EXECWORLD, "completions", "tcsh"], capture_output=True, text=True)
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        self.assertIn("'tcsh'", result.stderr)


unittest.main()
