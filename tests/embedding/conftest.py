import shutil
import subprocess
import sys

import pytest


@pytest.fixture
def build(tmp_path):
    """Compiles as docs/embedding.md says to, and returns a function that runs the program."""

    def config(*options):
        command = [sys.executable, "-m", "fastid", "config", *options]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        if done.returncode:
            pytest.skip(done.stderr)
        return done.stdout.split()

    def run(command, **environment):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120
        )
        assert (done.returncode, done.stderr) == (0, ""), done.stdout
        return done.stdout

    def compile_program(compiler, source, *flags):
        if shutil.which(compiler) is None:
            pytest.skip(f"{compiler} is not installed")
        before = config("--fortran") if source.suffix.lower() == ".f90" else config("--cflags")
        command = [compiler, "-Wall", "-Wextra", *flags, *before, source, *config("--libs"), "-lm"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return lambda *before, **environment: run([*before, tmp_path / "a.out"], **environment)

    return compile_program
