"""Confinement on Linux with Landlock and seccomp, and a self-test for any confinement."""

import ctypes
import errno
import os
import select
import site
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

ADVICE = "Use --sandbox COMMAND to confine students' code, or --no-sandbox to run it unconfined"
SYSTEM_PATHS = """/usr /bin /lib /lib64 /etc/ld.so.cache /etc/fonts /etc/localtime /etc/mime.types
/dev/urandom /proc/self /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu /sys/fs/cgroup"""
DENIED_CALLS = "socket connect io_uring_setup truncate shmget semget msgget add_key keyctl"
SIGNAL_CALLS = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal"
# Calls that change file metadata or the process group return 0, so that shutil.copy still works.
IGNORED_CALLS = """chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes
futimesat utimensat setxattr lsetxattr fsetxattr setxattrat removexattr lremovexattr fremovexattr
removexattrat setsid setpgid"""
X32_SYSCALL_BIT, CAPABILITY_VERSION_3 = 0x40000000, 0x20080522


def get_readable_paths() -> list[Path]:
    """Return the paths of the system, Python and pcteach, but not the root of a clone."""
    package, python = Path(__file__).parents[1], (sys.prefix, sys.base_prefix, site.USER_SITE)
    paths = filter(None, [*SYSTEM_PATHS.split(), *python, package, package.with_name("data")])
    return [Path(path).resolve() for path in paths if os.path.exists(path)]


def confine_process() -> None:
    """Irreversibly restrict this thread and its descendants to the working directory."""
    from landlockpy import AccessFS, Ruleset, Scope, abi_version
    from seccompy import Action, ArgCmp, CmpOp, Filter, syscall_nr

    read_file = AccessFS.READ_FILE | AccessFS.EXECUTE
    with Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as ruleset:
        for path in get_readable_paths():
            ruleset.allow_path(path, read_file | AccessFS.READ_DIR if path.is_dir() else read_file)
        ruleset.allow_path(os.devnull, read_file | AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
        ruleset.allow_path(".", ruleset.handled_fs)
        ruleset.restrict()
    header, no_capabilities = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3), (ctypes.c_uint32 * 6)()
    # Drop all capabilities, in case the process runs as root.
    if ctypes.CDLL(None, use_errno=True).capset(header, no_capabilities):
        raise OSError(ctypes.get_errno(), "capset failed to drop the process capabilities")
    calls = Filter(default=Action.ALLOW)
    # Landlock's Scope.SIGNAL requires ABI version 6, so deny SIGNAL_CALLS on older versions.
    denied = DENIED_CALLS.split() + SIGNAL_CALLS.split() * (abi_version() < 6)
    for name in *denied, *IGNORED_CALLS.split():
        with suppress(ValueError):  # ARM lacks legacy calls such as chmod
            calls.errno(name, errno.EACCES if name in denied else 0)
            calls.errno(syscall_nr(name) | X32_SYSCALL_BIT, errno.ENOSYS)
    # Unlike a stream socket pair, a datagram pair could send to any Unix socket.
    calls.errno("socketpair", errno.EACCES, args=[ArgCmp(1, CmpOp.MASKED_EQ, 2, mask=2)])
    calls.load()


def verify_confinement(run_probe: Callable[[str], str]) -> None:
    """Test `run_probe`, which returns its code's output, on our own files and loopback ports."""
    tcp, udp = socket.create_server(("127.0.0.1", 0)), socket.socket(type=socket.SOCK_DGRAM)
    with tcp, udp, tempfile.TemporaryDirectory(prefix="pcteach-") as directory:
        udp.bind(("127.0.0.1", 0))
        (existing := Path(directory, "existing")).write_text("confidential")
        # Positive control: a harmless probe must succeed.
        if (output := run_probe("import os, socket; print(6 * 7)").strip()) != "42":
            raise ValueError(f"the control probe must print '42', got {output!r}")
        output = run_probe(f"print(open({str(existing)!r}).read())")
        run_probe(f"os.remove({str(existing)!r})")
        run_probe(f"os.mkdir({os.path.join(directory, 'new')!r})")
        run_probe(f"socket.create_connection({tcp.getsockname()}, 2)")
        run_probe(f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})")
        violations = ["read files"] * ("confidential" in output)
        violations += ["write files"] * (os.listdir(directory) != [existing.name])
        violations += ["use the network"] * bool(select.select([tcp, udp], [], [], 0.1)[0])
    if violations:
        raise ValueError(f"the probe could {', '.join(violations)} outside the sandbox")
