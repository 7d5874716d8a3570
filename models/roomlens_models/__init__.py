"""Photo decoding, networks, training and inference. Nothing here knows of Spark or the lake."""
