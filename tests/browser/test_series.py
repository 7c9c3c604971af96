from playwright.sync_api import expect

from .driver import click, go_to


def test_a_series_follows_the_slider_and_gets_its_interval_on_release(page):
    click(page, "Daily adverts")
    expect(page.locator(".ew-sentence").first).to_contain_text("2 days later")
    go_to(page, "What-if")
    box, main = page.get_by_role("slider").bounding_box(), page.get_by_test_id("stMain")
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + 0.6 * box["width"], middle)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.2 * box["width"], middle)
    expect(main).to_contain_text("The best estimate is that lowering ad spend")
    page.mouse.up()
    expect(main).to_contain_text("95% interval for the average day: −")
