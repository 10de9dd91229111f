"""Check what macOS would check before it loads each module of these wheels."""

import sys
import tempfile
import zipfile
from pathlib import Path

from macholib import mach_o
from macholib.MachO import MachO

for wheel in map(Path, sys.argv[1:]):
    _, major, minor, cpu = wheel.stem.rpartition("-")[2].split("_", 3)
    with zipfile.ZipFile(wheel) as archive, tempfile.TemporaryDirectory() as directory:
        archive.extractall(directory)
        modules = list(Path(directory).rglob("*.so"))
        assert modules, f"{wheel} has no kernels"
        for module in modules:
            (header,) = MachO(module).headers
            commands = {load.cmd: command for load, command, _ in header.commands}
            libraries = {name for _, _, name in header.walkRelocatables()}
            oldest_macos = commands[mach_o.LC_BUILD_VERSION].minos
            assert module.suffixes == [".abi3", ".so"], module
            assert mach_o.CPU_TYPE_NAMES[header.header.cputype].lower() == cpu, module
            assert oldest_macos <= int(major) << 16 | int(minor) << 8, module
            assert libraries <= {"/usr/lib/libSystem.B.dylib"}, (module, libraries)
            assert cpu != "arm64" or mach_o.LC_CODE_SIGNATURE in commands, f"{module} is unsigned"
    print(f"{wheel.name}: {len(modules)} modules pass")
