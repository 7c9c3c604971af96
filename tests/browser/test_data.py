from playwright.sync_api import expect

from tests.table.samples import as_csv, as_workbook, mixed

from .driver import choose, click, sentences, settle, upload


def test_a_workbook_is_read_changed_and_survives_a_bad_upload(page, tmp_path):
    (tmp_path / "visits.xlsx").write_bytes(as_workbook({"all": mixed(), "few": mixed(12)}))
    upload(page, tmp_path / "visits.xlsx")
    assert sentences(page) == ["visits.xlsx: 40 rows and 7 columns."]
    choose(page, "Sheet", "few")
    expect(page.locator(".ew-sentence")).to_have_text("visits.xlsx: 12 rows and 7 columns.")

    # The grid is a canvas: from the first row's name, step left to its tick box.
    settle(page)
    page.get_by_test_id("stDataFrame").locator(".dvn-scroller").click(position={"x": 170, "y": 52}, delay=100)
    for key in ("ArrowLeft", "Space"):
        settle(page)
        page.keyboard.press(key)
    expect(page.locator(".ew-sentence")).to_contain_text("6 of them in use")
    settle(page)

    (tmp_path / "report.csv").write_bytes(b"%PDF-1.7\n")
    page.get_by_text("Open another dataset").click()
    upload(page, tmp_path / "report.csv")
    expect(page.locator(".ew-error")).to_contain_text("is a PDF document")
    assert sentences(page) == ["visits.xlsx: 12 rows and 7 columns, 6 of them in use."]

    click(page, "Altitude and temperature")
    assert page.url.endswith("/direction")


def test_a_good_file_loads_after_a_damaged_saved_one(page, tmp_path):
    (tmp_path / "work.elsewise").write_bytes(b"PK\x03\x04 cut short")
    upload(page, tmp_path / "work.elsewise")
    expect(page.locator(".ew-error")).to_contain_text("was not loaded")
    (tmp_path / "visits.csv").write_bytes(as_csv(mixed()).encode())
    upload(page, tmp_path / "visits.csv")
    assert sentences(page) == ["visits.csv: 40 rows and 7 columns."]
    expect(page.locator(".ew-error")).to_have_count(0)
