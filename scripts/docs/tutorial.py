"""Usage: tutorial.py 1|2 FOLDER. Does what the tutorial says, with FOLDER in place of /tmp.

scripts/test-tutorial has set up what a reader needs, and named it in the environment.
"""

import os
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from blocks import Fault, Reader
from pages import TUTORIAL, Block, read

# A reader takes a moment to type a question, in which the job starts and reads its input.
SECONDS_FOR_AN_ANSWER = 60


def check_patiently(reader: Reader, block: Block) -> None:
    deadline = time.monotonic() + SECONDS_FOR_AN_ANSWER
    while True:
        try:
            return reader.check(block)
        except Fault:
            if not block.text.startswith("$ erebus") or time.monotonic() > deadline:
                raise
            time.sleep(1)


def main(flink: str, folder: str) -> int:
    home = Path(os.environ["EREBUS_HOME"])
    script = home / "tutorial/revenue.sql"
    script.write_text(script.read_text().replace("/tmp", folder))
    setup = ""
    with closing(Reader(home)) as reader:
        for block in read(TUTORIAL).blocks:
            text = block.text.replace("/tmp", folder)
            if flink == "1":
                text = text.replace("mvn ", "mvn -Pflink1 ")
            try:
                check_patiently(reader, replace(block, text=text))
            except Fault as fault:
                print(f"{TUTORIAL}:{block.line}: {fault}", file=sys.stderr)
                return 1
            # Each block has a shell of its own, and the reader has one for all.
            if "skip" not in block.marks:
                setup += "".join(f"{it}\n" for it in text.splitlines() if it.startswith("export "))
                reader.setup = setup
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
