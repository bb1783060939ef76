"""Links lead somewhere, and the commands, options and settings named are those that exist."""

import re
import subprocess
from collections.abc import Iterator

from pages import ROOT, Page, read

OPTION = r"(?<![\w-])--[a-z][a-z-]*"
OTHER_PROGRAMS_OPTIONS = {"--enable-native-access", "--job-classname"}
EXAMPLES = ["sga", "lr", "mov", "car", "syn", "flights"]
# Families of keys, metrics, and the metadata of Arrow files.
NOT_SINGLE_SETTINGS = r"kafka\b.*|input\b.*|off|unreadable|version|batches"


def links(page: Page) -> Iterator[str]:
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.prose):
        name, _, anchor = link.partition("#")
        target = page.path.parent / name if name else page.path
        if not target.exists() or (anchor and anchor not in anchors(read(target))):
            yield f"{page}: the link {link} leads nowhere"


def anchors(page: Page) -> set[str]:
    headings = re.findall(r"(?m)^#+ (.*)", page.prose)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def usage(program: str, *arguments: str) -> str:
    command = [str(ROOT / program), *arguments, "--help"]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def options_in(text: str) -> set[str]:
    return set(re.findall(OPTION, text))


def options(pages: list[Page]) -> Iterator[str]:
    names = re.findall(r"(?m)^  (?!help)([a-z]+)  ", usage("dist/bin/erebus"))
    commands = {name: options_in(usage("dist/bin/erebus", name)) for name in names}
    tools = [usage("dist/bin/erebus-compare"), *(usage("scripts/example", e) for e in EXAMPLES)]
    public = options_in(" ".join(tools)).union(*commands.values())
    known = public | options_in(usage("benches/run")) | OTHER_PROGRAMS_OPTIONS

    for page in pages:
        spans = re.findall(r"`([^`]+)`", page.prose)
        for option in options_in(" ".join(s for s in spans if s.startswith("--"))) - known:
            yield f"{page}: there is no option {option}"
        # A command goes on over the lines that are indented below it.
        lines = [line for block in page.blocks for line in re.split(r"\n(?! )", block.text)]
        for line in spans + [re.sub(" # .*", "", line) for line in lines]:
            if call := re.search(r"(?s)(?:^|\$ |bin/|=\S+ )erebus ([a-z]+)\b(.*)", line):
                if call[1] not in commands:
                    yield f"{page}: there is no command erebus {call[1]}"
                    continue
                for option in options_in(call[2]) - commands[call[1]]:
                    yield f"{page}: erebus {call[1]} has no option {option}"

    everything = "\n".join(page.text for page in pages)
    for option in public - options_in(everything):
        yield f"no page names the option {option}"
    for name in commands:
        if f"erebus {name}" not in everything:
            yield f"no page names the command erebus {name}"


def settings(pages: list[Page]) -> Iterator[str]:
    table = read(ROOT / "docs/reference.md").text.split("generated:settings")[1].split("<!--")[0]
    keys = set(re.findall(r"(?m)^\| `erebus\.(\S+)` \|", table))
    for page in pages:
        named = re.findall(r"(?:(?<![\w./$])|(?<=-D))erebus\.([a-z][a-z.-]*[a-z])", page.text)
        for key in set(named) - keys:
            if not re.fullmatch(NOT_SINGLE_SETTINGS, key):
                yield f"{page}: there is no setting erebus.{key}"
