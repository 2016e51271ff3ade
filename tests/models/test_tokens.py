import pytest
from hypothesis import given
from hypothesis import strategies as st

from brainmail.models.context import estimate_tokens, fit, fit_blocks
from tests.support.model_texts import FERRY, RAILWAY


def report(sections=300):
    return "\n".join(
        f"Section {number} of the harbour report describes the quay. Ships moor there in "
        f"week {number}. The harbour board met {number} times about the ships."
        for number in range(sections)
    )


def test_a_text_that_fits_is_untouched():
    assert fit(FERRY, estimate_tokens(FERRY)) == FERRY


def test_a_long_text_is_sampled_from_start_to_end():
    fitted = fit(report(), 1500)
    numbers = [int(word.rstrip(".")) for word in fitted.split() if word.rstrip(".").isdigit()]
    assert 1200 < estimate_tokens(fitted) <= 1500
    assert fitted.startswith("Section 0 ")
    assert numbers == sorted(numbers)
    assert {number // 60 for number in numbers} == {0, 1, 2, 3, 4}


def test_a_listing_that_is_cut_keeps_its_fences_and_shows_each_cut():
    lines = [f"    step_{n}()" for n in range(200)]
    lines[120] = "    charge(battery)"
    fitted = fit_blocks(["Run it.", "\n".join(["```", *lines, "```"])], 400, ["battery"])
    assert estimate_tokens(fitted) <= 400 and lines[120] in fitted
    prose, *rest = fitted.split("```")
    assert prose.strip() == "Run it." and len(rest) % 2 == 0 and not "".join(rest[1::2]).strip()
    for run in (each.strip("\n").split("\n") for each in rest[::2]):
        assert "\n".join(line for line in run if line != "…") in "\n".join(lines)
        assert run[0] in ("…", lines[0]) and run[-1] in ("…", lines[-1])


def test_the_focus_brings_in_a_passage_that_would_be_left_out():
    passage = "A sodium battery sits below deck. It lasts ten winters."
    text = f"{report(150)}\n{passage}\n{report(300)}"
    assert "battery" not in fit(text, 600)
    assert passage in fit(text, 600, focus="for the part on batteries")


@pytest.mark.parametrize("text", ["word " * 5000, "x" * 20_000, RAILWAY.replace("。", "") * 100])
def test_a_text_without_sentences_still_gives_something(text):
    assert 0 < estimate_tokens(fit(text, 500)) <= 500


@given(st.text(), st.integers(-5, 80), st.text(max_size=20))
def test_the_result_always_fits(text, tokens, focus):
    assert estimate_tokens(fit(text, tokens, focus)) <= max(tokens, 0)
