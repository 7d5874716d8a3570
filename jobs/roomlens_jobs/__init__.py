"""The plan, the lake, and one Spark job for each stage."""
