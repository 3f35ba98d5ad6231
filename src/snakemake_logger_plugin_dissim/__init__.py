"""A logger plugin through which Snakemake tells `dissim run` of its progress and failures.

Snakemake finds it by the name of this package. It adds lines to Snakemake's own messages.
"""

import gc
import logging
import threading
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from dissim.study.messages import PROGRESS, RESUME, format_error, logged_mistake, say

KILLED = (
    "a job was killed, perhaps for want of memory or time. Use fewer --cores or a lower "
    f"jobs.shard_rows, and {RESUME}"
)
# What it means when Snakemake stops with an exception of this name.
CAUSES = {
    "MissingRuleException": "Snakemake was asked for a file that no rule of this study makes. If "
    "that is your DATA, put it before Snakemake's options",
}


class LogHandler(LogHandlerBase):
    writes_to_stream = writes_to_file = needs_rulegraph = False
    has_filter = has_formatter = True

    def __post_init__(self) -> None:
        self.done, self.total, self.rule = 0, 1, ""
        self.failures: dict[int, str | None] = {}

    def emit(self, record: logging.LogRecord) -> None:
        fields: dict[str, Any] = vars(record)
        event = fields.get("event")
        if event == LogEvent.JOB_INFO and not self.common_settings.dryrun:
            self.rule = fields["rule_name"]
            self.report_progress()
        elif event == LogEvent.PROGRESS:
            self.done, self.total = fields["done"], fields["total"]
            self.report_progress()
        elif event == LogEvent.JOB_ERROR:
            self.failures[fields["jobid"]] = _cause_in_logs(fields["log"])
        elif event == LogEvent.JOB_FINISHED:
            self.failures.pop(fields["job_id"], None)
        elif event == LogEvent.ERROR and fields.get("exception") in CAUSES:
            say(format_error(CAUSES[fields["exception"]]))

    def report_progress(self) -> None:
        if self.rule:
            say(f"{PROGRESS}{self.done} {self.total} {self.rule}")

    def close(self) -> None:
        """Say why jobs failed. In a failed group, those that never started look killed."""
        causes = set(self.failures.values())
        if named := causes - {KILLED, None}:
            say(format_error(min(map(str, named))))
        elif causes == {KILLED}:
            say(format_error(KILLED))
        self.failures.clear()
        super().close()
        _spare_the_wait()


def _spare_the_wait() -> None:
    """Let Snakemake end at once. Its scheduler leaves timers that would hold it for a second."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
    gc.freeze()


def _cause_in_logs(paths: list[str]) -> str | None:
    """The mistake that a failed job logged; KILLED if it logged no error; None for a crash."""
    logs = [log for log in map(Path, paths) if log.is_file()]
    crashed = logs and "Traceback" in logs[0].read_text(errors="replace")
    return logged_mistake(logs) or (None if crashed else KILLED)
