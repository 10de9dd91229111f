from pathlib import Path

import pytest

from pcteach.experiments import load
from pcteach.experiments.runner import run_task
from pcteach.studies import find_studies

STUDIES = find_studies()
CHAOTIC_STUDIES = {"bp_budget", "bp_cold_budget"}
DATA_DIRECTORY = Path(__file__).parents[2] / "data"


def test_every_file_has_a_study_and_a_description():
    files = list(DATA_DIRECTORY.glob("*.csv"))
    assert {file.stem for file in files} == STUDIES.keys()
    assert sum(file.stat().st_size for file in files) < 5e6
    assert all(f"`{name}`" in (DATA_DIRECTORY / "README.md").read_text("utf-8") for name in STUDIES)


@pytest.mark.slow
@pytest.mark.parametrize("study", STUDIES.values(), ids=STUDIES)
def test_stored_rows_can_be_recomputed(study):
    table = load(DATA_DIRECTORY / f"{study.name}.csv")
    assert (table.settings["points"], table.settings["seed"]) == (list(study.points), study.seed)
    assert len(table) == len(study.points) * study.repeats
    checked_count = 0
    for row in table.rows[:3]:
        point = {name: row[name] for name in study.points[0]}
        recomputed_row = run_task(study.function, point, row["repeat"], study.seed)
        # Belief propagation is chaotic before it converges, so the last digit of a logarithm,
        # which depends on the platform, changes a long run. The short runs must still agree.
        if study.name not in CHAOTIC_STUDIES or row["iterations"] < 30:
            assert recomputed_row == row
            checked_count += 1
    assert checked_count > 0
