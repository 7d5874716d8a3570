import roomlens

WRONG, RIGHT = "photos/home-06-6.jpg", "photos/home-08-6.jpg"


def test_a_wrong_photo_leaves_at_once_and_for_good_and_marks_become_golden_labels(own_lake, sample_feed):
    def column(query):
        return roomlens.sql(query, lake=own_lake)[0].to_pylist()

    shown = "select listing_id from collections where phrase = 'hot tub' order by 1"
    assert roomlens.review("Hot Tub", right=[RIGHT], wrong=[WRONG], lake=own_lake) == 2
    assert column(shown) == ["home-02", "home-04", "home-08", "home-10"]

    roomlens.run(sample_feed, daily=True, lake=own_lake)
    assert column(shown) == ["home-02", "home-04", "home-08", "home-10"]
    assert column("select verdict from candidates where phrase = 'hot tub' and listing_id = 'home-06'") == [
        "marked wrong"
    ]
    assert column("select [source, present::text] from golden_labels where reviewed order by 1") == [
        [WRONG, "false"],
        [RIGHT, "true"],
    ]
