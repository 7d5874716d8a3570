"""Search terms, and photos, for a short text."""

from collections import Counter
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.special import softmax

from roomlens.explore.catalogue import Catalogue, Row, open_catalogue
from roomlens.explore.filters import Filters
from roomlens.explore.pictures import Given
from roomlens.explore.searching import by_text
from roomlens.explore.wording import checked, wording_of
from roomlens.queries import sql
from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.lake import Lake
from roomlens_jobs.settings import load_settings
from roomlens_models.encoders import FIRST_PASS
from roomlens_models.suggesters import Suggester

_COLUMNS = pa.schema(
    {"rank": pa.int32(), "term": pa.string(), "score": pa.float64()}
    | dict.fromkeys(("photo_id", "feed", "listing_id", "source"), pa.string())
)
_BEST_PHOTOS = 30  # of a term, from which a varied few are taken
# Descriptions teach what goes beside a phrase, not what means it. So a text this short is half judged by its meaning.
_SHORT = 7


def suggest(text: str, *, limit: int = 5, photos: int = 3, **settings: Any) -> pa.Table:
    """A row for each photo of each of the `limit` best terms. A term that no photo shows has one row, with none."""
    terms = suggestions(open_catalogue(**settings), text, limit, photos)
    return pa.Table.from_pylist([photo | term for term in terms for photo in term["photos"] or [{}]], _COLUMNS)


def learn_suggestions(log: Given | None, *, publish: bool = True, **settings: Any) -> pa.Table:
    """Learn from a table of `text` and `term`, or with None from the descriptions. Returns the models' accuracy."""
    from roomlens.pipeline import run_stages
    from roomlens_jobs.chosen_terms import ChosenTerms, chosen_terms, read_log

    loaded = load_settings(**settings)
    lake, pairs = Lake.open(loaded.lake), read_log(str(log), loaded) if log else ChosenTerms()
    chosen_terms(lake).update(lambda _: pairs)
    run_stages(["learn_suggestions", *(["publish"] if publish else [])], loaded)
    return sql("select * exclude (weights), weights is not null as kept from suggesters", draft=True, **settings)


def suggestions(catalogue: Catalogue, text: str, limit: int, photos: int) -> list[Row]:
    if not (1 <= limit <= 100 and 0 <= photos <= _BEST_PHOTOS):
        raise RoomlensError(f"Ask for 1 to 100 terms, with up to {_BEST_PHOTOS} photos each.")
    terms, shown = [], list[Row]()
    for rank, (term, score) in enumerate(ranked_terms(catalogue, text).most_common(limit), start=1):
        shown += (its := _varied(catalogue, _best_photos(catalogue, term), photos, shown) if photos else [])
        terms.append({"rank": rank, "term": term, "score": round(score, 4), "photos": its})
    return terms


def ranked_terms(catalogue: Catalogue, text: str) -> Counter[str]:
    """Each term's chance: from what was learned, and from how near in meaning the collections' phrases are."""
    wording, (model, source) = wording_of(catalogue), _suggester(catalogue)
    standard = wording.language.standard(text := checked(text))
    chances, trust = Counter[str](), 0.0
    if model and model.knows(standard):
        trust = 1.0 if source == "log" else 1 - 1 / (1 + (len(text.split()) / _SHORT) ** 6)
        chances.update(dict(zip(model.terms.tolist(), (trust * np.exp(model([standard])[0])).tolist(), strict=True)))
    if trust < 1:
        encoder, names = catalogue.encoders[-1], [phrase["phrase"] for phrase in wording.phrases]
        likeness = catalogue.networks.text_vectors(encoder, [text])[0] @ wording.meanings(encoder).T
        chances.update(dict(zip(names, ((1 - trust) * softmax(50 * likeness)).tolist(), strict=True)))
    return chances


@lru_cache(maxsize=1)
def _suggester(catalogue: Catalogue) -> tuple[Suggester | None, str | None]:
    for row in catalogue.snapshot.rows("from suggesters where weights is not null"):
        return Suggester.from_bytes(row["weights"]), row["learned_from"]
    return None, None


def _best_photos(catalogue: Catalogue, term: str) -> list[Row]:
    if all(phrase["phrase"] != term for phrase in wording_of(catalogue).phrases):
        return by_text(catalogue, term, Filters(), _BEST_PHOTOS)
    tops = catalogue.snapshot.held(
        "tops",
        f"""select phrase, rank, s.* from collections join {catalogue.served} s using (photo_id, feed, listing_id)
            where rank <= {_BEST_PHOTOS}""",
    )
    return catalogue.snapshot.rows(f"from {tops} where phrase = $term order by rank, source", term=term)


def _varied(catalogue: Catalogue, best_first: list[Row], count: int, shown: list[Row]) -> list[Row]:
    """Each next photo is the best one that is unlike those before it, and of another listing if possible."""
    photos = [*shown, *best_first]
    vectors = catalogue.vectors(FIRST_PASS, photos)
    taken, left = list(range(len(shown))), list(range(len(shown), len(photos)))

    def cost(at: int) -> float:
        same_home = any(all(photos[at][key] == photos[other][key] for key in ("feed", "listing_id")) for other in taken)
        return float((vectors[taken] @ vectors[at]).max(initial=0)) + same_home + 0.1 * at / _BEST_PHOTOS

    while len(taken) < len(shown) + count:
        pictures = {photos[at]["duplicate_group"] for at in taken}
        if not (left := [at for at in left if photos[at]["duplicate_group"] not in pictures]):
            break
        taken.append(min(left, key=cost))
    return [photos[at] for at in taken[len(shown) :]]
