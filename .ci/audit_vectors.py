"""Check that the hot loops in the Linux wheels are vector code: NEON on ARM, 256 bits at AVX2.

A compiler reports no failure to vectorise, and the results stay correct. The wheels have no
symbols, so a loop is identified by instructions that must occur together in one basic block.
"""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

# Each entry lists kernel modules, their loop's operation, and its AVX2 and ARM instructions.
LOOPS = [
    (
        "amp decimation greedy reinforcement",
        "full adders",
        "vpxor vpand vpor " * 12,
        "eor and orr " * 12,
    ),
    ("decimation transpose", "transposition", "vpsrlq vpsllq vpxor", "ushr shl eor"),
    ("plateau", "counts of missing members", "vpxor vpand vpor", "eor and orr"),
    ("greedy reinforcement", "bit slices to integers", "vpsrlvd vpand", "ushl " * 8),
    ("reinforcement", "the means of the row sums", "vdivpd vcvttpd2dq", "fdiv fcvtzs"),
    ("walkers", "slopes of set bits", "vpaddw " * 15, "cmeq add " * 15),
    ("walkers", "drift of the slopes", "vpsrad vpaddd", "sshr mla"),
    ("online paths walkers", "row sum updates", "vpsrlvd vpaddd", "ushl add"),
    ("greedy paths tree walkers", "the minimum slack", "vpminsd", "smin"),
    ("annealing chain distances majority", "bit counts", "vpshufb vpsadbw", "cnt uaddlp"),
    ("enumeration", "the AND of table rows", "vpand " * 5 + "vpor", "and " * 5 + "orr"),
    ("components", "equal pairs", "vpcmpeqq", "cmeq"),
    ("fixed_size", "neighbour counts", "vpcmpeqd vpaddd", "cmeq add"),
    ("propagation", "the messages", "vdivpd vcvtps2pd vmulpd", "fdiv fcvtl fmul"),
]
JUMP = re.compile(r"\t(?:j\w+|callq?|retq?|bl?r?|b\.\w+|[ct]bn?z)\s")
X86_VECTOR = re.compile(r"\t(\w+)\t.*%ymm")
ARM_VECTOR = re.compile(r"\t(\w+)\t.*v\d+\.(?:16b|8h|4s|2d)")


def count_vector_instructions(library: bytes, vector: re.Pattern[str]) -> list[Counter[str]]:
    """Return a count of the vector instructions in each basic block."""
    with TemporaryDirectory() as directory:
        (path := Path(directory, "kernel.so")).write_bytes(library)
        command = ["llvm-objdump", "--disassemble", "--no-show-raw-insn", str(path)]
        listing = subprocess.check_output(command, text=True)
    return [Counter(vector.findall(basic_block)) for basic_block in JUMP.split(listing)]


def find_scalar_loops(wheel: str) -> list[str]:
    is_arm, missing = "aarch64" in wheel, []
    level, vector = ("baseline", ARM_VECTOR) if is_arm else ("avx2", X86_VECTOR)
    with ZipFile(wheel) as archive:
        for kernels, loop, x86_instructions, arm_instructions in LOOPS:
            expected = Counter((arm_instructions if is_arm else x86_instructions).split())
            for kernel in kernels.split():
                library = archive.read(f"pcteach/kernels/{level}/{kernel}.abi3.so")
                if not any(
                    found >= expected for found in count_vector_instructions(library, vector)
                ):
                    missing.append(f"{Path(wheel).name}: no vector code in {kernel} for {loop}")
    return missing


if __name__ == "__main__":
    x86_wheel, arm_wheel = sys.argv[1:]
    sys.exit("\n".join(find_scalar_loops(x86_wheel) + find_scalar_loops(arm_wheel)) or 0)
