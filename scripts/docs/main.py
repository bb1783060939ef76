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
from pages import Page, manual, read


def run_demo(folder: Path) -> Path:
    folder.mkdir()
    with closing(Reader(folder)) as reader:
        reader.run("scripts/demo.sh")
    return folder / "build/demo"


def check_blocks(page: Page, folder: Path, demo: Future[Path]) -> list[str]:
    faults = []
    shutil.copytree(demo.result(), folder / ".erebus")
    with closing(Reader(folder)) as reader:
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
        checks = [pool.submit(check_blocks, p, scratch / p.path.name, demo) for p in pages]
        faults = [fault for page in pages for fault in names.links(page)]
        faults += [*names.settings(everything), *names.options(everything)]
        faults += [fault for check in checks for fault in check.result()]
    blocks = [block for page in pages for block in page.blocks]
    skipped = sum("skip" in block.marks for block in blocks)
    for fault in faults:
        print(fault, end="\n\n", file=sys.stderr)
    print(f"docs: {len(blocks) - skipped} blocks checked, {skipped} skipped, {len(faults)} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
