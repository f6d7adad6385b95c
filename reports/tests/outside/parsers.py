"""Reads the JUnit and Markdown reports in a folder with other people's parsers.

`harness/tests/cli/reports/formats.rs` writes the reports and runs this.
"""

import re
import sys
from html import unescape
from pathlib import Path

import cmarkgfm  # type: ignore[import-untyped]
from cmarkgfm.cmark import Options  # type: ignore[import-untyped]
from junitparser import JUnitXml

HOSTILE = "</script><img src=x>"
OWN_TAGS = {"h2", "h3", "p", "b", "code", "pre", "details", "summary", "table", "thead", "tbody", "tr", "th", "td"}


def junit(folder: Path) -> None:
    for name, expected in {"clean": (8, 0, 0), "failing": (8, 4, 0), "unreachable": (1, 0, 1)}.items():
        report = JUnitXml.fromfile(str(folder / f"{name}.xml"))
        assert (report.tests, report.failures, report.errors) == expected, name
        failed = [case.name for suite in report for case in suite if case.is_failure]
        assert (f"shop.rule-0: {HOSTILE}" in failed) == (name == "failing"), failed


def markdown(folder: Path) -> None:
    """GitHub's own renderer, with raw HTML let through, must make no element out of a server's text."""
    text = (folder / "failing.md").read_text(encoding="utf-8")
    page = cmarkgfm.github_flavored_markdown_to_html(text, options=Options.CMARK_OPT_UNSAFE)
    tags = set(re.findall(r"</?(\w+)", page))
    assert "table" in tags and tags <= OWN_TAGS, tags
    assert f"<code>{HOSTILE}</code>" in unescape(page)


if __name__ == "__main__":
    junit(Path(sys.argv[1]))
    markdown(Path(sys.argv[1]))
