"""Room labels and photo collections from a catalogue of home listings.

    import roomlens

    roomlens.run("feeds/austin", lake="lake")
    roomlens.sql("select phrase, count(*) from collections group by 1", lake="lake")

Each function is the command of the same name. Each takes any setting as a keyword, and rows come as a pyarrow Table.
"""

import lazy_loader

# What `__init__.pyi` lists is imported on first use, so that no command waits for Spark unless it needs it.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
