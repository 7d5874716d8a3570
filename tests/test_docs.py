import re
import runpy
from pathlib import Path

import roomlens

DOCS = Path(__file__).parents[1] / "docs"


def test_the_generated_pages_are_current():
    pages = runpy.run_path(str(DOCS / "generate.py"))["pages"]()
    assert [file.name for file, text in pages.items() if file.read_text("utf-8") != text] == [], "run `make docs`"


def test_every_link_between_pages_leads_somewhere():
    pages = [DOCS.parent / "README.md", *DOCS.glob("*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))]
    assert len(links) > 10
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_recipes_answer_their_questions(sample_lake):
    queries = re.findall(r"```sql\n(.*?)```", (DOCS / "recipes.md").read_text("utf-8"), re.DOTALL)
    largest, hot_tubs, both, unsaid, unshown, rooms, covers, quarantined = (
        roomlens.sql(query, lake=sample_lake).to_pylist() for query in queries
    )
    assert {"phrase": "fireplace", "photos": 10, "listings": 10} in largest
    assert sorted(row["source"] for row in hot_tubs) == [f"photos/home-{home:02}-6.jpg" for home in range(2, 11, 2)]
    assert sorted(row["listing_id"] for row in both) == [f"home-{home:02}" for home in range(1, 11, 2)]
    assert not {"fireplace", "hot tub", "swimming pool"} & {row["phrase"] for row in unsaid + unshown}
    assert {"feed": "sample", "room": "kitchen", "photos": 10} in rooms
    assert [row["source"] for row in covers] == [f"photos/home-{home:02}-1.jpg" for home in range(1, 11)]
    assert quarantined == []
