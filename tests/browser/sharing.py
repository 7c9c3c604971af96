"""What the tests of links and hosting share."""

from dataclasses import replace

from engine.examples import load_example
from engine.export import saved_file
from engine.export.snapshot import Snapshot
from engine.table.table import as_table
from pages.common.store import Store

from . import driver


def own_analysis(example="homework", **changes):
    """An example as a user's own table, with a column that no question uses."""
    table, analysis = load_example(example)
    table = as_table(table.frame.assign(pupil=[f"private-{row}" for row in range(len(table.frame))]))
    return Snapshot(replace(analysis, name="pupils.csv", example=None, **changes)).with_table(table)


def stored(folder, snapshot, days=30):
    return Store(str(folder), 10**9).put(saved_file.save(snapshot), days)


def open_saved(page, snapshot, folder):
    (path := folder / "work.elsewise").write_bytes(saved_file.save(snapshot))
    page.locator('input[type="file"]').first.set_input_files(path)
    page.get_by_text(snapshot.analysis.name, exact=True).first.wait_for()
    driver.settle(page)


def share(page):
    """Create a link to the open page. Returns it and the address that revokes it."""
    driver.click(page, "Share")
    driver.click(page, "Create link")
    link, revoking = page.get_by_role("dialog").locator("code").all_text_contents()[:2]
    page.keyboard.press("Escape")
    return link, revoking


def main_text(page):
    return page.get_by_test_id("stMain").inner_text()


def download(page, label):
    """Press this button, and return the path of the file that it saves."""
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    return started.value.path()


def stored_drafts(page):
    """How many drafts and tables this browser holds, of all its users."""
    return page.evaluate("""async () => {
      const result = request => new Promise(resolve => request.onsuccess = () => resolve(request.result));
      const counts = {drafts: 0, tables: 0};
      for (const {name} of await indexedDB.databases()) {
        const database = await result(indexedDB.open(name));
        for (const part in counts) counts[part] += await result(database.transaction(part).objectStore(part).count());
        database.close();
      }
      return counts;
    }""")
