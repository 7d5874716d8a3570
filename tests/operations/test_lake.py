from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel

import roomlens
from roomlens.diagnosis import doctor
from roomlens.history import gc, rollback
from roomlens.removal import takedown
from roomlens_jobs.errors import ConflictError, RoomlensError
from roomlens_jobs.lake import Lake


class Tally(BaseModel):
    names: list[int] = []


@pytest.fixture(params=["folder", "s3"])
def lake(request, tmp_path):
    root = request.getfixturevalue("bucket") if request.param == "s3" else tmp_path
    return Lake.open(f"{root}/{tmp_path.name}", create=True)


def test_the_pointer_moves_only_from_where_it_was_read(lake):
    log = lake.log("tally", Tally)
    log.append(Tally(names=[1]), after=0)
    with pytest.raises(ConflictError):
        log.append(Tally(names=[2]), after=0)
    assert log.latest() == (1, Tally(names=[1]))


@pytest.mark.parametrize("lake", ["folder"], indirect=True)  # moto's conditional write is not atomic
def test_updates_at_once_are_all_kept(lake):
    log = lake.log("tally", Tally)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: log.update(lambda old: Tally(names=[*(old or Tally()).names, name])), range(40)))
    assert sorted(log.latest()[1].names) == list(range(40))


def test_a_newer_format_is_refused(lake):
    lake.write("lake.json", b'{"format": 2}')
    for create in (False, True):
        with pytest.raises(RoomlensError, match="has format 2, and this Roomlens reads up to 1"):
            Lake.open(lake.location, create=create)


def test_releases_are_queried_masked_and_rolled_back(lake, commit, publish):
    for photo in "ab":
        commit("embed", vectors=[{"photo_id": photo}])
    publish("north/1/a", "north/2/b")
    publish("north/3/c")
    takedown(listing="1", lake=lake.location)
    rollback(lake=lake.location)
    assert gc(lake=lake.location)[-1].files == 2
    assert roomlens.sql("select photo_id from photos", lake=lake.location).to_pylist() == [{"photo_id": "b"}]


def test_doctor_finds_a_lost_file_and_missing_java(lake, publish, monkeypatch, tmp_path):
    def faults():
        return {finding.subject: finding.detail for finding in doctor(lake=lake.location) if not finding.ok}

    publish("north/1/a")
    assert faults().keys() <= {"storage"}  # this machine's own disk may be nearly full
    lake.delete(lost := lake.paths("tables/photos"))
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    assert lost[0] in faults()["live release"]
    assert "found none" in faults()["java"]


def test_doctor_before_the_first_run(tmp_path):
    (tmp_path / "file").touch()
    assert doctor(lake=str(tmp_path / "new/lake"))[-1].ok
    assert "not a writable folder" in doctor(lake=str(tmp_path / "file/lake"))[-1].detail
    assert not (tmp_path / "new").exists()
