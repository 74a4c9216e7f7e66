"""A job that is forked from a warm process behaves as one that was launched."""

import json
import subprocess
import sys
from pathlib import Path

from studies import ROOT

DRIVER = """
import os, subprocess, sys, time
from pathlib import Path
from unfooled.study import warm

launch = Path(sys.argv[1])
warm.start(launch)
print(os.environ[warm.ADDRESSES])
os.chdir("study")


def job(log):
    command = [sys.executable, launch, "gate", "--log", log]
    return subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"OMP_NUM_THREADS": "1"})


assert job("gate.log").wait() == 1
assert "config" in Path("gate.log").read_text()

os.mkfifo("unread")  # the job waits for ever to open this log
stuck = job("unread")
time.sleep(0.5)
stuck.kill()
assert stuck.stdout.read() == b""  # which returns once the job has ended too
"""


def test_it_ends_with_the_jobs_status_stops_with_its_launcher_and_leaves_nothing(tmp_path):
    (tmp_path / "study").mkdir()
    command = [sys.executable, "-c", DRIVER, ROOT / "src" / "unfooled" / "launch.py"]
    run = subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, check=True, timeout=120)
    assert not Path(json.loads(run.stdout)[""]).parent.exists()
