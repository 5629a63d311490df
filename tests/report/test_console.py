"""The program on a real terminal, a full disk and a stalled pipe."""

import contextlib
import json
import os
import pty
import select
import signal
import subprocess

import pytest
from program import PROGRAM, arguments
from reports import DECIDED, cohort
from tables import save

PATIENCE = 30


def command(data, **options):
    return [PROGRAM, "audit", data, *arguments({**DECIDED, **options})]


def environment(**settings):
    kept = {key: value for key, value in os.environ.items() if key not in ("NO_COLOR", "COLUMNS")}
    return {**kept, "TERM": "xterm", **settings}


def read_terminal(screen, until=None):
    seen = b""
    with contextlib.suppress(OSError):  # the other end has closed
        while not (until and until in seen) and select.select([screen], [], [], PATIENCE)[0]:
            seen += os.read(screen, 65536)
    return seen.decode()


def on_terminal(words, **settings):
    screen, device = pty.openpty()
    with subprocess.Popen(words, stdout=device, env=environment(**settings)):
        os.close(device)
        text = read_terminal(screen)
    os.close(screen)
    return text


@pytest.fixture
def data(tmp_path):
    return save(tmp_path, cohort({"a": 60, "b\u202e": 60}))


def test_colour_is_for_a_terminal_that_wants_it(data):
    assert "\x1b[1" in on_terminal(command(data))
    for settings in ({"NO_COLOR": "1"}, {"TERM": "dumb"}):
        text = on_terminal(command(data), **settings)
        assert "Rates by g" in text and "\x1b" not in text


def test_json_on_a_terminal_is_harmless_and_means_the_same(data):
    text = on_terminal(command(data, json=True))
    assert text.isascii()
    assert json.loads(text) == json.loads(subprocess.check_output(command(data, json=True)))


@pytest.mark.parametrize("form", [{}, {"json": True}, {"help": True}])
def test_a_failed_write_is_an_error(data, form):
    with open("/dev/full", "w") as full:
        done = subprocess.run(command(data, **form), stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and "cannot write standard output" in done.stderr


def test_a_wait_shows_progress_and_ctrl_c_ends_it_cleanly(tmp_path):
    screen, device = pty.openpty()
    with subprocess.Popen(
        command("-", report=tmp_path / "report.html"),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=device,
        env=environment(TMPDIR=str(tmp_path)),
    ) as process:
        os.close(device)
        process.stdin.write(b"g,y,p\na,pass,fail\n")
        process.stdin.flush()
        assert "%" in read_terminal(screen, until=b"%")
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 130
        assert process.stdout.read() == b""
        assert read_terminal(screen).endswith("\r\x1b[K")
    os.close(screen)
    assert list(tmp_path.iterdir()) == []
