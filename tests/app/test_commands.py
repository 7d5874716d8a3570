"""The command line, as a user's shell calls it."""

import csv
import io
import json
import subprocess
import sys

import pytest


def roomlens(*arguments, cwd=None):
    command = [sys.executable, "-m", "roomlens", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, check=False)


def records(*arguments):
    done = roomlens(*arguments, "--format", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_help_loads_no_heavy_library():
    script = "import sys, roomlens.cli; print({'pyspark', 'tensorflow', 'duckdb', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_asking_a_folder_that_is_no_lake_says_so_and_creates_nothing(tmp_path):
    done = roomlens("sql", "select 1", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == f"Error: There is no lake at {tmp_path / 'lake'}. `roomlens run FEED` makes one.\n"
    assert list(tmp_path.iterdir()) == []


def test_a_misspelt_setting_is_named(tmp_path):
    (tmp_path / "roomlens.toml").write_text("second_lok = 3")
    assert roomlens("status", cwd=tmp_path).stderr == "Error: Bad setting. second_lok: Extra inputs are not permitted\n"


@pytest.mark.slow
def test_a_missing_column_names_the_file_with_no_traceback_or_spark_noise(tmp_path):
    (tmp_path / "feed").mkdir()
    (tmp_path / "feed" / "photos.csv").write_text("listing_id,colour\n1,red\n")
    done = roomlens("run", "feed", cwd=tmp_path)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert line.startswith("Error: ")
    assert "photos.csv" in line
    assert "no release yet" in roomlens("status", cwd=tmp_path).stderr


def test_sql_prints_only_rows_on_standard_output(sample_lake):
    done = roomlens("sql", "select count(*) as n, 'a,b' as text from photos", "--lake", sample_lake, "--format", "csv")
    assert list(csv.DictReader(io.StringIO(done.stdout))) == [{"n": "60", "text": "a,b"}]


@pytest.mark.parametrize(
    ("query", "cause"),
    [("select * from fotos", "fotos"), ("selec 1", "selec"), ("select source::int from photos", "photos/home")],
)
def test_a_bad_query_gets_its_cause_and_no_traceback(sample_lake, query, cause):
    done = roomlens("sql", query, "--lake", sample_lake)
    assert done.returncode == 1
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_status_lists_each_stage_as_live(sample_lake):
    stages = {row["stage"]: row for row in records("status", "--lake", sample_lake)}
    assert {row["state"] for row in stages.values()} == {"live"}
    assert stages["embed"]["rows_out"] == 60


def test_explain_shows_a_hypothetical_mention_under_a_synonym(sample_lake):
    found = records("explain", "photos/home-02-6.jpg", "Pool", "--lake", sample_lake)
    pool = {row["evidence"]: row["finding"] for row in found if row["about"] == "swimming pool"}
    assert pool["text"] == "hypothetical: A hot tub stands on the deck, with room for a pool."
    assert pool["verdict"].startswith("left out")


def test_explain_shows_each_piece_of_evidence_for_an_included_photo(sample_lake):
    found = records("explain", "sample/photos/home-02-6.jpg", "hot tub", "--lake", sample_lake)
    findings = {row["evidence"]: row["finding"].split(" ")[0] for row in found if row["about"] == "hot tub"}
    assert findings == {"second look": "from", "room": "fits;", "text": "backs", "verdict": "included"}
    assert "no photo nowhere.jpg" in roomlens("explain", "nowhere.jpg", "--lake", sample_lake).stderr


def test_decisions_about_phrases_are_kept_and_applied(own_lake):
    import roomlens as api

    records(
        "phrases", "--pin", "Parasol", "--block", "carpet", "--merge", "brick fireplace=fireplace", "--lake", own_lake
    )
    assert len(records("phrases", "--decisions", "--lake", own_lake)) == 3
    api.stage("mine_phrases", lake=own_lake)
    phrases = {row["phrase"]: row for row in records("phrases", "--draft", "--lake", own_lake)}
    assert phrases["parasol"]["origin"] == "pinned"
    assert "brick fireplace" in phrases["fireplace"]["synonyms"]
    assert not {"carpet", "brick fireplace"} & set(phrases)
