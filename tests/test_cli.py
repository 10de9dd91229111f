import errno
from pathlib import Path

from pcteach import cli
from pcteach.course import copying
from pcteach.experiments import Study, grid, load

ROOT = Path(__file__).parents[1]


def test_lectures_copies_the_course_and_keeps_edits(tmp_path, capsys):
    command = ["lectures", str(tmp_path / "my course"), "--no-open"]
    assert cli.main(command) == 0
    for pattern in ("lectures/*.ipynb", "data/*.csv"):
        copied = sorted(tmp_path.glob(f"my course/{pattern}"))
        assert [path.name for path in copied] == sorted(path.name for path in ROOT.glob(pattern))

    edited, deleted = sorted(tmp_path.glob("*/lectures/*.ipynb"))[:2]
    edited.write_text("my work")
    deleted.unlink()
    assert cli.main(command) == 0
    assert edited.read_text() == "my work" and deleted.exists()
    assert f"Kept your {edited}" in capsys.readouterr().out


def test_lectures_opens_jupyterlab_on_the_copy(tmp_path, monkeypatch):
    commands = []
    monkeypatch.setattr("subprocess.call", lambda command: commands.append(command) or 0)
    assert cli.main(["lectures", str(tmp_path)]) == 0
    assert "jupyterlab" in commands[0] and f"--ServerApp.root_dir={tmp_path}" in commands[0]


def test_lectures_works_on_the_clone_itself(capsys):
    assert cli.main(["lectures", str(copying._COURSE_DIRECTORY), "--no-open"]) == 0
    assert capsys.readouterr().out == f"The course is already in {copying._COURSE_DIRECTORY}\n"


def test_full_disk_leaves_no_truncated_file(tmp_path, monkeypatch, capsys):
    def simulate_full_disk(source, target):
        target.write_bytes(source.read_bytes()[:100])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("shutil.copyfile", simulate_full_disk)
    assert cli.main(["lectures", str(tmp_path), "--no-open"]) == 2
    assert "No space left" in capsys.readouterr().err
    assert not list(tmp_path.glob("*/*"))


def test_errors_are_one_line(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert cli.main(["lectures", str(tmp_path / "file"), "--no-open"]) == 2
    assert cli.main(["reproduce", "nothing"]) == 2
    assert "recovery_time" in capsys.readouterr().err.splitlines()[1]


def test_reproduce_replaces_the_file(tmp_path, monkeypatch):
    study = Study("tiny", lambda rng, k: {"double": 2 * k}, grid(k=[1, 2]), repeats=1)
    monkeypatch.setattr("pcteach.studies.find_studies", lambda: {"tiny": study})
    (tmp_path / "tiny.csv").write_text("stale")
    assert cli.main(["reproduce", "tiny", "--out", str(tmp_path)]) == 0
    assert load(tmp_path / "tiny.csv")["double"].tolist() == [2, 4]
    assert [path.name for path in tmp_path.iterdir()] == ["tiny.csv"]
