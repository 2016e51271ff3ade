from brainmail.text.shape import TextBlock, blocks, prose

TEXT = "Tides\nThey lag.\ndef lag():\n\n    return 2\nana\nQuite so."
SHAPE = "2pcccsp"


def test_a_run_of_code_is_one_block_with_its_blank_lines():
    assert blocks(TEXT, SHAPE) == [
        TextBlock("2", "Tides", 0),
        TextBlock("p", "They lag.", 1),
        TextBlock("c", "def lag():\n\n    return 2", 2),
        TextBlock("s", "ana", 5),
        TextBlock("p", "Quite so.", 6),
    ]


def test_prose_leaves_out_code_and_speakers():
    assert prose(TEXT, SHAPE) == "Tides\nThey lag.\nQuite so."


def test_a_shape_of_another_length_loses_no_line():
    assert prose("One.\n\nTwo.", "") == prose("One.\nTwo.", "ppcc") == "One.\nTwo."
