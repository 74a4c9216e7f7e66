import json

import pytest
from report import chromium
from report.audits import HOSTILE, audit_of
from report.written import report_of
from selenium.webdriver.support.wait import WebDriverWait

pytestmark = pytest.mark.skipif(
    not (chromium.BROWSER and chromium.DRIVER), reason="chromium and chromedriver are not both on PATH"
)
TITLES = {
    "blocked": "Cannot be compared",
    "abstain": "Not sure",
    "nominate": "Promising, not confirmed",
    "accept": "Confirmed",
    "reject": "Rejected",
    "pass": "Parameters recovered",
    "fail": "Parameters not recovered",
    "inconclusive": "Recovery not settled",
}
UNFOLD = "document.querySelectorAll('details').forEach(each => each.open = true)"


@pytest.fixture(scope="module")
def browser():
    with chromium.start() as started:
        yield started


def opened(browser, case, size):
    for log in ("browser", "performance"):
        browser.get_log(log)
    chromium.resize(browser, *size)
    browser.get((report_of(case) / "audit.html").as_uri())
    return lambda expression: browser.execute_script(f"return {expression}")


@pytest.mark.parametrize("case", [*TITLES, "ledger_fault", "stale", "unpaired", "hostile", "largest"])
def test_a_report_opens_cleanly_on_a_phone(browser, case):
    ask = opened(browser, case, chromium.PHONE)
    ask(UNFOLD)
    assert ask("document.documentElement.scrollWidth") <= chromium.PHONE[0]
    assert ask("[...document.images].every(image => image.naturalWidth > 0 && image.alt.length > 20)")
    inner = "[...document.querySelectorAll('a:not([download])')]"
    assert ask(f"{inner}.every(link => document.querySelector(link.getAttribute('href')))")
    assert ask("document.scripts.length") == 0
    assert browser.get_log("browser") == []
    events = (json.loads(entry["message"])["message"] for entry in browser.get_log("performance"))
    requests = [e["params"]["request"]["url"] for e in events if e["method"] == "Network.requestWillBeSent"]
    assert [url for url in requests if not url.startswith("data:")] == [browser.current_url]


@pytest.mark.parametrize("outcome", TITLES)
def test_the_first_screen_holds_the_verdict_and_the_next_step(browser, outcome):
    assert audit_of(outcome).verdict.outcome == outcome
    ask = opened(browser, outcome, chromium.DESKTOP)
    assert ask("document.querySelector('.verdict h2').textContent") == TITLES[outcome]
    assert ask("document.querySelector('header').getBoundingClientRect().bottom") <= chromium.DESKTOP[1]


def test_each_figure_has_a_link_that_saves_it(browser, tmp_path):
    ask = opened(browser, "accept", chromium.DESKTOP)
    figures = report_of("accept") / "figures"
    links = ask("[...document.querySelectorAll('figure')].map(each => each.querySelector('a').download)")
    assert sorted(links) == sorted(path.name for path in figures.iterdir())
    browser.execute_cdp_cmd(
        "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)}
    )
    browser.find_element("link text", "Save confirmation-roc.svg").click()
    WebDriverWait(browser, 20).until(lambda _: (tmp_path / "confirmation-roc.svg").exists())
    assert (tmp_path / "confirmation-roc.svg").read_bytes() == (figures / "confirmation-roc.svg").read_bytes()


def test_a_claim_stays_text(browser):
    ask = opened(browser, "hostile", chromium.DESKTOP)
    assert HOSTILE.replace("\x0b", "\ufffd") in ask("document.querySelector('h1').textContent")


def test_folded_checks_are_printed(browser):
    ask = opened(browser, "accept", chromium.DESKTOP)
    shown = "document.querySelector('#gate-stability details li').checkVisibility()"
    assert not ask(shown)
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    printed = ask(shown)
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    assert printed
