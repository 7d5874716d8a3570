import runpy
from pathlib import Path


def test_the_generated_pages_are_current():
    pages = runpy.run_path(str(Path(__file__).parents[1] / "docs" / "generate.py"))["pages"]()
    assert [file.name for file, text in pages.items() if file.read_text("utf-8") != text] == [], "run `make docs`"
