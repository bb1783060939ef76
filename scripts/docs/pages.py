"""The manual's pages, and their fenced blocks."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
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
    return [read(path) for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]]
