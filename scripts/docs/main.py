"""Checks the pages that are named, or else the whole manual."""

import json
import shutil
import sys
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import names
from blocks import Fault, Reader
from pages import ROOT, TUTORIAL, Page, excess, manual, read

# Only its links are checked, since it names settings that are gone.
CHANGELOG = read(ROOT / "CHANGELOG.md")


def run_demo(folder: Path) -> Path:
    folder.mkdir()
    with closing(Reader.with_a_clone(folder)) as reader:
        reader.run("scripts/demo.sh")
    return folder / "build/demo"


def check_blocks(page: Page, folder: Path, demo: Future[Path]) -> list[str]:
    faults = []
    shutil.copytree(demo.result(), folder / ".erebus")
    with closing(Reader.with_a_clone(folder)) as reader:
        for block in page.blocks:
            try:
                reader.check(block)
            except (Fault, json.JSONDecodeError) as fault:
                faults.append(f"{page}:{block.line}: {fault}")
    return faults


def main() -> int:
    everything = manual()
    pages = [read(Path(name)) for name in sys.argv[1:]] or everything
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(3) as pool:
        scratch = Path(name)
        demo = pool.submit(run_demo, scratch / "demo")
        # scripts/test-tutorial runs that page, which needs servers.
        runnable = [page for page in pages if page.path != TUTORIAL]
        checks = [
            pool.submit(check_blocks, page, scratch / str(number), demo)
            for number, page in enumerate(runnable)
        ]
        faults = [fault for page in [*pages, CHANGELOG] for fault in names.links(page)]
        faults += [*names.settings(everything), *names.options(everything), *excess()]
        faults += [fault for check in checks for fault in check.result()]
    blocks = [block for page in runnable for block in page.blocks]
    skipped = sum("skip" in block.marks for block in blocks)
    for fault in faults:
        print(fault, end="\n\n", file=sys.stderr)
    print(f"docs: {len(blocks) - skipped} blocks checked, {skipped} skipped, {len(faults)} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
