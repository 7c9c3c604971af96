import pytest
from playwright.sync_api import expect

from .driver import click, settle, visit

HAS_PREVIEW = "name => window.elsewisePreviews?.get(name)?.frames.length"
# From here on the server hears nothing, until `deliver` is called.
HOLD_MESSAGES = """() => {
  const [send, held] = [WebSocket.prototype.send, []];
  WebSocket.prototype.send = function (message) { held.push(() => send.call(this, message)); };
  window.deliver = () => { WebSocket.prototype.send = send; held.forEach(one => one()); };
}"""


def point_on(slider, share):
    box = slider.bounding_box()
    return box["x"] + share * box["width"], box["y"] + box["height"] / 2


def drag(page, name, *shares):
    """Press and move, without letting go."""
    slider = page.get_by_role("slider", name=name)
    page.mouse.move(*point_on(slider, shares[0]))
    page.mouse.down()
    for share in shares[1:]:
        page.mouse.move(*point_on(slider, share), steps=3)
    return slider


def type_into(box, text):
    box.fill(text)
    box.press("Enter")


@pytest.fixture
def homework(page):
    click(page, "Homework and exams")
    page.wait_for_function(HAS_PREVIEW, arg="encouragement")
    return page


@pytest.fixture
def phone(browser, server):
    page = visit(browser, server.url, has_touch=True, is_mobile=True)
    click(page, "Homework and exams")
    page.set_viewport_size({"width": 390, "height": 640})
    page.wait_for_function(HAS_PREVIEW, arg="homework")
    yield page
    page.context.close()


def test_a_drag_needs_no_server_and_the_server_confirms_it(homework):
    page, sentence = homework, homework.locator(".ew-sentence").first
    page.evaluate(HOLD_MESSAGES)
    value = drag(page, "encouragement", 0.5, 0.3).input_value().replace("-", "−")
    previewed = sentence.inner_text()
    assert previewed.startswith(f"Had encouragement been {value} instead of 0.5 and homework been 2 instead of 1")
    page.mouse.up()
    page.evaluate("deliver()")
    expect(page.get_by_text("encouragement is within").first).to_be_visible()
    expect(page.locator(".st-key-live")).to_have_attribute("data-sliders", "")
    assert sentence.inner_text() == previewed

    # A second slider, moved before the server has heard of the first, must not use what was sent ahead.
    page.evaluate(HOLD_MESSAGES)
    page.get_by_role("button", name="Reset homework").click()
    drag(page, "encouragement", 0.6, 0.7)
    assert sentence.inner_text() == previewed
    page.evaluate("deliver()")
    expect(page.get_by_text("was 1, becomes")).to_be_visible()
    expect(sentence).not_to_contain_text("homework been")


def test_reset_all_after_a_drag_away_and_back(homework):
    page, sentence = homework, homework.locator(".ew-sentence").first
    slider = page.get_by_role("slider", name="homework")
    low, high = (float(slider.get_attribute(end)) for end in ("min", "max"))
    start = (2 - low) / (high - low)
    drag(page, "homework", start, 0.3, start)
    page.mouse.up()
    page.get_by_role("button", name="Reset all").click()
    expect(sentence).to_contain_text("With nothing changed")
    expect(slider).to_have_value("1")
    type_into(page.get_by_label("Exact value of encouragement"), "−1")
    expect(sentence).to_contain_text("Had encouragement been −1 instead of 0.5, exam")


def test_boxes_take_printed_numbers_and_can_be_emptied(homework):
    page, exact = homework, homework.get_by_label("Exact value of encouragement")
    neighbours = page.get_by_role("spinbutton", name="Neighbours")
    type_into(neighbours, "3")
    expect(page.get_by_text("Among the 3 closest rows")).to_be_visible()
    type_into(neighbours, "")
    expect(page.get_by_text("Among the 10 closest rows")).to_be_visible()
    expect(neighbours).to_have_value("")

    type_into(exact, "1,000")
    expect(page.locator(".ew-caution").filter(has_text="“encouragement” at 1000 is outside the data")).to_be_visible()
    settle(page)
    type_into(exact, "lots")
    expect(page.get_by_text("cannot be 'lots'")).to_be_visible()
    expect(exact).to_have_value("1000")


def test_on_a_phone_the_outcome_stays_in_view_and_a_tap_picks_its_row(phone):
    slider, touch = phone.get_by_role("slider", name="homework"), phone.context.new_cdp_session(phone)
    slider.evaluate("slider => slider.scrollIntoView({block: 'end'})")
    for kind, share in ("touchStart", 0.66), ("touchMove", 0.5), ("touchMove", 0.3):
        x, y = point_on(slider, share)
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    expect(slider).not_to_have_value("2")
    expect(phone.locator(".echo")).to_be_in_viewport(ratio=1)
    expect(phone.locator(".echo")).to_contain_text(f"Had homework been {slider.input_value().replace('-', '−')} ")
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(phone.locator(".st-key-live")).to_have_attribute("data-sliders", "")

    phone.get_by_text("Chart", exact=True).tap()
    points = phone.locator(".st-key-row-chart .point")
    for side in 1, -1, 1:
        points.first.wait_for()
        settle(phone)
        phone.locator(".st-key-row-chart").scroll_into_view_if_needed()
        # The outermost point has no neighbour to be mistaken for.
        x, y, row = points.evaluate_all(
            """(all, side) => {
              const point = all.reduce((a, b) => (side * a.__data__.x > side * b.__data__.x ? a : b));
              const box = point.getBoundingClientRect();
              return [box.x + box.width / 2, box.y + box.height / 2, point.__data__.data];
            }""",
            side,
        )
        phone.touchscreen.tap(x, y)
        expect(phone.locator(".st-key-what-if-answer .ew-plain")).to_have_text(f"Row {row:,}")
