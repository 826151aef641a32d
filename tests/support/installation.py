"""An installed Keel, and the things that tests do with one."""

import fcntl
import functools
import hashlib
import json
import shlex
import shutil
from pathlib import Path

from support import TESTS
from support.processes import output, run, start

WARNINGS = ["-Wall", "-Wextra", "-Werror"]


class Keel:
    def __init__(self, prefix, cache):
        self.prefix = Path(prefix).resolve()
        self.bin = self.prefix / "bin"
        self.mpiexec = self.bin / "mpiexec"
        self.mpicc = self.bin / "mpicc"
        self.cache = cache

    def query(self, name):
        """The words that mpicc gives for -showme:NAME."""
        return shlex.split(output(self.mpicc, f"-showme:{name}"))

    @functools.cached_property
    def lib(self):
        return Path(self.query("libdirs")[0])

    @property
    def plugins(self):
        return self.lib / "keel" / "plugins"

    @functools.cached_property
    def sanitizer_flags(self):
        """Empty unless this is a sanitizer build."""
        return [flag for flag in self.query("compile") if flag.startswith("-fsanitize")]

    @functools.cached_property
    def is_portable(self):
        return b"memfd_create" not in (self.lib / "libkeel-core.so.1").read_bytes()

    def compile(self, source, *flags, mpi=True):
        """Builds a C file, once a session, and gives the result. Without `mpi` it still finds
        Keel's headers and libraries, but links only those that `flags` name."""
        key = hashlib.sha256(repr((str(self.prefix), flags, mpi)).encode())
        key.update(Path(source).read_bytes())
        target = self.cache / key.hexdigest()[:16] / Path(source).stem
        target.parent.mkdir(exist_ok=True)

        with open(target.parent / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not target.exists():
                compiler = [self.mpicc] if mpi else self._plain_compiler
                common = ["-std=c11", "-D_GNU_SOURCE", "-O1", "-g", "-pthread", *WARNINGS]
                output(
                    *compiler, *common, f"-I{TESTS / 'mpi'}", source, "-o", target, *flags, "-lm"
                )
        return target

    @functools.cached_property
    def _plain_compiler(self):
        link = [flag for flag in self.query("link") if not flag.startswith("-l")]
        return [*self.query("command"), *self.query("compile"), *link]

    def job(self, ranks, *command, settings=(), **options):
        """Runs `mpiexec -n RANKS COMMAND` to its end. `options` are those of processes.run."""
        return run(*self._job_command(ranks, command, settings), **options)

    def start_job(self, ranks, *command, settings=(), **options):
        return start(*self._job_command(ranks, command, settings), **options)

    def _job_command(self, ranks, command, settings):
        return [self.mpiexec, "-n", ranks, *_set_options(settings), *command]

    def info(self, *settings, **options):
        """What keel-info --json says, with "plugins" and "settings" as dictionaries by name."""
        result = run(self.bin / "keel-info", "--json", *_set_options(settings), **options)
        report = json.loads(result.stdout)
        assert (result.returncode, result.stderr) == (1 if report["errors"] else 0, "")

        report["plugins"] = {f"{each['kind']}.{each['name']}": each for each in report["plugins"]}
        report["settings"] = {each["name"]: each for each in report["settings"]}
        return report

    def copy_to(self, prefix):
        shutil.copytree(self.prefix, prefix, symlinks=True)
        return Keel(prefix, self.cache)


def _set_options(settings):
    return [word for setting in settings for word in ("--set", setting)]
