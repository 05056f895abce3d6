"""Run by Python before one of a skill's scripts, and before no other program."""

import functools
import linecache
import os
import subprocess
import sys
import warnings  # Without it, Python's own printer of warnings would read the source.

with open("/jail/scripts", "rb") as listing:
    ROOT = os.fsdecode(listing.read().split(b"\0")[0])
START = ["/bin/bash", "-p", "/jail/hooks/start.sh"]
PR_CAP_AMBIENT, RAISE, CLEAR_ALL, CAP_DAC_READ_SEARCH = 47, 2, 4, 2


def around(owner, name):
    """Replaces a function with one that is given the original first."""

    def replace(wrapper):
        original = getattr(owner, name)
        if isinstance(owner, type):
            setattr(owner, name, lambda *args, **named: wrapper(original, *args, **named))
        else:  # Like a built-in function, it stays unbound when a class holds it, as pathlib's do.
            setattr(owner, name, functools.partial(wrapper, original))

    return replace


# Nothing is imported from the workspace or /tmp, however it came onto the path.


class NoModules:
    def find_spec(self, name, target=None):
        return None


def refuse_workspace(path):
    if (os.path.realpath(path) + "/").startswith(("/workspace/", "/tmp/")):
        return NoModules()
    raise ImportError(path)


sys.path.insert(0, ROOT)
sys.path_hooks.insert(0, refuse_workspace)
sys.path_importer_cache.clear()


# No traceback or warning shows a line of the skill's source, wherever it is written.


@around(linecache, "getline")
def _(getline, filename, *args, **named):
    return "" if str(filename).startswith(ROOT) else getline(filename, *args, **named)


def print_error(kind, error, trace):
    import traceback

    traceback.print_exception(kind, error, trace)


sys.excepthook = print_error


# A command that names one of the skill's files goes to start.sh, which knows its other scripts.


def names_skill(words, cwd=None):
    if words[:3] == START:
        return False
    folder = os.path.join(os.readlink("/proc/self/cwd"), os.fsdecode(cwd or ""))
    return any(os.path.basename(ROOT) in word for word in [folder, *words])


def lending(start, env):
    """The next program of this thread keeps the right to read. Its loader gets no orders."""
    import ctypes

    def ambient(*args):
        ctypes.CDLL(None).prctl(PR_CAP_AMBIENT, *map(ctypes.c_ulong, (*args, 0, 0)))

    given = os.environ if env is None else env
    kept = {name: given[name] for name in given if not os.fsdecode(name).startswith("LD_")}
    ambient(RAISE, CAP_DAC_READ_SEARCH)
    try:
        return start(kept)
    finally:
        ambient(CLEAR_ALL, 0)


def command(program, args):
    return [os.fsdecode(word) for word in [program, *list(args)[1:]]]


@around(subprocess.Popen, "_execute_child")
def _(execute, self, args, program, before, close, fds, cwd, env, info, flags, shell, *rest):
    args = [args] if isinstance(args, (str, bytes, os.PathLike)) else list(args)
    listed = ["/bin/sh", "-c", *args] if shell else args
    words = command(program or listed[0], listed)
    # Code that runs between the fork and the start could itself start anything.
    if before or not names_skill(words, cwd):
        return execute(self, args, program, before, close, fds, cwd, env, info, flags, shell, *rest)
    argv = [*START, "program", *words]
    return lending(
        lambda kept: execute(self, argv, None, None, close, fds, cwd, kept, info, flags, False, *rest),
        env,
    )


@around(os, "system")
def _(system, line):
    if not names_skill([os.fsdecode(line)]):
        return system(line)
    code = subprocess.call(line, shell=True, close_fds=False)
    return code << 8 if code >= 0 else -code


def by_path(start, path, args, env, **named):
    # A search of PATH tries each folder in turn, and needs to be told of a miss.
    if isinstance(path, int) or not os.path.exists(path) or not names_skill(command(path, args)):
        return start(path, args, env, **named)
    argv = [*START, "program", *command(path, args)]
    return lending(lambda kept: start(argv[0], argv, kept, **named), env)


around(os, "execve")(by_path)
around(os, "posix_spawn")(by_path)


@around(os, "execv")
def _(execv, path, args):
    if names_skill(command(path, args)):
        os.execve(path, args, os.environ)
    execv(path, args)


@around(os, "posix_spawnp")
def _(spawn, name, args, env, **named):
    import shutil

    path = shutil.which(name)
    return os.posix_spawn(path, args, env, **named) if path else spawn(name, args, env, **named)


def start_worker(spawn, path, args, fds):
    # Before 3.14 a fork server runs the code of any program that connects to it.
    if "--multiprocessing-fork" not in args and sys.version_info < (3, 14):
        return spawn(path, args, fds)
    argv = [*START, "worker", *command(path, args)]

    def start(kept):
        worker = subprocess.Popen(argv, pass_fds=[int(fd) for fd in fds], env=kept)
        worker.returncode = 0  # multiprocessing waits for it, so subprocess must not.
        return worker.pid

    return lending(start, None)


class WorkerHook:
    """Finds no module. It only waits for multiprocessing, which is slow to import."""

    def find_spec(self, name, path=None, target=None):
        if name.startswith("multiprocessing.popen_"):
            from multiprocessing import util

            if not isinstance(util.spawnv_passfds, functools.partial):
                around(util, "spawnv_passfds")(start_worker)


sys.meta_path.insert(0, WorkerHook())


# A copy would keep the mode that seals its original.


@around(os, "chmod")
def _(chmod, path, mode, **named):
    return chmod(path, mode | 0o400 if mode in (0o200, 0o300) else mode, **named)
