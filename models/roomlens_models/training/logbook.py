"""What a training run tells people: a line of progress, and TensorBoard's logs."""

import io
import time

from tensorboard.compat.proto.event_pb2 import Event  # type: ignore[import-untyped]
from tensorboard.compat.proto.summary_pb2 import Summary  # type: ignore[import-untyped]
from tensorboard.summary.writer.record_writer import RecordWriter  # type: ignore[import-untyped]

from roomlens_models.training.course import Epoch
from roomlens_models.training.workspace import PROGRESS, Workspace

_SECONDS_BETWEEN_LINES = 15


class Logbook:
    """Both go into the workspace, since the rank that writes them may be on any machine."""

    def __init__(self, workspace: Workspace, *, keeps_records: bool) -> None:
        self.workspace, self.course, self.keeps_records = workspace, workspace.course, keeps_records
        self._last_line = time.monotonic()

    def during(self, epoch: Epoch) -> None:
        if self.keeps_records and time.monotonic() > self._last_line + _SECONDS_BETWEEN_LINES:
            self.workspace.write(PROGRESS, epoch.describe(self.course).encode())
            self._last_line = time.monotonic()

    def end_of(self, epoch: Epoch) -> None:
        if not self.keeps_records:
            return
        figures = epoch.model_dump(exclude={"number", "photos"}, exclude_none=True)
        summary = Summary(value=[Summary.Value(tag=tag, simple_value=value) for tag, value in figures.items()])
        content = io.BytesIO()
        RecordWriter(content).write(
            Event(wall_time=time.time(), step=epoch.number, summary=summary).SerializeToString()
        )
        self.workspace.write(f"tensorboard/events.out.tfevents.{epoch.number:06}", content.getvalue())
        self.during(epoch)
