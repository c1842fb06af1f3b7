"""The Dockerfile without Docker: each stage is a folder, and each step runs in it by chroot.

This machine's own /usr, with Debian's Python, stands in for every base image.
"""

import os
import re
import shlex
import subprocess
from pathlib import Path

_FROM_ETC = "group hosts login.defs nsswitch.conf passwd pip.conf resolv.conf ssl/certs"
# pip has to reach its index as it does outside.
_PASSED_ON = re.compile(r"PIP_\w+|SSL_\w+|\w+_proxy", re.IGNORECASE)
# The mounts are private, and end with the step.
_ENTER = """
mount --bind -o ro /usr usr
mount --bind local usr/local
mount --rbind /dev dev
mount --rbind /proc proc
exec chroot --userspec="$0" . env --chdir="$@"
"""


class Stage:
    def __init__(self, root):
        self.root, self.user, self.folder = root, "0", "/"
        self.environment = {"PATH": "/usr/local/bin:/usr/sbin:/usr/bin", "LANG": "C.UTF-8"}
        for name in ("dev", "etc/ssl", "home", "local/bin", "opt", "proc", "root", "tmp", "usr"):
            (root / name).mkdir(parents=True)
        (root / "tmp").chmod(0o1777)
        for name in ("bin", "lib", "lib64", "sbin"):
            (root / name).symlink_to(f"usr/{name}")
        (root / "local/bin/python").symlink_to("/usr/bin/python3")
        for source in filter(Path.exists, (Path("/etc", name) for name in _FROM_ETC.split())):
            subprocess.run(["cp", "-rL", source, self.path(source)], check=True)

    def path(self, inside):
        return self.root / Path(self.folder, inside).relative_to("/")

    def run(self, script, user=None):
        """What it prints. Docker gives a user that it doesn't know the group 0 and the home /."""
        user = user or self.user
        accounts = [line.split(":") for line in self.path("/etc/passwd").read_text().splitlines()]
        group, home = next(((row[3], row[5]) for row in accounts if row[2] == user), ("0", "/"))
        passed = {name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)}
        enter = ["unshare", "--mount", "sh", "-ec", _ENTER, f"{user}:{group}", self.folder]
        done = subprocess.run(
            [*enter, "sh", "-c", script],
            cwd=self.root,
            env=passed | self.environment | {"HOME": home},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert done.returncode == 0, f"{script}\n{done.stdout}"
        return done.stdout

    def copy(self, source, target, owner=None):
        """Modes are kept, as by COPY."""
        path = self.path(target) / source.name if target.endswith("/") else self.path(target)
        path.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["cp", "-a", source, path], check=True)
        if owner:
            subprocess.run(["chown", "-hR", f"{owner}:{owner}", path], check=True)


def build(clone, folder):
    """The finished stages, by name."""
    context, stages = _context(clone, folder / "context"), {}
    steps = re.sub(r"(?m)^#.*\n|\\\n", "", (clone / "Dockerfile").read_text())
    for line in filter(None, steps.splitlines()):
        match shlex.split(line):
            case ["FROM", _, "AS", name]:
                stage = stages[name] = Stage(folder / name)
            case ["RUN", *_]:
                stage.run(line.removeprefix("RUN "))
            case ["COPY", source, target]:
                stage.copy(context / source, target)
            case ["COPY", option, source, target] if option.startswith("--chown="):
                stage.copy(context / source, target, option.removeprefix("--chown="))
            case ["COPY", option, source, target] if option.startswith("--from="):
                stage.copy(stages[option.removeprefix("--from=")].path(source), target)
            case ["ENV", *pairs]:
                for name, value in (pair.split("=", 1) for pair in pairs):
                    stage.environment[name] = value.replace("$PATH", stage.environment["PATH"])
            case ["USER", user]:
                stage.user = user
            case ["WORKDIR", inside]:
                stage.folder = inside
            case ["CMD" | "EXPOSE", *_]:
                pass
            case _:
                raise ValueError(f"can't replay this step: {line}")
    return stages


def _context(clone, folder):
    """Only what .dockerignore lets through."""
    for name in re.findall(r"(?m)^!(.*)", (clone / ".dockerignore").read_text()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["cp", "-a", clone / name, folder / name], check=True)
    return folder
