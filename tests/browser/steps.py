"""Steps that several journeys share."""

import pandas as pd
from playwright.sync_api import expect


def sign_in(page, url, username):
    page.goto(f"{url}/accounts/sign-in/")
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill("a long passphrase")
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url("**/sessions/")


def start_recording(page, url):
    page.goto(url)
    page.get_by_role("button", name="Start the camera").click()
    expect(page.locator("#rate")).to_contain_text("frames a second")


def stop_recording(page):
    page.get_by_role("button", name="Stop").click()
    page.wait_for_url("**/sessions/*/")


def download_table(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    return pd.read_csv(download.value.path())


def verdict(page):
    return page.locator("#evidence .verdict")
