#!/usr/bin/env python3
"""Times whole processes, from start to exit, on inputs that it makes itself.

A row runs on a tiny input, a large one, and one of ten times that size; those that cross techniques
with scenes or lights, only on the large one. A cell gives the seconds on the clock, the seconds of
processor time, and the peak memory in MB. The exit status is 1 if a run fails. One that passes the
limit is stopped, and only marked.
"""

import argparse
import fnmatch
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from inputs import INPUTS
from rows import SIZES, list_rows

CELL_WIDTH = 22


class Run(NamedTuple):
    wall: float
    processor: float
    megabytes: float
    status: int
    messages: str

    @property
    def was_stopped(self):
        return self.status == 128 + signal.SIGXCPU

    def __str__(self):
        if self.status:
            return "over the limit" if self.was_stopped else "failed"
        return f"{self.wall:7.3f}{self.processor:8.3f}{self.megabytes:7.0f}"


def find_input(folder, name, size):
    write, tiny, large = INPUTS[name]
    count = {"tiny": tiny, "large": large, "tenfold": 10 * large}[size]
    path = folder / f"{count}-{name}"
    if not path.exists():
        write(path, count)
    return str(path)


def expand(word, options, size):
    if not word.startswith("@"):
        half = "x".join(str(int(side) // 2) for side in options.pixels.split("x"))
        return word.format(pixels=options.pixels, half=half)
    name, colon, keys = word.lstrip("@").partition(":")
    return find_input(options.folder, name, "large" if word[1] == "@" else size) + colon + keys


def command_of(row, options, size):
    program, *words = row.line.split()
    words = [expand(word, options, size) for word in words]
    if program.endswith(".py"):
        return [sys.executable, Path(__file__).resolve().with_name(program), *words]
    if options.threads and program == "gnomon" and row.work != "start":
        words += ["--threads", options.threads]
    return [options.build / program, *words]


def measure(command, options):
    """GNU time reports the memory, since a child of this process would inherit its peak."""
    limit = (options.limit, options.limit + 1)
    start = time.perf_counter()
    child = subprocess.Popen(
        ["time", "--format=%M", *command],
        cwd=options.folder,
        env=os.environ | {"PYTHONPATH": str(options.build / "python")},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, limit),
    )
    messages, _, kilobytes = child.stderr.read().strip().rpartition("\n")
    _, status, usage = os.wait4(child.pid, 0)
    wall = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    processor = usage.ru_utime + usage.ru_stime
    return Run(wall, processor, int(kilobytes) / 1024, child.returncode, messages)


def run_row(row, options):
    """Prints a row, and returns whether all of its runs worked."""
    try:
        commands = {size: command_of(row, options, size) for size in options.sizes or row.sizes}
    except (ImportError, OSError, subprocess.CalledProcessError) as error:
        print(f"{row.scene}: cannot make its input: {error}", file=sys.stderr)
        return False
    if options.list:
        print(*(" ".join(map(str, command)) for command in commands.values()), sep="\n")
        return True
    runs = {size: measure(command, options) for size, command in commands.items()}
    cells = (f"{runs.get(size, '')!s:>{CELL_WIDTH}}" for size in options.sizes or SIZES)
    print(f"{row.scene:14}{row.work:18}", *cells, flush=True)
    failures = [run.messages for run in runs.values() if run.status and not run.was_stopped]
    for messages in failures:
        print(messages, file=sys.stderr)
    return not failures


def matches(name, patterns):
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)


def parse_options():
    def words(text):
        return text.split(",")

    def folder(text):
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--build", type=folder, default="build/release", help="the folder that holds gnomon")
    add("--scene", type=words, default="*", help="names or patterns, such as forest,'*.obj'")
    add("--work", type=words, default="*", help="likewise, such as load,'render-*'")
    add("--sizes", type=words, default=[], help=f"some of {','.join(SIZES)}, for every row")
    add("--pixels", default="1920x1080", help="the size of pictures [%(default)s]")
    add("--threads", help="of the command [one for each core]")
    add("--limit", type=int, default=10, help="processor seconds for one run [%(default)s]")
    add("--folder", type=folder, help="keep the inputs here, and use those that are there")
    add("--list", action="store_true", help="print the commands, for use with --folder")
    add("--data", help="ignored: the other benchmarks read their scenes there")
    options = parser.parse_args()
    if not set(options.sizes) <= set(SIZES):
        parser.error("--sizes takes " + ",".join(SIZES))
    return options


def main():
    options = parse_options()
    rows = [
        r for r in list_rows() if matches(r.scene, options.scene) and matches(r.work, options.work)
    ]
    if rows and not options.list:
        titles = (f"{size + ': s, CPU s, MB':>{CELL_WIDTH}}" for size in options.sizes or SIZES)
        print(f"{'scene':14}{'work':18}", *titles)
    with tempfile.TemporaryDirectory() as scratch:
        options.folder = options.folder or Path(scratch)
        options.folder.mkdir(parents=True, exist_ok=True)
        results = [run_row(row, options) for row in rows]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
