"""Runs every command that the manual shows, on stand-in files, and follows every link."""

import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

import stand_ins

GNOMON = Path(os.environ["GNOMON"])
PAGES = sorted([*stand_ins.ROOT.glob("*.md"), *stand_ins.ROOT.glob("docs/**/*.md")])
COMMAND = re.compile(r"^ *((?:gnomon|gdal_rasterize) [^\[\n]*)$", re.MULTILINE)
INPUT = re.compile(r"[\w-]+\.[a-z]{3,7}(?=:|$)")

# Pictures are made tiny, and the viewer, which has its own tests, only reads its flags.
ADDED = {
    "render": ["--size", "32x18"],
    "compare": ["--size", "32x18"],
    "advise": ["--size", "32x18"],
    "bake": ["--size", "64"],
    "view": ["--help"],
}


def commands_of(page):
    for line in COMMAND.findall(page.read_text().replace("\\\n", " ")):
        words = shlex.split(line, comments=True)
        yield words[: words.index(">")] if ">" in words else words


def made_quick(words):
    if "--size" in words:
        del words[words.index("--size") : words.index("--size") + 2]
        if words[1] == "bake":  # a large atlas is asked for where there are many charts
            return [*words, "--size", "1024"]
    if words[1] == "advise" and words[2].startswith("-"):
        return words
    return words + ADDED.get(words[1], [])


def is_output(before, word, words):
    return before == "-o" or (words[0] != "gnomon" and word == words[-1])


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(unittest.TestCase):
    def run_command(self, words, folder):
        for before, word in zip(words, words[1:], strict=False):
            name = INPUT.match(word)
            if name and not is_output(before, word, words) and not (folder / name[0]).exists():
                self.assertTrue(stand_ins.make(folder / name[0], GNOMON), f"no stand-in for {word}")
        if words[0] == "gnomon":
            words = [GNOMON, *made_quick(words)[1:]]
        done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_every_command_runs(self):
        count = 0
        with tempfile.TemporaryDirectory() as top:
            demo = Path(top, "build", "demo")
            demo.mkdir(parents=True)
            stand_ins.run(GNOMON.with_name("demo-scene"), demo)
            for page in PAGES:
                folder = Path(tempfile.mkdtemp(dir=top))
                (folder / "build").symlink_to(demo.parent)
                (folder / "examples").symlink_to(stand_ins.ROOT / "examples")
                for words in commands_of(page):
                    count += 1
                    with self.subTest(page=page.name, command=shlex.join(words)):
                        self.run_command(words, folder)
        self.assertGreater(count, 50)

    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\(([^:#)]*)(?:#([^)]*))?\)", page.read_text()):
                with self.subTest(page=page.name, link=path, anchor=anchor):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors_of(target))


if __name__ == "__main__":
    unittest.main()
