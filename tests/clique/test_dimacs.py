import gzip

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pcteach import clique
from pcteach.clique.dimacs import _FormatError, _read_text

MATRIX = clique.planted_graph(75, 9, rng=0).to_numpy()
EDGES = (np.argwhere(np.tril(MATRIX)) + 1).tolist()
BOTH_DIRECTIONS = EDGES + [edge[::-1] for edge in EDGES]


def format_text(edges=EDGES, count=None, kind="edge"):
    lines = "".join(f"e {u} {v}\n" for u, v in edges)
    return f"c a test\np {kind} 75 {count or len(edges)}\n{lines}".encode()


def format_binary(padding=0):
    header = f"c a test\np edge 75 {len(EDGES)}\n".encode()
    rows = [np.append(MATRIX[i, : i + 1], [padding] * (7 - i % 8)) for i in range(75)]
    return b"%d\n" % len(header) + header + b"".join(np.packbits(r > 0).tobytes() for r in rows)


@pytest.fixture(params=["cython", "reference"])
def read_graph(request, tmp_path):
    def read_content(content):
        (tmp_path / "graph.b").write_bytes(content)
        return clique.read_dimacs(tmp_path / "graph.b", backend=request.param)

    return read_content


VALID_FILES = {
    "plain": format_text(),
    "p col": format_text(kind="col"),
    "CRLF": format_text().replace(b"\n", b"\r\n"),
    "CR": format_text().replace(b"\n", b"\r"),
    "byte order mark": b"\xef\xbb\xbf" + format_text(),
    "tabs and spaces": format_text().replace(b" ", b" \t").replace(b"\n", b" \n\n  "),
    "no last line break": format_text().rstrip(),
    "Latin-1 comment": b"c Erd\xf6s\n" + format_text() + b"c\n",
    "both directions": format_text(BOTH_DIRECTIONS),
    "both directions, counted once": format_text(BOTH_DIRECTIONS, len(EDGES)),
    "doubled count": format_text(count=2 * len(EDGES)),
    "loops": format_text([*EDGES, [3, 3], [3, 3]]),
    "vertex weights": format_text().replace(b"\ne ", b"\nn 1 5\ne ", 3),
    "edge weights": format_text([(u, f"{v} -0.5") for u, v in EDGES]),
    "weights with exponents": format_text([(u, f"{v} {1e-5 * u:g} +2.E3") for u, v in EDGES]),
    "comments with no space": b"cFILE: x\n" + format_text() + b"comment\n",
    "binary": format_binary(),
    "binary with nonzero padding": format_binary(padding=1),
}

INVALID_FILES = {
    "is empty or truncated": b"",
    "are listed .* truncated": format_text(EDGES[:-1], len(EDGES)),
    "declares .* truncated": format_text(EDGES[: len(EDGES) // 2], len(EDGES) // 2 * 2),
    "line .* truncated": format_text()[:-4],
    "last number may be truncated": format_text()[:-2],
    "line 4, 'e 76 1': vertex 76 is out of range": format_text([[2, 1], [76, 1]]),
    "line 3, .*vertex 0 is out of range": format_text([[0, 1]]).replace(b"\n", b"\r\n"),
    "line 3, 'e 1 2.5'": format_text([[1, 2.5]]),
    "line 3, 'e 2 1 e 3 1'": format_text([[2, "1 e 3 1"]]),
    "second 'p' line": format_text() + format_text(),
    "line 1, '%%MatrixMarket.*not a DIMACS": b"%%MatrixMarket matrix\n2 2 1\n1 2\n",
    "line 1, 'p cnf 3 2'": b"p cnf 3 2\n1 2 0\n",
    "compressed": gzip.compress(format_text(), mtime=0),
    "UTF-8": format_text().decode().encode("utf-16"),
    "100,000 vertices": b"p edge 99999999999 1\n",
    "binary file is truncated": format_binary()[:-1],
    "trailing bytes": format_binary() + b"\0",
}


@pytest.mark.parametrize("name", VALID_FILES)
def test_every_format_variant_parses_to_the_same_graph(read_graph, name):
    graph = read_graph(VALID_FILES[name])
    assert (graph.to_numpy() == MATRIX).all()
    assert graph.labels == list(range(1, 76))
    assert graph.edge_count == len(EDGES)


@pytest.mark.parametrize("cause", INVALID_FILES)
def test_invalid_files_raise_errors_that_name_the_cause(read_graph, cause):
    with pytest.raises(ValueError, match=cause):
        read_graph(INVALID_FILES[cause])


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([b"e 1 2", b"\ne 64 ", *(bytes([c]) for c in b"e 019\t\r\n.-c\0")]))
)
def test_fast_path_matches_the_python_parser(tokens):
    def parse_or_get_error(backend):
        try:
            return _read_text(b"p edge 70 0\n" + b"".join(tokens), backend).bits.tolist()
        except _FormatError as error:
            return str(error)

    assert parse_or_get_error("cython") == parse_or_get_error("reference")


@pytest.mark.parametrize("edges", ["e 1 2\ne 2 3\ne 1 3", "e 1 3\ne 3 2\ne 2 1"])
def test_unsorted_file_needs_no_trailing_newline(read_graph, edges):
    graph = read_graph(f"p edge 30 3\n{edges}".encode())
    assert graph.edge_count == 3 and graph.is_clique([0, 1, 2])
