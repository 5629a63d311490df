"""What predict writes, and that a failure leaves nothing behind."""

import csv
import io
import os
import resource
import select
import signal
import struct
import subprocess
import threading

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from program import PROGRAM, ROOT, refusal, run
from staff import ROLES, save, staff, text


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    path = folder / "model.json"
    run("fit", save(folder, text()), id="id", feature=["share", "city"], output=path, **ROLES)
    return path


def many_rows(times=1000):
    header, body = text().split("\n", 1)
    return f"{header}\n{body * times}"


def predict(data, model, *more, **options):
    words = [PROGRAM, "predict", data, "--model", model, *more]
    return subprocess.Popen(words, **{"stderr": subprocess.PIPE, "text": True} | options)


def test_csv_and_parquet_hold_the_same_numbers(model, tmp_path):
    data = save(tmp_path, many_rows())
    run("predict", data, model=model, output=tmp_path / "out.parquet")
    run("predict", data, model=model, output=tmp_path / "out.tsv")
    stored = pq.read_table(tmp_path / "out.parquet")
    assert stored.schema.types == [pa.string(), pa.float64(), pa.int64()]
    with (tmp_path / "out.tsv").open() as lines:
        rows = list(csv.DictReader(lines, delimiter="\t"))
    assert stored["id"].to_pylist() == [row["id"] for row in rows] == list(staff().id) * 1000
    assert stored["score"].to_pylist() == [float(row["score"]) for row in rows]
    assert stored["decision"].to_pylist() == [int(row["decision"]) for row in rows]


