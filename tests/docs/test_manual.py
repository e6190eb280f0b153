"""Runs the manual's commands and examples on stand-in files, and follows every link.

python/tests/test_docs.py runs the examples in Python.
"""

import json
import os
import re
import shlex
import shutil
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


def commands_in(text):
    for line in COMMAND.findall(text.replace("\\\n", " ")):
        yield shlex.split(re.split(" [>|] ", line)[0], comments=True)


def examples_in(language):
    """Each fenced block with its page, and the line at which it starts."""
    for page in PAGES:
        text = page.read_text()
        for block in re.finditer(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            yield page, text.count("\n", 0, block.start(1)) + 1, block[1]


def c_program(examples):
    """Runs each example on the variables of host.h. Messages give its line in its page."""
    program = '#include "host.h"\n#define gn_context_create host_context_create\nint main(void) {\n'
    for page, line, code in examples:
        program += f'fputs("{page.name}:{line}\\n", stderr);\n'
        program += f'host_prepare({int("gn_gl_" in code)});\n{{\n#line {line} "{page}"\n{code}}}\n'
    return program + "}\n"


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
    def setUp(self):
        self.top = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def new_folder(self):
        folder = Path(tempfile.mkdtemp(dir=self.top))
        (folder / "build").symlink_to(self.top / "build")
        (folder / "examples").symlink_to(stand_ins.ROOT / "examples")
        return folder

    def succeed(self, words, folder, **options):
        done = subprocess.run(words, cwd=folder, capture_output=True, text=True, **options)
        self.assertEqual(done.returncode, 0, done.stderr + done.stdout)
        return done.stdout

    def run_command(self, words, folder):
        for before, word in zip(words, words[1:], strict=False):
            name = INPUT.match(word)
            if name and not is_output(before, word, words) and not (folder / name[0]).exists():
                self.assertTrue(stand_ins.make(folder / name[0], GNOMON), f"no stand-in for {word}")
        if words[0] == "gnomon":
            words = [GNOMON, *made_quick(words)[1:]]
        self.succeed(words, folder)

    def test_every_command_runs(self):
        count = 0
        (self.top / "build").mkdir()
        stand_ins.run(GNOMON.with_name("demo-scene"), self.top / "build" / "demo")
        for page in PAGES:
            folder = self.new_folder()
            for words in commands_in(page.read_text()):
                count += 1
                with self.subTest(page=page.name, command=shlex.join(words)):
                    self.run_command(words, folder)
        self.assertGreater(count, 50)

    def test_the_examples_in_the_help_are_understood(self):
        names = re.findall(r"^  (\w+)  ", self.succeed([GNOMON, "--help"], self.top), re.MULTILINE)
        self.assertIn("render", names)
        for name in names:
            for words in commands_in(self.succeed([GNOMON, name, "--help"], self.top)):
                self.succeed([GNOMON, *words[1:], "--help"], self.top)

    def test_every_c_example_runs(self):
        folder, examples = self.new_folder(), [*examples_in("c")]
        self.assertGreater(len(examples), 15)
        for name in ("house.glb", "city.ply", "tower.glb", "dsm.tif"):
            stand_ins.make(folder / name, GNOMON)
        (folder / "manual.c").write_text(c_program(examples))
        here, build = Path(__file__).resolve().parent, GNOMON.parent
        flags = ["-std=c11", "-Wall", "-Wno-unused", "-Werror", f"-Wl,-rpath,{build}"]
        paths = [f"-I{here}", f"-I{stand_ins.ROOT / 'include'}", f"-L{build}"]
        libraries = ["-lgnomon-tools", "-lgnomon-gl", "-lgnomon", "-lepoxy"]
        compiler = os.environ.get("CC", "cc")
        self.succeed([compiler, *flags, *paths, "manual.c", here / "host.c", *libraries], folder)
        self.succeed(["./a.out"], folder)

    @unittest.skipUnless(shutil.which("glslangValidator"), "it needs glslang-tools")
    def test_the_glsl_example_compiles(self):
        ((_, _, code),) = examples_in("glsl")
        shadow = self.succeed([GNOMON, "shader"], self.top)
        shader = code.replace("// ... shadow.glsl goes here ...", shadow)
        self.succeed(["glslangValidator", "--stdin", "-S", "frag"], self.top, input=shader)

    def test_the_scene_file_loads(self):
        (code,) = [code for _, _, code in examples_in("json") if "gnomon" in json.loads(code)]
        (self.top / "scene.json").write_text(code)
        for placed in json.loads(code)["inputs"]:
            stand_ins.make(self.top / placed.partition(":")[0], GNOMON)
        self.succeed([GNOMON, "info", "scene.json"], self.top)

    def test_the_table_of_techniques_is_true(self):
        listed = json.loads(self.succeed([GNOMON, "techniques", "--json"], self.top))["techniques"]
        text = (stand_ins.ROOT / "docs/techniques/README.md").read_text()
        head, _, *rows = text[text.index("| Capability") :].split("\n\n")[0].splitlines()
        shown = {name: set() for name in re.findall(r"`(\w+)`", head)}
        for row in rows:
            _, words, _, *marks, _ = row.split("|")
            for name, mark in zip(shown, marks, strict=True):
                shown[name].update(re.findall(r"`([\w-]+)`", words) if "yes" in mark else [])
        self.assertEqual(shown, {each["name"]: {*each["capabilities"]} for each in listed})

    def test_every_header_is_in_the_reference(self):
        text = (stand_ins.ROOT / "docs/c-reference.md").read_text()
        for header in stand_ins.ROOT.glob("include/gnomon/*.h"):
            self.assertIn(f"gnomon/{header.name}", text)

    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\(([^:#)]*)(?:#([^)]*))?\)", page.read_text()):
                with self.subTest(page=page.name, link=path, anchor=anchor):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors_of(target))


if __name__ == "__main__":
    unittest.main()
