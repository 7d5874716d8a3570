import roomlens


def test_with_nothing_learned_a_text_is_matched_by_its_meaning(sample_lake):
    rows = roomlens.suggest("a soak in the jacuzzi", limit=1, lake=sample_lake).to_pylist()
    assert [(row["term"], row["source"][-5]) for row in rows] == [("hot tub", "6")] * 3
    assert len({row["listing_id"] for row in rows}) == 3


def test_a_log_teaches_what_people_choose(own_lake, tmp_path):
    pairs = (f"rough day {n},bathtub\nguests are coming {n},kitchen island\n" for n in range(150))
    (log := tmp_path / "log.csv").write_text("text,term\n" + "".join(pairs))
    models = roomlens.learn_suggestions(log, lake=own_lake).to_pylist()
    assert [(model["learned_from"], model["top1"]) for model in models if model["kept"]] == [("log", 1)]
    [row] = roomlens.suggest("What a rough day!", limit=1, photos=1, lake=own_lake).to_pylist()
    assert (row["term"], row["source"][-5]) == ("bathtub", "5")