def test_whole_number_ids_stay_integers(model, tmp_path):
    ids = [2**62 + n for n in range(70_000)] + [None]
    rows = pa.table({"city": ["NA"] * len(ids), "id": ids, "share": [0.5] * len(ids)})
    pq.write_table(rows, tmp_path / "in.parquet")
    run("predict", tmp_path / "in.parquet", model=model, output=tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet")["id"].to_pylist() == ids


def test_no_cell_is_a_formula_and_ordinary_ones_stay(model, tmp_path):
    ordinary = ["-1", "+5", "<=50K", "007", "-", 'a "b", c', "a;=1+1", "two\nlines"]
    formulas = ["=1+1", "@SUM(A1)", "-2+cmd|' /C calc'!A0", "+A1", '=HYPERLINK("x","y")']
    rows = staff().head(13).assign(id=ordinary + formulas)
    out = run("predict", save(tmp_path, rows.to_csv(index=False)), model=model).stdout
    ids = [row["id"] for row in csv.DictReader(io.StringIO(out))]
    assert ids == ordinary + ["'" + cell for cell in formulas]
    assert '"a;=1+1"' in out


@pytest.mark.parametrize("name", ["out.csv", "out.parquet", None])
def test_a_late_error_leaves_no_output(name, model, tmp_path):
    data = save(tmp_path, many_rows() + "9,Male,NA,1,half,1,1\n")
    output = name and save(tmp_path, "old", name)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "line 60002" in refusal("predict", data, model=model, output=output)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def no_room():
    """Writing past 100 kB fails, as it would on a full disk."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_full_disk_harms_no_file(name, model, tmp_path):
    data = save(tmp_path, many_rows())
    output = save(tmp_path, "old", name)
    process = predict(data, model, "--output", output, preexec_fn=no_room)
    assert f"cannot write {output}" in process.communicate()[1]
    assert process.returncode == 1
    assert output.read_text() == "old"
    assert set(tmp_path.iterdir()) == {data, output}


def test_a_full_disk_takes_back_what_went_to_standard_output(model, tmp_path):
    log = save(tmp_path, "old", "log")
    with log.open("a") as out:
        process = predict(save(tmp_path, many_rows()), model, stdout=out, preexec_fn=no_room)
        assert "cannot write standard output" in process.communicate()[1]
    assert process.returncode == 1
    assert log.read_text() == "old"


def test_a_closed_pipe_is_a_failure(model, tmp_path):
    with predict(save(tmp_path, many_rows()), model, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == "id,score,decision\n"
        process.stdout.close()
        assert process.wait(30) in (1, -signal.SIGPIPE)


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupt_while_reading_harms_no_file(sent, model, tmp_path):
    output = save(tmp_path, "old", "out.csv")
    with predict("-", model, "--output", output, stdin=subprocess.PIPE) as process:
        process.stdin.write(many_rows())  # returns once the program is reading
        process.stdin.flush()
        process.send_signal(sent)
        assert process.wait(30) in (130, -sent)
    assert output.read_text() == "old"
    assert list(tmp_path.iterdir()) == [output]


def test_an_interrupt_gets_past_a_reader_that_has_stalled(model, tmp_path):
    with predict(save(tmp_path, many_rows()), model, stdout=subprocess.PIPE) as process:
        select.select([process.stdout], [], [], 30)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) in (130, -signal.SIGINT)


def test_pipes_and_devices_are_written_in_place(model, tmp_path):
    data = save(tmp_path, text())
    expected = run("predict", data, model=model).stdout
    assert run("predict", data, model=model, output="/dev/stdout").stdout == expected
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    received = []
    reader = threading.Thread(target=lambda: received.append(pipe.read_text()), daemon=True)
    reader.start()
    run("predict", data, model=model, output=pipe)
    reader.join(30)
    assert received == [expected]
    assert pipe.is_fifo()


def test_a_replaced_file_keeps_its_link_and_permissions(model, tmp_path):
    private = save(tmp_path, "old", "private.csv")
    private.chmod(0o600)
    link = tmp_path / "link.csv"
    link.symlink_to(private.name)
    run("predict", save(tmp_path, text()), model=model, output=link)
    assert link.is_symlink()
    assert private.read_text().startswith("id,score")
    assert private.stat().st_mode & 0o777 == 0o600


def test_a_replaced_file_keeps_its_access_control_list(model, tmp_path):
    # As Linux stores it: the owner writes, user 1234 reads, and the file's group has no rights.
    entries = [(1, 6, -1), (2, 4, 1234), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    private = save(tmp_path, "old", "private.csv")
    try:
        os.setxattr(private, "system.posix_acl_access", acl)
    except OSError:
        pytest.skip("this file system has no access control lists")
    run("predict", save(tmp_path, text()), model=model, output=private)
    assert private.read_text().startswith("id,score")
    assert os.getxattr(private, "system.posix_acl_access") == acl


def test_an_output_never_overwrites_an_input(model, tmp_path):
    data = save(tmp_path, text())
    (tmp_path / "soft.csv").symlink_to(data)
    os.link(data, tmp_path / "hard.csv")
    for output in [data, tmp_path / "soft.csv", tmp_path / "hard.csv", model]:
        assert "input" in refusal("predict", data, model=model, output=output)
    assert "input" in refusal("fit", data, output=data, **ROLES)
    with data.open() as given:
        process = predict("-", model, "--output", data, stdin=given)
        assert "input" in process.communicate()[1]
    assert data.read_text() == text()

    staff().to_parquet(tmp_path / "parts", partition_cols=["sex"])
    inside = tmp_path / "parts/sex=Male/out.parquet"
    assert "input" in refusal("predict", tmp_path / "parts", model=model, output=inside)


@pytest.mark.parametrize(
    ("name", "reason"),
    [("nowhere/out.csv", "does not exist"), (".", "is a folder"), ("out.xlsx", ".parquet")],
)
def test_an_output_that_cannot_be_made_is_refused(name, reason, model, tmp_path):
    assert reason in refusal("predict", save(tmp_path, text()), model=model, output=tmp_path / name)


def test_the_seeds_of_the_model_fuzzer_are_models_that_work(tmp_path):
    seeds = list((ROOT / "tests/fuzz/seeds/model").iterdir())
    assert seeds
    for seed in seeds:
        assert run("predict", save(tmp_path, text()), model=seed).stdout.count("\n") == 61
