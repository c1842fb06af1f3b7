"""What a user does on the count page."""

import os
import subprocess

import openpyxl


def box(page):
    return page.get_by_label("Patterns", exact=True)


def ask(page, *patterns):
    box(page).fill("\n".join(patterns))
    page.keyboard.press("Enter")


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def labels(page):
    return page.locator("#cards tbody th")


def asked_sheet(path):
    return dict(openpyxl.load_workbook(path)["Asked"].iter_rows(values_only=True))


def run_copied(page, token, button, *program):
    """The output of the code that a button copies."""
    page.get_by_role("button", name=button).last.click()
    code = page.locator("pre:visible").text_content()
    assert token not in code
    env = os.environ | {"HEADCOUNT_TOKEN": token}
    return subprocess.check_output([*program, "-c", code], env=env, text=True)
