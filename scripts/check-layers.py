#!/usr/bin/env python3
"""Fails if a crate's top modules or the adapter's packages use each other in a circle, or if
the engine's layers use one that comes after them."""

import re
import sys
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENGINE_LAYERS = ["lang", "model", "record", "explain", "render"]

# For each module, those that it uses.
Uses = dict[str, set[str]]


def without_comments(code: str) -> str:
    return re.sub(r"/\*.*?\*/|//[^\n]*", "", code, flags=re.DOTALL)


def names_from_root(code: str, root: str) -> Iterable[str]:
    """The first names of the paths that start at `root`, also within `root::{a, b::c}`."""
    yield from re.findall(rf"(?<!::)\b{root}::(\w+)", code)
    for group in re.findall(rf"(?<!::)\b{root}::\{{([^;]*)\}};", code):
        yield from re.findall(r"(?:^|,)\s*(\w+)", re.sub(r"\{[^}]*\}", "", group))


def rust_uses(source: Path) -> Uses:
    tops = {path.stem for path in source.iterdir()} - {"lib", "main", "tests"}
    entry = next(path for path in source.iterdir() if path.stem in ("lib", "main"))
    homes = {top: top for top in tops}
    for top, names in re.findall(r"use (\w+)::([^;]*);", without_comments(entry.read_text())):
        if top in tops:
            homes = {name: top for name in re.findall(r"\w+", names)} | homes
    uses: Uses = {top: set() for top in tops}
    for file in source.rglob("*.rs"):
        parts = file.relative_to(source).with_suffix("").parts
        if parts[0] in tops and "tests" not in parts:
            code = without_comments(file.read_text().split("#[cfg(test)]\nmod tests {")[0])
            upwards = "::".join(["super"] * (len(parts) - (parts[-1] == "mod")))
            names = [*names_from_root(code, "crate"), *names_from_root(code, upwards)]
            uses[parts[0]] |= {homes[name] for name in names if name in homes}
    return uses


def java_uses(source: Path) -> Uses:
    uses: Uses = {}
    for file in source.glob("*/java/dev/erebus/internal/*/*.java"):
        if "test" not in file.relative_to(source).parts:
            code = without_comments(file.read_text())
            used = re.findall(r'(?<!")dev\.erebus\.internal\.(\w+)\.', code)
            uses.setdefault(file.parent.name, set()).update(used)
    return uses


def circle(uses: Uses) -> list[str]:
    """Modules of which each uses the next, with the first again at the end; or none."""
    try:
        TopologicalSorter({own: used - {own} for own, used in uses.items()}).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []


def main() -> int:
    parts = {crate.parent.name: rust_uses(crate) for crate in ROOT.glob("rust-core/*/src")}
    parts["jvm-adapter"] = java_uses(ROOT / "jvm-adapter/src")
    # A layer counts as using the one before it, so that using a later one makes a circle.
    for earlier, later in pairwise(ENGINE_LAYERS):
        parts["engine"][later].add(earlier)
    circles = {part: found for part, uses in parts.items() if (found := circle(uses))}
    for part, found in circles.items():
        print(f"{part} has a circle: {' uses '.join(found)}", file=sys.stderr)
    return 1 if circles else 0


if __name__ == "__main__":
    sys.exit(main())
