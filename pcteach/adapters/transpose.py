"""The transpose of a matrix of bits."""

from pcteach._utils.bitsets import pack_bits, unpack_bits
from pcteach._utils.types import Bits


def transposed(bits: Bits) -> Bits:
    """Return one packed row for each column of `bits`, including the padding columns."""
    return pack_bits(unpack_bits(bits, 64 * bits.shape[1]).T.copy())
