"""What this machine offers."""

import os


def cores() -> int:
    """Count the cores that this process may use, which in a container may be few."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
