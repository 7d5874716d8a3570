"""A Great Expectations suite for each table, and the audit that runs it."""

import os

# Read when Great Expectations is first imported.
os.environ["GX_ANALYTICS_ENABLED"] = "false"
