import subprocess
import sys

import pytest

from roomlens_jobs.curation import Curation, block, current, merge, pin, undo
from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.settings import Settings

SETTINGS = Settings()


def test_decisions_are_kept_in_the_lake(lake):
    pin(lake, SETTINGS, " Dog  Wash ")
    block(lake, SETTINGS, "carpet")
    merge(lake, SETTINGS, "hearth", "fireplace")
    assert current(lake) == Curation(pinned=["dog wash"], blocked=["carpet"], merged={"hearth": "fireplace"})


def test_the_last_decision_about_a_phrase_stands_in_any_spelling(lake):
    pin(lake, SETTINGS, "fire pits")
    assert block(lake, SETTINGS, "firepit") == Curation(blocked=["firepit"])
    assert undo(lake, SETTINGS, "Fire-pit") == Curation()
    with pytest.raises(RoomlensError, match="not pinned, blocked or merged"):
        undo(lake, SETTINGS, "fire pit")


def test_merges_form_no_chain_and_no_circle(lake):
    merge(lake, SETTINGS, "arbor", "pergola")
    assert merge(lake, SETTINGS, "pergola", "gazebo").merged == {"arbor": "gazebo", "pergola": "gazebo"}
    assert merge(lake, SETTINGS, "trellis", "arbor").merged["trellis"] == "gazebo"
    with pytest.raises(RoomlensError, match="already read as"):
        merge(lake, SETTINGS, "gazebo", "arbor")


def test_fair_housing_cannot_be_pinned_or_merged_past(lake):
    with pytest.raises(RoomlensError, match="fair housing"):
        pin(lake, SETTINGS, "great for young couples")
    with pytest.raises(RoomlensError, match="fair housing"):
        merge(lake, SETTINGS, "bunk beds", "ideal for kids")
    assert current(lake) == Curation()


def test_a_phrase_needs_a_word(lake):
    with pytest.raises(RoomlensError, match="not a phrase"):
        pin(lake, SETTINGS, " ?! ")


def test_curating_does_not_import_spark():
    code = "import sys, roomlens_jobs.curation; sys.exit('pyspark' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
