"""Builds the wheel, which holds the package and the static `execworld` files.

pip calls `build_wheel` when it installs from a checkout. scripts/package runs this as a script:

    backend.py DIRECTORY    writes a wheel there for each execworld-linux-* that is there
"""
import base64
import hashlib
import json
import os
import pathlib
import subprocess
import sys
import tempfile
import zipfile

HERE = pathlib.Path(__file__).resolve().parent
ROOT = HERE.parents[1]
ABOUT = json.loads((ROOT / "package.json").read_text())


def record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def write_wheel(files: pathlib.Path, architecture: str, directory: pathlib.Path) -> str:
    # The files are static, so they suit any C library.
    platforms = [f"manylinux_2_17_{architecture}", f"musllinux_1_1_{architecture}"]
    stem = f"execworld-{ABOUT['version']}"
    info = f"{stem}.dist-info"
    content = {f"execworld/{path.name}": path.read_bytes() for path in sorted((HERE / "execworld").glob("*.*"))}
    content |= {f"execworld/bin/{path.name}": path.read_bytes() for path in sorted(files.glob("execworld-linux-*"))}
    content[f"{info}/LICENSE"] = (ROOT / "LICENSE").read_bytes()
    content[f"{info}/NOTICES"] = (files / "execworld-NOTICES.txt").read_bytes()
    content[f"{info}/entry_points.txt"] = b"[console_scripts]\nexecworld = execworld.__main__:main\n"
    content[f"{info}/METADATA"] = (
        f"Metadata-Version: 2.1\nName: execworld\nVersion: {ABOUT['version']}\nSummary: {ABOUT['description']}\n"
        "License: MIT\nRequires-Python: >=3.10\nDescription-Content-Type: text/markdown\n\n"
    ).encode() + (HERE / "README.md").read_bytes()
    tags = "".join(f"Tag: py3-none-{platform}\n" for platform in platforms)
    content[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: execworld\nRoot-Is-Purelib: false\n{tags}".encode()
    record = "".join(record_line(name, data) for name, data in content.items())
    content[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    wheel = f"{stem}-py3-none-{'.'.join(platforms)}.whl"
    with zipfile.ZipFile(directory / wheel, "w") as archive:
        for name, data in content.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if "/bin/" in name else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    architecture = os.uname().machine
    with tempfile.TemporaryDirectory() as files:
        subprocess.run([ROOT / "scripts/package", "--only-files", "--arch", architecture, files], check=True)
        return write_wheel(pathlib.Path(files), architecture, pathlib.Path(wheel_directory))


if __name__ == "__main__":
    out = pathlib.Path(sys.argv[1])
    for server in out.glob("execworld-linux-*"):
        write_wheel(out, server.name.removeprefix("execworld-linux-"), out)
