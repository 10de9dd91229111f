"""Running answers against the master's tests, with a cache of the results."""

import hashlib
import json
import time
from concurrent.futures import as_completed
from contextlib import closing
from pathlib import Path

import matplotlib
import psutil
from tqdm import tqdm

from pcteach import __version__
from pcteach._utils.cancellation import get_cpu_count, open_thread_pool
from pcteach._utils.files import atomic_write
from pcteach.homework.confinement import ADVICE, verify_confinement
from pcteach.homework.notebooks import Cell, find_definitions, get_code
from pcteach.homework.problem_set import ProblemSet, Question
from pcteach.homework.session import SETUP_TIMEOUT, Outcome, RunOptions, Session

Run = dict[str, Outcome]  # maps the source code of each cell or test to its outcome
Sections = dict[Question, list[Cell]]
QUESTION_TIMEOUT_FACTOR = 8  # a question's wall-clock timeout, as a multiple of --seconds


def write_bytes(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path, f".{path.name}.tmp") as temporary_path:
        temporary_path.write_bytes(content)


def compute_test_points(question: Question, run: Run) -> float:
    return sum(test.nbgrader["points"] for test in question.tests if not run[test.source].failure)


def _run_cells(session: Session, sources: list[str], seconds: float) -> Run:
    end = time.monotonic() + QUESTION_TIMEOUT_FACTOR * seconds
    skipped = Outcome("was skipped after the question's timeout")
    return {s: session.run_cell(s, seconds) if time.monotonic() < end else skipped for s in sources}


def run_answers(problem_set: ProblemSet, sections: Sections, options: RunOptions) -> Run:
    """Run each question's cells and then its tests, retrying with definitions from other cells."""
    run, setup, seconds = Run(), [], options.seconds
    all_code = [source for cells in sections.values() for source in get_code(cells)]
    # Reuse matplotlib's font caches, which are slow to rebuild.
    font_caches = Path(matplotlib.get_cachedir()).glob("fontlist-*.json")
    files = {f".matplotlib/{path.name}": path.read_bytes() for path in font_caches}
    with closing(Session(options, files | problem_set.data_files)) as session:
        for question in problem_set.questions:
            setup += get_code(question.provided)
            _run_cells(session, get_code(question.provided), SETUP_TIMEOUT)
            run |= _run_cells(session, get_code(sections.get(question, [])), seconds)
            if run and not question.number:  # the student's preamble may contain %reset
                _run_cells(session, setup, SETUP_TIMEOUT)
            tests = [test.source for test in question.tests]
            result = {test: session.run_cell(test, seconds, setup) for test in tests}
            failures = [outcome.failure for outcome in result.values() if outcome.failure]
            definitions = find_definitions(all_code, question.tested_names, question.setup_names)
            completed = {source for source, outcome in run.items() if not outcome.failure}
            pending = [s for s in definitions if s.cell_source not in completed]
            if failures and definitions and (pending or failures[0].startswith("raised")):
                sources = [s.source for s in definitions if s.functions or s in pending]
                _run_cells(session, setup + sources, seconds)
                retry = {test: session.run_cell(test, seconds, setup) for test in tests}
                result = max(retry, result, key=lambda each: compute_test_points(question, each))
            run |= result
    return run


def check_master(problem_set: ProblemSet, options: RunOptions, tested_only: bool = False) -> Run:
    """Return the run of the model answers. Raise ValueError if a test would award wrong marks."""
    questions = problem_set.questions
    answers = {q: q.model for q in questions if q.tests or not tested_only}
    model = run_answers(problem_set, answers, options)
    stubs = {q: [cell for cell in q.originals if cell.nbgrader.get("solution")] for q in questions}
    tests = {f"test {t.key!r} of {problem_set.name}": t for q in questions for t in q.tests}
    for subject, test in tests.items():
        if model[test.source].failure == "returned partial credit":
            raise ValueError(f"{subject} returns partial credit, which is unsupported; use assert")
    for sections in stubs, {}:
        blank = run_answers(problem_set, sections, options)
        for subject, test in tests.items():
            if test.nbgrader["points"] and not blank[test.source].failure:
                raise ValueError(f"{subject} must fail for a blank answer, but it passes")
    return model


def _check_environment(problem_set: ProblemSet, options: RunOptions) -> Run:
    """Verify the confinement and the master. Return the run of the model answers."""
    try:
        with closing(Session(options, {})) as session:
            if not options.no_sandbox:
                verify_confinement(lambda source: session.run_cell(source, SETUP_TIMEOUT).text)
    except (ValueError, OSError) as error:
        raise ValueError(f"the confinement self-test failed: {error}. {ADVICE}") from None
    run = check_master(problem_set, options)
    for question in problem_set.questions:
        for failure, message, *_ in map(run.__getitem__, get_code(question.model + question.tests)):
            if failure:
                subject = f"the model answer to question {question.number}"
                raise ValueError(f"nothing was marked, because {subject} {failure}: {message}")
    return run


def run_jobs(
    problem_set: ProblemSet, jobs: list[Sections], options: RunOptions, cache: Path
) -> list[Run]:
    """Return the Run of the model answers, then of each job. Cached runs are reused."""
    questions = problem_set.questions
    master = [get_code(q.provided + q.tests) for q in questions], problem_set.data_files
    inputs = __version__, master, options.seconds, options.gigabytes
    digest = hashlib.sha256(ascii(inputs).encode()).digest()
    jobs = [{question: question.model for question in questions}, *jobs]
    keys = (ascii([digest, *(get_code(job.get(q, [])) for q in questions)]) for job in jobs)
    paths = [cache / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json" for key in keys]
    if pending := {path: job for path, job in zip(paths, jobs, strict=True) if not path.exists()}:
        write_bytes(paths[0], json.dumps(_check_environment(problem_set, options)).encode())
        pending.pop(paths[0], None)
    # The workers may use at most half of the RAM.
    max_workers = int(psutil.virtual_memory().total / 2e9 / options.gigabytes)
    with open_thread_pool(max(1, min(get_cpu_count(), max_workers))) as pool:
        futures = {pool.submit(run_answers, problem_set, pending[p], options): p for p in pending}
        for future in tqdm(as_completed(futures), "Marking", len(futures), False, disable=None):
            write_bytes(futures[future], json.dumps(future.result()).encode())
    tables = (json.loads(path.read_bytes()) for path in paths)
    return [{source: Outcome(*fields) for source, fields in table.items()} for table in tables]
