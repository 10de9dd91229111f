"""The constants of Abbe, Li and Sly (arXiv 2111.03084), which are chosen for n → ∞."""

import math
from bisect import bisect_left

from pcteach._utils.validation import check_flag, check_number

_MAX_SEARCHED_N = 10**18


def _compute_first_round_factor(kappa: float, symmetric: bool) -> float:
    """Return the paper's C_κ."""
    symmetric = check_flag("symmetric", symmetric)
    kappa = check_number("kappa", kappa, 1e-6 if symmetric else -1e6, 1e6)
    return 10 / kappa + 10 + kappa if symmetric else 10 - min(kappa, 0)


def proved_density(kappa: float, *, symmetric: bool = True) -> float:
    """Compute α₀, the density m/n below which Abbe, Li and Sly state their theorems.

    This is the value stated in the paper. Lecture 12 proves the symmetric result for α₀/10, with
    random votes in place of the paper's constant ones.

    Parameters
    ----------
    kappa : float
        The margin κ. It may be negative in the asymmetric model.
    symmetric : bool
        Whether the constraints are ``|Gx| ≤ κ√n`` (True) or ``Gx ≥ κ√n`` (False).

    Returns
    -------
    float
        α₀.

    Examples
    --------
    >>> print(f"{proved_density(1.0):.2g}, {proved_density(0.0, symmetric=False):g}")
    2.9e-09, 0.0001
    """
    factor = _compute_first_round_factor(kappa, symmetric)
    return kappa**4 / (4 * factor**6) if symmetric else 1 / (100 * factor**2)


def _compute_block_sizes(n: int, m: int, kappa: float, symmetric: bool) -> list[int]:
    """Return the block sizes n₁ and n₂.

    The paper gives round 2 the fraction Ψ(7) ≈ 10⁻¹² of the rows or less, rounded to an odd number,
    so m₂ = 1 for any m that fits in memory. R is the first round from 2 on with m_R/m ≤ n^-0.01, so
    R = 2 whenever 2 ≤ m and n < 2¹⁰⁰.
    """
    first = _compute_first_round_factor(kappa, symmetric) * math.sqrt(math.pi * m * n / 2)
    last = n**0.002 * (kappa / 2 if symmetric else 2) * math.sqrt(math.pi * n / 2)
    return [2 * math.floor(first / 2) + 1 if symmetric else math.floor(first), math.floor(last)]


def compute_paper_rounds(
    n: int, m: int, kappa: float, symmetric: bool
) -> tuple[list[int], list[int]]:
    """Return n₀, ..., n_R and m₁, ..., m_R. Raise ValueError if no column remains for round 0."""
    if m == 1:
        raise ValueError("m must be at least 2 for the paper's schedule to terminate, got 1")

    def has_round_zero(column_count: int) -> bool:
        return sum(_compute_block_sizes(column_count, m, kappa, symmetric)) < column_count

    blocks = _compute_block_sizes(n, m, kappa, symmetric)
    if not has_round_zero(n):
        min_n = bisect_left(range(_MAX_SEARCHED_N), True, lo=n, key=has_round_zero)
        raise ValueError(
            f"n must be at least {min_n:,} for the paper's schedule with m={m:,}, got {n:,}; "
            "Schedule.practical accepts any n"
        )
    return [n - sum(blocks), *blocks], [m, 1]
