from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from roomlens_jobs import changes
from roomlens_jobs.changes import Stale, changed

texts = st.sampled_from([None, "", "pool"])
catalogues = st.dictionaries(st.sampled_from("abcd"), st.tuples(texts, texts))


@settings(max_examples=8)
@given(now=catalogues, before=catalogues)
def test_a_listing_has_changed_if_it_came_went_or_differs_in_any_cell(table, now, before):
    now, before = now | {"moved": ("pool", None)}, before | {"moved": (None, "pool")}
    tables = (
        table(
            "listings", *({"listing_id": id, "title": cells[0], "description": cells[1]} for id, cells in rows.items())
        )
        for rows in (now, before)
    )
    found = {row.listing_id for row in changed(*tables, "listing_id").collect()}
    assert found == {id for id in now | before if now.get(id) != before.get(id)}


def test_all_is_redone_without_a_release_to_follow_or_with_too_many_stale_keys(job, table, monkeypatch):
    listings = table("listings", *({"listing_id": id} for id in "abc"))
    keys, following = listings.where("listing_id < 'c'").select("listing_id"), replace(job, follows_release=True)

    def redone(job):
        return sorted(row.listing_id for row in Stale.of(job, keys).to_redo(listings).collect())

    assert (redone(following), redone(job)) == (["a", "b"], ["a", "b", "c"])
    monkeypatch.setattr(changes, "_MOST_STALE", 1)
    assert redone(following) == ["a", "b", "c"]
