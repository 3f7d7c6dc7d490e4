"""What this machine offers."""

import os


def cores() -> int:
    """Count the cores that this process may use, which in a container may be few."""
    return os.process_cpu_count() or 1
