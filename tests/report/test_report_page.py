"""Each kind of report in Chromium, with the network off."""

import contextlib
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from reports import BINARY, HOSTILE, KINDS, TRAINED, cohort, percent_with_interval, write

PEOPLE = cohort({HOSTILE: 500, "constructor": 300, "Zyxwv": 6, "Vwxyz": 6})
PLAIN = cohort({"women": 500, "men": 300})
PAGES = ["explore", "scores", "strata", "real", "classes", "fit", "frontier", "compare"]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@contextlib.contextmanager
def opened(browser, path, width=1280, scripts=True):
    """The drawn page. It must log no error and ask for no other file."""
    context = browser.new_context(
        offline=True, java_script_enabled=scripts, viewport={"width": width, "height": 900}
    )
    page, troubles = context.new_page(), []
    page.on("console", lambda message: troubles.append(message.text))
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("request", lambda asked: asked.url == path.as_uri() or troubles.append(asked.url))
    page.goto(path.as_uri())
    try:
        if scripts:
            page.wait_for_selector("body[data-drawn]")
        yield page
    finally:
        context.close()
        assert troubles == []


def rows_after(page, heading):
    table = page.locator(f"xpath=//h2[.='{heading}']/following::table[1]")
    return table.evaluate(
        """table => [...table.tBodies[0].rows].map(row => [...row.cells].map(cell =>
            cell.children.length ? `${cell.firstChild.data}(${cell.lastChild.textContent})`
                                 : cell.textContent))"""
    )


@pytest.mark.parametrize("kind", PAGES)
def test_every_chart_is_drawn_and_users_text_stays_text(browser, tmp_path, kind):
    command, options = KINDS[kind]
    path, _ = write(tmp_path, PEOPLE, command, "html", **options)
    with opened(browser, path) as page:
        marks = page.locator("figure").evaluate_all(
            """all => all.map(figure => [...figure.querySelectorAll('.role-mark path')]
                .filter(mark => mark.getBoundingClientRect().width > 0).length)"""
        )
        assert marks and min(marks) >= 2
        assert HOSTILE in page.locator("tbody th").all_text_contents()
        assert HOSTILE in page.locator("svg text").all_text_contents()
        assert page.locator("b").count() == 0


def test_tables_and_charts_hold_the_figures_of_the_json(browser, tmp_path):
    path, result = write(tmp_path, PLAIN, "audit", "html", **BINARY, score="s")
    groups = result["groupings"][0]["groups"]
    with opened(browser, path) as page:
        for row, group in zip(rows_after(page, "Rates by g"), groups, strict=False):
            metrics = [group["metrics"][name] for name in ("base_rate", "tpr", "fnr", "fpr")]
            assert row[:6] == [group["name"], str(group["n"]), *map(percent_with_interval, metrics)]
        drawn = page.locator("figure.intervals .mark-symbol path").evaluate_all(
            "all => all.map(mark => mark.__data__.datum.x)"
        )
    wanted = [
        each["metrics"][name]["value"] for name in ("base_rate", "tpr", "fpr") for each in groups
    ]
    assert drawn == pytest.approx(wanted, rel=1e-4)


def test_the_frontier_answers_a_click_and_the_keyboard(browser, tmp_path):
    path, result = write(tmp_path, PLAIN, "compare", "html", **TRAINED, tolerance=0.03)
    candidates = result["candidates"]
    methods = [candidate["method"] for candidate in candidates]
    with opened(browser, path) as page:
        for row, candidate in zip(rows_after(page, "All candidates"), candidates, strict=True):
            gap = candidate["test"]["groupings"][0]["gaps"]["equal_opportunity"]
            assert row[1] == percent_with_interval(
                candidate["test"]["overall"]["metrics"]["accuracy"]
            )
            assert row[2] == f"{gap['value']:.3f} ({gap['low']:.3f} to {gap['high']:.3f})"

        panel = page.locator(".panel:visible")
        expect(panel.locator("h3")).to_have_text(result["recommendation"]["method"] or "baseline")
        page.locator(".points_marks path").last.click()
        expect(panel.locator("h3")).to_have_text("thresholds")
        expect(panel.locator("pre")).to_contain_text("--method thresholds")
        first = candidates[-1]["change"]["groups"][0]
        cells = panel.locator("tbody tr").first.locator("td").all_text_contents()
        assert cells[:3] == [str(first[key]) for key in ("n", "gain", "lose")]

        page.keyboard.press("ArrowLeft")
        expect(panel.locator("h3")).to_have_text(methods[-2])
        page.keyboard.press("Tab")
        page.keyboard.press("ArrowLeft")
        expect(panel.locator("h3")).to_have_text(methods[-3])
        expect(page.get_by_role("radio", name=methods[-3])).to_be_checked()


def test_without_scripts_the_text_tables_and_every_choice_are_there(browser, tmp_path):
    path, result = write(tmp_path, PLAIN, "compare", "html", **TRAINED)
    with opened(browser, path, scripts=False) as page:
        assert page.locator(".panel:visible").count() == len(result["candidates"])
        assert page.locator("figure:visible").count() == 0
        assert result["run"]["checksum"] in page.locator("main").inner_text()


def test_forty_groups_fit_a_phone(browser, tmp_path):
    table = cohort({f"district number {number}": 40 for number in range(40)})
    path, _ = write(tmp_path, table, "audit", "html", **BINARY, score="s")
    with opened(browser, path, width=375) as page:
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert len(rows_after(page, "Rates by g")) == 41


def test_an_additive_model_has_a_curve_for_a_number_and_a_table_for_each_feature(browser, tmp_path):
    table = cohort({"women": 1500, "men": 900})
    table[HOSTILE] = table.y.where(table.z > 0.8, table.site)
    options = BINARY | {"feature": ["x", HOSTILE], "learner": "additive"}
    path, _ = write(tmp_path, table, "fit", "html", **options)
    with opened(browser, path) as page:
        expect(page.locator("figure.steps figcaption")).to_have_text(["x"])
        assert page.locator("figure.steps .mark-line path").bounding_box()["height"] > 100
        tables = page.locator("summary", has_text="adds").all_text_contents()
        assert sorted(tables) == [f"What {HOSTILE} adds", "What x adds"]
