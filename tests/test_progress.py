from concurrent.futures import ThreadPoolExecutor

from pcteach._utils import progress
from pcteach._utils.progress import Progress, update_progress_bar


def run_with_progress(label, enabled=True, inner_label=None):
    with Progress(label, 8, enabled) as bar:
        bar.offset = 4
        if inner_label:
            run_with_progress(inner_label)
        update_progress_bar(2)


def test_short_call_shows_no_progress_bar(capsys):
    run_with_progress("quick")
    assert capsys.readouterr().err == ""


def test_only_the_outermost_call_of_the_main_thread_has_a_bar(capsys, monkeypatch):
    monkeypatch.setattr(progress, "DELAY", 0)
    run_with_progress("silenced", enabled=False, inner_label="nested")
    ThreadPoolExecutor(1).submit(run_with_progress, "threaded").result()
    assert capsys.readouterr().err == ""
    run_with_progress("outer", inner_label="nested")
    output = capsys.readouterr().err
    assert "outer:  75%" in output and "nested" not in output
