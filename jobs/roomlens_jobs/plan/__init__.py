"""The one plan: every table and every stage, in running order.

The runner, the DAGs, the audits and the table reference are all built from it. It imports only the standard library.
"""

from roomlens_jobs.plan import catalogue, exploring, publishing, scoring, text, training, vision
from roomlens_jobs.plan.declarations import Column, Stage, Table

__all__ = ["STAGES", "TABLES", "WRITER", "Column", "Stage", "Table"]

_BRANCHES = (catalogue, text, vision, training, scoring, exploring, publishing)
TABLES: dict[str, Table] = {table.name: table for branch in _BRANCHES for table in branch.TABLES}
STAGES: dict[str, Stage] = {stage.name: stage for branch in _BRANCHES for stage in branch.STAGES}
WRITER: dict[str, Stage] = {table: stage for stage in STAGES.values() for table in stage.writes}
