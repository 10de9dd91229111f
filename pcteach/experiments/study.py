"""A long sweep whose result is kept in data/."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from pcteach.experiments import storage
from pcteach.experiments.runner import Task, sweep
from pcteach.experiments.table import Row


@dataclass(frozen=True)
class Study:
    """The arguments of a `sweep`, and the name of its output file.

    Attributes
    ----------
    name : str
        The name of the file, without ``.csv``.
    function : callable
        Runs one task and returns a dict of results.
    points : sequence of dict
        Dicts of parameters. The first should be the cheapest: the tests recompute rows from it.
    repeats : int
        The number of tasks at each point.
    seed : int
        The seed from which each task gets its random stream.
    """

    name: str
    function: Task
    points: Sequence[Row]
    repeats: int
    seed: int = 0

    def reproduce(
        self, folder: str | PathLike[str] = "data", *, executor: Executor | None = None
    ) -> Path:
        """Run the sweep and write ``folder/name.csv`` once the sweep is complete.

        Parameters
        ----------
        folder : str or path-like
            The output directory. An interrupted run resumes from ``name.partial`` in it.
        executor : concurrent.futures.Executor, optional
            Runs the tasks, as in `sweep`.

        Returns
        -------
        Path
            The file that was written. It contains no paths of input files.

        Examples
        --------
        >>> import tempfile
        >>> study = Study("squares", lambda rng, n: {"square": n * n}, [{"n": 2}], repeats=1)
        >>> with tempfile.TemporaryDirectory() as directory:
        ...     study.reproduce(directory).name
        'squares.csv'
        """
        path = Path(folder, f"{self.name}.csv").expanduser()
        partial_path = storage.resolve_path(path.with_suffix(".partial"))
        table = sweep(
            self.function,
            self.points,
            repeats=self.repeats,
            seed=self.seed,
            executor=executor,
            path=partial_path,
        )
        with storage.lock_file(partial_path):
            # Save `table` instead of renaming the partial file, which may contain other points.
            storage.save_table(table, storage.resolve_path(path))
            partial_path.unlink(missing_ok=True)
        return path
