"""The whole pipeline on a drawn catalogue, so that it can be tried with no data."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from roomlens.pipeline import run
from roomlens.queries import sql
from roomlens.sample import draw_catalogue


def demo(folder: str | Path = "roomlens-demo", *, lake: str | None = None, **settings: Any) -> pa.Table:
    """Draw a catalogue in `folder`, publish it, and return its collections.

    The lake is `folder`/lake unless one is named here, so that made-up homes never reach a lake of real ones.
    """
    lake = lake or str(Path(folder) / "lake")
    run(draw_catalogue(Path(folder) / "sample"), lake=lake, **settings)
    return sql(
        """select phrase as collection, count(*) as photos, arg_min(sentence, rank) as "backed by"
           from collections group by phrase order by count(sentence) desc, photos desc, phrase""",
        lake=lake,
        **settings,
    )
