"""The C compiler of the build and of ``%%cython`` cells: the system's, or else Zig's from PyPI.

``zig cc`` is clang with the C library of every platform, so it also cross-compiles wheels.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

from setuptools import Extension
from setuptools.errors import CompileError, PlatformError

# Zig's name for the platform of each wheel.
TARGETS = {
    "win_amd64": "x86_64-windows-gnu",
    "macosx_11_0_arm64": "aarch64-macos.11.0",
    "macosx_10_15_x86_64": "x86_64-macos.10.15",
    "manylinux_2_17_x86_64": "x86_64-linux-gnu.2.17",
    "manylinux_2_17_aarch64": "aarch64-linux-gnu.2.17",
}
HOST = sysconfig.get_platform().replace("-", "_")


def has_system_compiler() -> bool:
    if sys.platform == "win32":
        return False  # Microsoft's compiler lacks the flags and built-ins of the kernels
    if "CC" in os.environ:
        return True
    if sys.platform == "darwin":  # without Xcode's tools, clang is a stub that opens a dialog
        return subprocess.run(["/usr/bin/xcode-select", "-p"], capture_output=True).returncode == 0
    return shutil.which(sysconfig.get_config_var("CC").split()[0]) is not None


def find_python_headers() -> Path:
    """Return the directory of this Python's ``Python.h``."""
    directory, version = Path(sysconfig.get_path("include")), sysconfig.get_python_version()
    if not (directory / "Python.h").is_file():
        raise PlatformError(
            f"Python's headers are missing: install python{version}-dev (Debian, Ubuntu)"
            " or python3-devel (Fedora), and try again"
        )
    return directory


def compile_with_zig(module: Extension, output: Path, headers: Path, platform: str = HOST) -> None:
    """Compile and link `module` for `platform`, whose Python has its headers in `headers`."""
    zig = [sys.executable, "-m", "ziglang", "c++" if module.language == "c++" else "cc", "-O3"]
    zig += ["-mcpu=baseline"]  # Zig's default target is the CPU of the build machine
    if platform in TARGETS:
        zig += ["-target", TARGETS[platform]]

    flags = ["-g0", "-fPIC", "-fwrapv", *module.extra_compile_args]
    flags += [f"-I{directory}" for directory in [*module.include_dirs, headers]]
    flags += [f"-D{name}={1 if value is None else value}" for name, value in module.define_macros]
    link_flags = ["-shared", "-s", *module.extra_link_args]
    link_flags += [f"-L{directory}" for directory in module.library_dirs]
    link_flags += [f"-l{name}" for name in module.libraries]
    if platform.startswith("macosx"):
        link_flags += ["-Wl,-undefined,dynamic_lookup"]  # resolve the C API at load time
    if platform.startswith("win"):
        version = "3" if module.py_limited_api else sysconfig.get_config_var("py_version_nodot")
        flags += ["-DMS_WIN64"]
        link_flags += [str(headers.parent / "libs" / f"python{version}.lib")]

    def run_zig(*arguments: str | Path) -> None:
        if status := subprocess.run([*zig, *arguments]).returncode:
            raise CompileError(f"Zig could not compile {module.name} (exit status {status})")

    # Link separately, because a single command would rebuild libc for each instruction level.
    with TemporaryDirectory() as temporary_directory:
        objects = {
            source: Path(temporary_directory, f"{i}.o") for i, source in enumerate(module.sources)
        }
        for source, compiled in objects.items():
            run_zig("-c", source, "-o", compiled, *flags)
        run_zig(*objects.values(), "-o", Path(temporary_directory, output.name), *link_flags)
        output.parent.mkdir(parents=True, exist_ok=True)
        # Copy only the module, not the import library or debug files.
        shutil.copy(Path(temporary_directory, output.name), output)
