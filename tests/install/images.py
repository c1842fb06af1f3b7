"""The Dockerfile's images, built by buildah in a store of their own.

Nothing is pulled. Debian with its own Python stands in for python:3.11-slim, and BusyBox with this
machine's nginx for nginx:1.30-alpine.
"""

import os
import re
import shutil
import ssl
import subprocess
import sys
from pathlib import Path

from tests.support.stack import PATH, missing_programs

DEBIAN_RELEASE = "bookworm"  # Its Python is 3.11.
_PROGRAMS = ("buildah", "busybox", "curl", "debootstrap", "ip", "qemu-x86_64-static")
_PIP_SETTINGS = ("index-url", "proxy", "trusted-host", "default-timeout", "timeout")
NAME_SERVER = "192.0.2.1"
_CERTIFICATES = "/etc/pip.crt"


def run(*command: object, **options) -> str:
    words = list(map(str, command))
    environment = os.environ | {"PATH": PATH}
    done = subprocess.run(words, capture_output=True, encoding="utf-8", env=environment, **options)
    assert done.returncode == 0, f"{words}\n{done.stdout}{done.stderr}"
    return done.stdout


def unmet_needs() -> list[str]:
    unmet = missing_programs() + [name for name in _PROGRAMS if not shutil.which(name, path=PATH)]
    if not shutil.which("apt-get") or not _debian_mirror():
        return [*unmet, "Debian, after `apt-get update`"]
    if os.geteuid() or subprocess.call(["unshare", "--mount", "--net", "true"]):
        unmet.append("root's right to make namespaces")
    return unmet


class Images:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        store = f"--root={folder / 'store'}", f"--runroot={folder / 'running'}"
        self.buildah = ["buildah", "--storage-driver=vfs", *store]
        self.roots: dict[str, Path] = {}
        """By target, the files of the one container that all its commands share."""

    def build(self, clone: Path, targets: list[str]) -> None:
        for base in set(re.findall(r"(?m)^FROM (\S+)", (clone / "Dockerfile").read_text())):
            self._make_stand_in(base)
        for target in targets:
            options = "--isolation=chroot", "--pull-never", f"--target={target}", f"--tag={target}"
            run(*self.buildah, "build", *options, *self._pip_volumes(), clone)
            self.roots[target] = self._new_container(target, target)

    def _new_container(self, name: str, image: str) -> Path:
        run(*self.buildah, "from", "--pull-never", f"--dns={NAME_SERVER}", f"--name={name}", image)
        return Path(run(*self.buildah, "mount", name).strip())

    def _make_stand_in(self, base: str) -> None:
        fill = {"python:3.11-slim": _fill_with_python, "nginx:1.30-alpine": _fill_with_nginx}
        fill[base](self._new_container("stand-in", "scratch"))
        path = "PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
        run(*self.buildah, "config", f"--env={path}", "--env=LANG=C.UTF-8", "stand-in")
        run(*self.buildah, "commit", "--rm", "stand-in", base)

    def _pip_volumes(self) -> list[str]:
        """pip reaches its index as it does outside. What is mounted stays out of the image."""
        listed = run(sys.executable, "-m", "pip", "config", "list")
        # A setting from the environment is listed first, and wins.
        given = dict(reversed(re.findall(r"(?m)^(?::env:|global|install)\.(\S+)='(.*)'", listed)))
        settings = {name: given[name] for name in _PIP_SETTINGS if name in given}
        lines = [f"{name} = {value}\n" for name, value in settings.items()]
        (self.folder / "pip.conf").write_text(f"[global]\ncert = {_CERTIFICATES}\n{''.join(lines)}")
        certificates = given.get("cert") or ssl.get_default_verify_paths().cafile
        return [
            f"--volume={self.folder / 'pip.conf'}:/etc/pip.conf:ro",
            f"--volume={certificates}:{_CERTIFICATES}:ro",
        ]


def _debian_mirror() -> str:
    listed = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian")
    return listed.partition("\n")[0]


def _fill_with_python(root: Path) -> None:
    options = "--variant=minbase", "--include=python3-venv"
    run("debootstrap", *options, DEBIAN_RELEASE, root, _debian_mirror(), umask=0o022)
    (root / "usr/local/bin/python").symlink_to("/usr/bin/python3")
    # What tells of this machine, and what would only be copied with every layer.
    for name in ("etc/apt/sources.list", "etc/hostname", "etc/resolv.conf"):
        (root / name).write_text("")
    for name in ("var/cache/apt", "var/lib/apt/lists", "var/log", "usr/share/doc"):
        shutil.rmtree(root / name)


def _fill_with_nginx(root: Path) -> None:
    for name in ("bin", "etc", "lib", "tmp"):
        (root / name).mkdir()
    for name in ("busybox", "nginx"):
        program = Path(shutil.which(name, path=PATH)).resolve()
        shutil.copy(program, root / "bin" / name)
        libraries = run("ldd", program)
        for library in re.findall(r"=> (/\S+)", libraries):
            # Both may need one library, and nginx's own copy is the newer.
            shutil.copy(library, root / "lib")
        [loader] = re.findall(r"(?m)^\s+/(\S+)", libraries)
        (root / loader).parent.mkdir(exist_ok=True)
        shutil.copy(f"/{loader}", root / loader)
    run("chroot", root, "/bin/busybox", "--install", "-s", "/bin")
    (root / "etc/passwd").write_text("root:x:0:0::/root:/bin/sh\nnginx:x:101:101::/:/bin/false\n")
    (root / "etc/group").write_text("root:x:0:\nnginx:x:101:\n")
    run("chmod", "-R", "a+rX", root)
