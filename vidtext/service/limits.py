"""How much the service takes on."""

from dataclasses import dataclass, field, fields

from vidtext.errors import OptionError

MB = 1_000_000


def _limit(default: float, unit: str, meaning: str) -> float:
    return field(default=default, metadata={"unit": unit, "meaning": meaning})


@dataclass(frozen=True)
class ServiceLimits:
    """A request is one that is answered at once; a job is one that is queued."""

    request_size: float = _limit(200, "MB", "the largest upload to /v1/extract and /v1/scan")
    request_duration: float = _limit(600, "TIME", "the longest video for these two")
    request_deadline: float = _limit(60, "TIME", "how long they wait for a worker, and then read")
    requests: float = _limit(64, "N", "how many of them are taken at once")
    job_size: float = _limit(8000, "MB", "the largest upload to /v1/jobs")
    job_deadline: float = _limit(6 * 3600, "TIME", "how long a job reads")
    jobs: float = _limit(100, "N", "how many jobs may be unfinished")
    job_age: float = _limit(7 * 24 * 3600, "TIME", "how long a job's result is kept")

    def __post_init__(self) -> None:
        for limit in fields(self):
            if not 0 < getattr(self, limit.name) < float("inf"):
                raise OptionError(f"--max-{limit.name.replace('_', '-')} must be above zero")
