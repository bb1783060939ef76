"""Runs, compiles or parses the fenced blocks of one page, in order and in one folder."""

import contextlib
import json
import os
import re
import shlex
import signal
import subprocess
import tempfile
from pathlib import Path

from pages import ROOT, Block

SECONDS_PER_COMMAND = 300
MARKS = {"before", "skip", "output of", "input of"}

# A verdict's exit code is no failure.
SHELL = """set -o pipefail
trap 'status=$?; [[ $status == [134] && $BASH_COMMAND =~ erebus\\ (ask|show|check|doctor) ]] ||
  exit $status' ERR
"""

JAVA = """import dev.erebus.*;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
class Snippet {
  static class Reading { int house; double usage; }
  StreamExecutionEnvironment env; List<Reading> readings; Sink<Reading> sink;
  String graphJson; Reading reading; long timestamp;
  void run() throws Exception {
%s}}
"""
JAVAC = """cat > Snippet.java
"${JAVA_HOME:+$JAVA_HOME/bin/}javac" -J-XX:TieredStopAtLevel=1 -proc:none Snippet.java \
  -cp "dist/erebus-flink.jar:$(<build/classpath/flink-2.3)"
"""

C = "#include <stdio.h>\n#include <erebus.h>\nvoid run(const char *graph_json) {\n%s}\n"
CC = '"${CC:-cc}" -std=c99 -Werror -fsyntax-only -Idist/include -xc -'

ATTRIBUTES = {
    "house": "int",
    "plugUsage": "long",
    "pos": {"lane": "int"},
    "tags": ["string", "string"],
    "vids": ["int"],
}
SOURCE = {"name": "S", "kind": "source", "output": ATTRIBUTES}
SINK = {"name": "K", "kind": "sink", "inputs": [{"from": "S"}]}


class Fault(Exception):
    pass


class Reader:
    """Does what a page says, in a folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.started: list[subprocess.Popen[bytes]] = []
        self.setup = ""

    @classmethod
    def with_a_clone(cls, folder: Path) -> "Reader":
        """One who has built a clone, and has its command on the path."""
        (folder / "build").mkdir()
        for name in ["dist", "scripts", "config", "build/classpath"]:
            (folder / name).symlink_to(ROOT / name)
        reader = cls(folder)
        reader.setup = f"PATH={shlex.quote(str(ROOT))}/dist/bin:$PATH\n"
        return reader

    def close(self) -> None:
        """Ends what the page's commands left running."""
        for process in self.started:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

    def run(self, commands: str, given: str = "") -> str:
        environment = {k: v for k, v in os.environ.items() if k != "EREBUS_CHANNEL"} | {
            "JAVA_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        }
        with tempfile.TemporaryFile("w+", encoding="utf-8") as log:
            process = subprocess.Popen(
                ["bash", "-c", f"{SHELL}{self.setup}{commands}\nexit 0"],
                cwd=self.folder,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            self.started.append(process)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.communicate(given.encode(), SECONDS_PER_COMMAND)
            log.seek(0)
            printed = log.read()
        if process.returncode != 0:
            how = "did not end" if process.returncode is None else f"exited {process.returncode}"
            raise Fault(f"{commands.strip()}\n{how}, having printed:\n{printed[-2000:]}")
        return printed

    def check(self, block: Block) -> None:
        marks, text = block.marks, block.text
        if stray := marks.keys() - MARKS:
            raise Fault(f"{stray} is not among the marks, {MARKS}")
        if "skip" in marks:
            return
        if "before" in marks:
            self.run(marks["before"])
        if "output of" in marks:
            require_shown(text, self.run(marks["output of"]))
        elif "input of" in marks:
            self.run(marks["input of"], text)
        elif text.startswith("$ "):
            for command, shown in re.findall(r"(?m)^\$ ((?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)", text):
                require_shown(shown, self.run(command))
        else:
            self.check_by_language(block.language, text)

    def check_by_language(self, language: str, text: str) -> None:
        match language:
            case "sh":
                self.run(text)
            case "java":
                self.run(JAVAC, JAVA % text)
            case "c":
                self.run(CC, C % text)
            case "json" if '"version"' in text:
                if "warning:" in (printed := self.run("erebus graph --graph -", text)):
                    raise Fault(printed)
            case "json":
                json.loads(text)
            case "sql":
                graph = json.dumps({"version": 1, "operators": [SOURCE, SINK]})
                for line in text.splitlines():
                    self.run(f"erebus translate --graph - {shlex.quote(line)}", graph)
            case _:
                raise Fault("nothing checks this block; give it a language or a mark")


def require_shown(shown: str, printed: str) -> None:
    """The lines shown must be among those printed, in order. Three dots stand for any text."""
    left = map(str.strip, printed.splitlines())
    for line in filter(None, map(str.strip, shown.splitlines())):
        pattern = ".*".join(map(re.escape, line.split("...")))
        if not any(re.fullmatch(pattern, candidate) for candidate in left):
            raise Fault(f"it shows\n{line}\nwhich is not where it should be in\n{printed}")
