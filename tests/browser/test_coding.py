import pandas as pd
from playwright.sync_api import expect

from tests.browser.steps import assert_accessible


def test_from_a_session_s_frame_to_a_saved_code_in_the_export(server, open_page):
    page = open_page()
    page.goto(f"{server.url}/sessions/")
    page.get_by_role("button", name="Open an example").click()
    page.locator("#episodes").get_by_role("button").first.click()
    page.keyboard.press("Shift+ArrowRight")
    time_s = float(page.locator("#lanes").get_attribute("aria-valuenow"))
    page.get_by_role("button", name="Code this frame").click()

    faces = page.locator(".case")
    expect(faces).to_have_count(12)
    expect(faces.first).to_be_focused()
    expect(faces.first).to_contain_text("lip corner pulled up")
    expect(page.get_by_text("The same face at rest")).to_be_visible()
    page.keyboard.type("726")
    assert_accessible(page)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Round 2")).to_be_visible()
    expect(faces.first).to_be_focused()
    page.keyboard.press("u")
    expect(faces.nth(2).get_by_label("6")).to_be_checked()
    expect(faces.first).to_be_focused()
    page.keyboard.press("a")

    page.get_by_label("Outer brow raised").select_option("their left")
    expect(page.locator("output")).to_contain_text("L2+")
    code = page.locator("output").inner_text()
    assert_accessible(page)
    page.get_by_role("button", name="Save the code").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export codings.csv").click()
    assert_accessible(page)

    [row] = pd.read_csv(download.value.path()).itertuples()
    assert (row.code, row.au02_present, row.au12_present, row.seeded) == (code, 1, 1, 1)
    assert abs(row.time_s - time_s) < 0.05
