from playwright.sync_api import expect

from tests.table.samples import as_csv, as_workbook, mixed

from .driver import choose, click, go_to, sentences, settle, upload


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


def test_a_click_applies_what_was_typed_without_enter(page):
    def type_and_click(box, value, button):
        page.get_by_role("spinbutton", name=box).fill(value)
        click(page, button)

    click(page, "Homework and exams")
    page.get_by_role("spinbutton", name="Row (of").fill("17")
    type_and_click("Exact value of homework", "1.37", "Pin")
    expect(page.get_by_text("1. Row 17: homework").first).to_contain_text("1.37")
    go_to(page, "Data")
    click(page, "Prepare", role="tab")
    choose(page, "Filter by", "homework")
    choose(page, "Column of numbers", "homework")
    type_and_click("at least", "-1", "Keep these")
    expect(page.get_by_text("Only rows where")).to_contain_text("homework is at least -1.")
    type_and_click("Threshold", "0.7", "Add homework")
    expect(page.get_by_text("Your graph still uses “homework”")).to_contain_text("0.7")
