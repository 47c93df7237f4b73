import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("job", ["two_models", "loan_officer"])
def test_a_whole_job_is_done_with_no_qt(job, tmp_path):
    command = [sys.executable, "-m", "tests.workspace.jobs_done", job, str(tmp_path)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
