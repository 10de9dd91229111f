"""Compile each kernel once per instruction level; pcteach.kernels picks one at import."""

import os
import platform
import shutil
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import PlatformError
from setuptools.modified import newer_group

sys.path.insert(0, str(Path(__file__).parent))
from pcteach._utils import compiler
from pcteach._utils.cancellation import get_cpu_count

KERNEL_DIRECTORY = Path("pcteach/kernels")
HAS_BOUNDS_CHECKS = os.environ.get("PCTEACH_BOUNDSCHECK") == "1"
BUILD_DIRECTORY = Path("build", "checked" if HAS_BOUNDS_CHECKS else "unchecked")
# Cython's memoryview support code, compiled once and shared by all kernels.
MEMORYVIEWS = "pcteach.kernels._memoryviews"

# `make wheels` sets the target platform and its Python headers. The default target is the host.
WHEEL = os.environ.get("PCTEACH_WHEEL", "")
PLATFORM = WHEEL or compiler.HOST.replace("universal2", platform.machine())
USE_ZIG = bool(WHEEL) or not compiler.has_system_compiler()
try:
    HEADERS = Path(os.environ["PCTEACH_HEADERS"]) if WHEEL else compiler.find_python_headers()
except PlatformError as error:
    sys.exit(str(error))
# A universal2 Python targets two architectures, but the compiler flags are valid for only one.
if sys.platform == "darwin":
    os.environ.setdefault("ARCHFLAGS", f"-arch {platform.machine()}")

# Fused multiply-add rounds differently from Python, which would break exact agreement.
FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"]

# _cpu.pyx detects the same features. AArch64 always has SIMD, so its baseline level is vectorised.
AVX2 = ["-mavx2", "-mbmi", "-mbmi2", "-mpopcnt"]
AVX512 = [*AVX2, "-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl", "-mavx512vpopcntdq"]
LEVELS = {"baseline": []}
if PLATFORM.endswith(("x86_64", "amd64")) and not HAS_BOUNDS_CHECKS:
    LEVELS["avx2"] = AVX2
    if not PLATFORM.startswith("macosx"):
        LEVELS["avx512"] = [*AVX512, "-mprefer-vector-width=512"]


def create_extension(name: str, source: Path, flags: list[str]) -> Extension:
    return Extension(
        name,
        [source.as_posix()],
        include_dirs=[numpy.get_include(), str(KERNEL_DIRECTORY / "_include")],
        depends=[
            "setup.py",
            *(header.as_posix() for header in KERNEL_DIRECTORY.glob("_include/*.h")),
        ],
        extra_compile_args=FLAGS + flags,
        # With the stable ABI, a wheel also works on Python versions later than its headers.
        py_limited_api=bool(WHEEL),
        define_macros=[("Py_LIMITED_API", "0x030E0000")] if WHEEL else [],
    )


def create_level_extension(kernel: Extension, level: str) -> Extension:
    """Copy the generated C to another path, so that the levels do not share an object file."""
    source = Path(kernel.sources[0])
    for directory in (BUILD_DIRECTORY / level, KERNEL_DIRECTORY / level):
        directory.mkdir(exist_ok=True)
    copy = Path(shutil.copy2(source, BUILD_DIRECTORY / level))
    return create_extension(f"pcteach.kernels.{level}.{source.stem}", copy, LEVELS[level])


class BuildKernels(build_ext):
    # Without command_name, an editable install loses the build_ext options and builds serially.
    command_name = "build_ext"

    def build_extension(self, module: Extension) -> None:
        output = Path(self.get_ext_fullpath(module.name))
        if not USE_ZIG:
            super().build_extension(module)
        elif self.force or newer_group(module.sources + module.depends, output):
            compiler.compile_with_zig(module, output, HEADERS, PLATFORM)

    def get_ext_filename(self, name: str) -> str:
        if not WHEEL:
            return super().get_ext_filename(name)
        # Setuptools' suffix names the host platform, so the target could not import the module.
        return name.replace(".", os.sep) + (".pyd" if WHEEL.startswith("win") else ".abi3.so")

    def copy_extensions_to_source(self) -> None:
        for stale in KERNEL_DIRECTORY.rglob(f"*{EXTENSION_SUFFIXES[0]}"):
            stale.unlink()
        super().copy_extensions_to_source()


BUILD_DIRECTORY.mkdir(parents=True, exist_ok=True)
modules = cythonize(
    [create_extension(MEMORYVIEWS, BUILD_DIRECTORY / "_memoryviews.c", [])]
    + [
        create_extension(f"pcteach.kernels.{pyx.stem}", pyx, [])
        for pyx in sorted(KERNEL_DIRECTORY.glob("*.pyx"))
    ],
    build_dir=str(BUILD_DIRECTORY),
    shared_utility_qualified_name=MEMORYVIEWS,
    compiler_directives={
        "language_level": 3,
        "boundscheck": HAS_BOUNDS_CHECKS,
        "initializedcheck": HAS_BOUNDS_CHECKS,
        "wraparound": False,
        "cdivision": True,
    },
)
support = [module for module in modules if "._" in module.name]
kernels = [module for module in modules if module not in support]
setup(
    packages=[*find_packages(include=["pcteach*"]), "pcteach.data", "pcteach.lectures"],
    package_dir={"pcteach": "pcteach", "pcteach.data": "data", "pcteach.lectures": "lectures"},
    ext_modules=support
    + [create_level_extension(kernel, level) for kernel in kernels for level in LEVELS],
    cmdclass={"build_ext": BuildKernels},
    # The same version pin as in pyproject.toml.
    setup_requires=["ziglang==0.17.1"] if USE_ZIG else [],
    options={
        "build": {"build_base": str(BUILD_DIRECTORY / WHEEL)},
        "build_ext": {"parallel": get_cpu_count()},
        # PyPI refuses versions with a "+", so pip cannot mistake another package for our wheels.
        "egg_info": {"tag_build": "+wheels"} if WHEEL else {},
        "bdist_wheel": {"plat_name": WHEEL, "py_limited_api": "cp314"} if WHEEL else {},
    },
)
