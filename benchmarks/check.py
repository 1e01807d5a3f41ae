"""Compares the working tree with main, and fails if a benchmark is worse.

    python benchmarks/check.py [--base COMMIT] [--bench REGEX] [--factor 1.3]

Both are built afresh. Noise makes a few of several hundred times look worse in any run, so those
are measured again, and a regression is what stays worse every time.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
ATTEMPTS = 4


def git(*arguments, **environment):
    command = ["git", "-c", "user.name=fastid", "-c", "user.email=", *arguments]
    return subprocess.check_output(
        command, cwd=ROOT, env=os.environ | environment, text=True
    ).strip()


def commit_working_tree(folder):
    """On no branch, and without touching the index."""
    index = {"GIT_INDEX_FILE": str(folder / "index")}
    git("add", "--all", **index)
    return git("commit-tree", git("write-tree", **index), "-p", "HEAD", "-m", "The working tree")


def write_configuration(folder):
    """The project's, but with results that stay out of the history."""
    settings = json.loads((ROOT / "asv.conf.json").read_text())
    settings |= {key: str(ROOT / settings[key]) for key in ("repo", "benchmark_dir", "env_dir")}
    path = folder / "asv.conf.json"
    path.write_text(json.dumps(settings | {"results_dir": str(folder / "results")}))
    return path


def worse_cases(configuration, commits, patterns, factor):
    """asv's line for each case that is worse or has begun to fail, by the case's name."""
    asv, options = [sys.executable, "-m", "asv"], ["--config", configuration, "--factor", factor]
    chosen = [f"--bench={pattern}" for pattern in patterns]
    # Its status is not read, since it is also set if a new benchmark fails on the base.
    subprocess.run([*asv, "continuous", "--interleave-rounds", *options, *chosen, *commits])
    table = subprocess.check_output([*asv, "compare", *options, *commits], text=True)
    rows = [line.split("|")[1:-1] for line in table.splitlines() if line.startswith("|")]
    if len(rows) <= 2:
        sys.exit("no benchmark ran")
    if all(row[1].strip() == "failed" for row in rows[2:]) and len(rows) > 2 + len(patterns):
        sys.exit("every benchmark failed on the base, so nothing was compared")
    return {
        row[-1].strip(): "|".join(row)
        for row in rows
        if row[0].strip() in ("+", "!") or row[2].strip() == "failed"
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base", default="main")
    parser.add_argument("--bench", default=".", help="only the cases that match")
    parser.add_argument("--factor", default="1.3", help="by which a figure may be worse")
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        configuration = write_configuration(Path(name))
        commits = git("rev-parse", options.base), commit_working_tree(Path(name))
        patterns = [options.bench]
        for _ in range(ATTEMPTS):
            worse = worse_cases(configuration, commits, patterns, options.factor)
            if not worse:
                print(f"\nNothing is worse than on {options.base}.")
                return
            patterns = [f"^{re.escape(case)}$" for case in worse]
    heading = f"\nWorse than on {options.base} in {ATTEMPTS} runs of {ATTEMPTS}:"
    sys.exit("\n".join([heading, *worse.values()]))


if __name__ == "__main__":
    main()
