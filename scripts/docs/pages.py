"""The manual's pages, and their fenced blocks."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TUTORIAL = ROOT / "docs/getting-started.md"
MOST_PAGES = 12
MOST_WORDS = 14_000
FENCED = re.compile(
    r"^((?: *<!-- [a-z ]+: .* -->\n)*)( *)```(\w*)\n((?:.*\n)*?) *```$", re.MULTILINE
)


@dataclass
class Block:
    line: int
    language: str
    text: str
    marks: dict[str, str]


@dataclass
class Page:
    path: Path
    text: str

    @property
    def prose(self) -> str:
        return FENCED.sub("", self.text)

    @property
    def blocks(self) -> list[Block]:
        return [
            Block(
                line=self.text.count("\n", 0, found.start(2)) + 1,
                language=found[3],
                text=re.sub(f"(?m)^{found[2]}", "", found[4]),
                marks=dict(re.findall(r"<!-- ([a-z ]+): (.*) -->", found[1])),
            )
            for found in FENCED.finditer(self.text)
        ]

    def __str__(self) -> str:
        return str(self.path.relative_to(ROOT))


def read(path: Path) -> Page:
    return Page(path.resolve(), path.read_text(encoding="utf-8"))


def manual() -> list[Page]:
    """With the pages for developers, which stand beside their code."""
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.md"]
    names = subprocess.run(listing, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    return [read(ROOT / name) for name in names.splitlines() if name != "CHANGELOG.md"]


def excess() -> Iterator[str]:
    """The users' manual is kept short enough to read."""
    texts = [read(path).text for path in ROOT.glob("docs/*.md")]
    words = sum(len(text.split()) for text in texts)
    if len(texts) > MOST_PAGES or words > MOST_WORDS:
        yield f"docs/ has {len(texts)} pages and {words} words, over {MOST_PAGES} or {MOST_WORDS}"
