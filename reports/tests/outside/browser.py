"""Drives the HTML reports of one folder in Chromium, and leaves screenshots in another.

`harness/tests/cli/reports/formats.rs` writes the reports and runs this.
"""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Browser, Page, expect, sync_playwright

HOSTILE = "</script><img src=x>"
NO_NETWORK = "--host-resolver-rules=MAP * ~NOTFOUND"


def clean(page: Page) -> None:
    expect(page.locator("#verdict strong")).to_have_text("pass")
    expect(page.locator("#findings")).to_have_count(0)


def failing(page: Page) -> None:
    expect(page.locator("#verdict strong")).to_have_text("fail")
    expect(page.locator("h1")).to_contain_text(HOSTILE)
    findings = page.locator("#findings details:visible")
    expect(findings).to_have_count(4)

    page.keyboard.press("/")
    page.keyboard.type("rule-1 <img")
    expect(findings).to_have_count(1)
    expect(page.locator("#shown")).to_have_text("Showing 1 of 8")
    expect(findings.locator(".proof")).to_be_hidden()
    findings.locator("summary").press("Enter")
    expect(findings.locator(".exchange pre").last).to_contain_text(HOSTILE)
    expect(findings.locator(".replay pre")).to_contain_text("gatevet check --rule shop.rule-1")
    expect(findings.locator(".replay")).to_be_visible()

    page.locator("#search").fill("")
    page.locator(".chip.pass input").press("Space")
    expect(findings).to_have_count(0)
    expect(page.locator("#shown")).to_have_text("Showing 4 of 8")

    # A cell of the grid leads to its finding, even one that is filtered out.
    page.locator("#tools td.fail a").last.click()
    expect(page.locator("#findings details").last.locator(".proof")).to_be_visible()

    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.locator("#theme").click()
    assert page.evaluate(background) != light


def large(page: Page) -> None:
    findings = page.locator("#findings article").first.locator("[data-mark]:visible")
    expect(findings).to_have_count(5)
    page.locator("#search").fill("tool_007")
    expect(findings).to_have_count(1)
    expect(page.locator("#shown")).to_have_text("Showing 20 of 10000")
    page.locator("#search").fill("")


def both(page: Page) -> None:
    page.locator("#search").fill("rule-1")
    expect(page.locator("tbody tr:visible")).to_have_count(1)


def visit(browser: Browser, report: Path, drive: Callable[[Page], None], screenshots: Path) -> None:
    page = browser.new_page(viewport={"width": 1280, "height": 1400})
    troubles: list[str] = []
    page.on("console", lambda message: troubles.append(message.text))
    page.on("pageerror", lambda error: troubles.append(error.message))
    page.on("request", lambda request: troubles.extend({request.url} - {report.as_uri()}))
    page.goto(report.as_uri())
    drive(page)
    expect(page.locator("img")).to_have_count(0)
    expect(page.locator("script")).to_have_count(1)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "the page scrolls sideways"
    assert not troubles, troubles
    page.evaluate("scrollTo(0, 0)")
    page.screenshot(path=screenshots / f"{report.stem}.png")
    page.close()


def main(reports: Path, screenshots: Path) -> None:
    chromium = shutil.which("chromium") or sys.exit("chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=[NO_NETWORK])
        for drive in clean, failing, large, both:
            visit(browser, reports / f"{drive.__name__}.html", drive, screenshots)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
