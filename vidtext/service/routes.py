"""The routes under /v1: they parse, call the service and answer."""

import asyncio
import json
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path, PurePath
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, HTTPException, Query, Response
from fastapi import Request as Http

from vidtext import __version__
from vidtext.errors import LimitError, OptionError
from vidtext.formats import registry
from vidtext.formats.escaping import to_json
from vidtext.formats.notices import omissions
from vidtext.library.reader import Answer
from vidtext.library.request import Layout, Request
from vidtext.library.uploads import JobState
from vidtext.options import Limits
from vidtext.service import forms
from vidtext.service.parameters import Extraction, NewJob, Rendering, Scan
from vidtext.service.service import Service
from vidtext.transcript import Transcript

_MEDIA_TYPES = {
    ".csv": "text/csv",
    ".html": "text/html",
    ".json": "application/json",
    ".md": "text/markdown",
    ".srt": "application/x-subrip; charset=utf-8",
    ".vtt": "text/vtt",
}
_MOST_HITS = 1000
_PREVIEW = Layout("html")

router = APIRouter(prefix="/v1")


async def _service(http: Http) -> Service:
    return http.app.state.service


TheService = Annotated[Service, Depends(_service)]


def _job(job_id: str, service: TheService) -> JobState:
    if job_id.isalnum() and (states := service.uploads.states(job_id)):
        return states[0]
    raise HTTPException(404, "there is no such job; it may have expired")


TheJob = Annotated[JobState, Depends(_job)]


@router.post("/extract", openapi_extra=Extraction.as_form())
async def extract(http: Http, service: TheService) -> Response:
    """Read a short video or an image, and answer with its transcript."""
    with _request_slot(http, service) as upload:
        form = await forms.receive(http, upload, service.limits.request_size, durable=False)
        given = Extraction.of(http, form)
        options = given.options(_request_limits(service))
        request = Request(form.filename, options, layout=given.layout)
        answer = await _answer(http, service, upload, request)
    assert answer.transcript and answer.rendered is not None
    return await asyncio.to_thread(_response, answer.rendered, answer.transcript, given)


@router.post("/scan", openapi_extra=Scan.as_form())
async def scan(http: Http, service: TheService) -> Response:
    """Check a short video or an image against a policy, and answer with the verdict."""
    with _request_slot(http, service) as upload:
        form = await forms.receive(http, upload, service.limits.request_size, durable=False)
        given = Scan.of(http, form)
        options = given.options(_request_limits(service))
        request = Request(form.filename, options, "scan", given.rules, given.first)
        answer = await _answer(http, service, upload, request)
    return Response(answer.rendered, media_type="application/json")


@router.post("/jobs", status_code=202, openapi_extra=NewJob.as_form())
async def add_job(http: Http, service: TheService, response: Response) -> JobState:
    """Queue an upload of any length. Once this has answered, the job survives a restart."""
    NewJob.of(http)  # A mistake in the query is refused before the upload, not after it.
    upload, job_id = service.new_upload(), None
    try:
        with _counted(http, "jobs") as arriving:
            if arriving + await asyncio.to_thread(service.uploads.unfinished) > service.limits.jobs:
                raise _busy(f"the queue is full, with {service.limits.jobs:g} jobs")
            form = await forms.receive(http, upload, service.limits.job_size, durable=True)
            request = _job_request(form.filename, NewJob.of(http, form), service)
            job_id = await asyncio.to_thread(service.add_job, upload, request)
    finally:
        service.release(upload, keep=job_id is not None)
    response.headers["location"] = f"/v1/jobs/{job_id}"
    return await asyncio.to_thread(_job, job_id, service)


@router.get("/jobs")
def list_jobs(
    service: TheService, limit: Annotated[int, Query(ge=1, le=1000)] = 100
) -> list[JobState]:
    """The newest jobs."""
    return service.uploads.states(limit=limit)


@router.get("/jobs/{job_id}")
def get_job(job: TheJob) -> JobState:
    """A job's status and progress."""
    return job


@router.post("/jobs/{job_id}/cancel")
def cancel_job(job: TheJob, service: TheService) -> JobState:
    """Stop a job and delete its upload. One that has ended stays as it is."""
    service.uploads.abandon(job.id)
    return _job(job.id, service)


@router.delete("/jobs/{job_id}", status_code=204)
def delete_job(job: TheJob, service: TheService) -> None:
    """Stop a job if need be, and forget it with its result."""
    service.delete_job(job.id)


@router.get("/jobs/{job_id}/result")
def get_result(job: TheJob, given: Annotated[Rendering, Query()], service: TheService) -> Response:
    """A finished job's transcript in any format. For a scan, JSON is the whole report."""
    if job.status != "done":
        raise HTTPException(422 if job.error else 409, job.error or f"the job is {job.status}")
    if job.kind == "scan":
        report = service.uploads.rendered(job.id) or "{}"
        if given.format == "json":
            return Response(report, media_type="application/json")
        transcript, stored = Transcript.from_dict(json.loads(report).get("transcript")), None
    else:
        transcript = service.uploads.transcript(job.id)
        has_preview = given.layout == _PREVIEW
        stored = service.uploads.rendered(job.id) if has_preview else None
    return _response(stored or given.layout.render(transcript), transcript, given)


@router.get("/search")
def search(
    service: TheService,
    q: Annotated[str, Query(max_length=1000, description="As for `vidtext search`.")],
    limit: Annotated[int, Query(ge=1, le=_MOST_HITS)] = 100,
) -> Response:
    """Find text in the library, which includes the results of jobs."""
    hits = []
    for hit in service.library.search(q, limit):
        path = Path(hit.path)
        is_upload = path.parent.parent == service.folder
        where = {"path": path.name, "job": path.parent.name} if is_upload else {"job": None}
        hits.append(asdict(hit) | where)
    return Response(to_json(hits), media_type="application/json")


@router.get("/about")
async def about(service: TheService) -> dict[str, Any]:
    """The version, the formats with their extensions, and the limits."""
    limits = asdict(service.limits)
    return {"version": __version__, "formats": registry.EXTENSIONS, "limits": limits}


def _job_request(name: str, given: NewJob, service: Service) -> Request:
    kind = given.kind or ("scan" if given.rules else "extract")
    if (given.rules or given.first) if kind == "extract" else given.preview:
        raise OptionError("a policy and first go with kind=scan, and preview with kind=extract")
    options = given.options(Limits(deadline=service.limits.job_deadline))
    return Request(
        name, options, kind, given.rules, given.first, _PREVIEW if given.preview else None
    )


def _request_limits(service: Service) -> Limits:
    limits = service.limits
    return Limits(duration=limits.request_duration, deadline=limits.request_deadline)


def _busy(cause: str) -> HTTPException:
    return HTTPException(429, f"{cause}; try again later", {"retry-after": "5"})


@contextmanager
def _counted(http: Http, kind: str) -> Iterator[int]:
    """Yield how many of this kind are in progress, this one included."""
    counts: Counter[str] = http.app.state.in_progress
    counts[kind] += 1
    try:
        yield counts[kind]
    finally:
        counts[kind] -= 1


@contextmanager
def _request_slot(http: Http, service: Service) -> Iterator[Path]:
    with _counted(http, "requests") as count:
        if count > service.limits.requests:
            raise _busy(f"{service.limits.requests:g} requests are in progress")
        upload = service.new_upload()
        try:
            yield upload
        except LimitError as error:
            advice = "; /v1/jobs takes longer videos" if "seconds" in str(error) else ""
            raise LimitError(f"{error}{advice}") from None
        finally:
            service.release(upload, keep=False)


async def _answer(http: Http, service: Service, upload: Path, request: Request) -> Answer:
    """Wait for a worker's answer, and stop the work if the client leaves."""
    stop = threading.Event()
    work = service.answer(upload, request, stop)

    def give_up(_: object) -> None:
        work.cancel()
        stop.set()

    leaving = asyncio.ensure_future(http.receive())  # After the body, only a disconnect comes.
    leaving.add_done_callback(give_up)
    # Cancelling works only while it still waits for a worker.
    timer = asyncio.get_running_loop().call_later(service.limits.request_deadline, work.cancel)
    try:
        await asyncio.wait([done := asyncio.wrap_future(work)])
    finally:
        timer.cancel()
        leaving.cancel()
    if done.cancelled():
        raise _busy(f"no worker was free for {service.limits.request_deadline:g} seconds")
    return done.result()


def _response(text: str, transcript: Transcript, given: Rendering) -> Response:
    name, gaps, layout = transcript.source.name, transcript.problems, given.layout
    hides_gaps = bool(gaps) and given.format not in registry.SHOW_THEIR_GAPS
    if hides_gaps and not given.partial:
        raise HTTPException(
            422, f"{name}: the result is incomplete: {gaps[0].reason}; partial=true accepts it"
        )
    extension = registry.EXTENSIONS[given.format]
    filename = PurePath(name).stem + (".partial" if hides_gaps else "") + extension
    headers = {"content-disposition": f"inline; filename*=UTF-8''{quote(filename, safe='')}"}
    if lacking := "; ".join(omissions(transcript, layout.format, layout.roles, layout.edits)):
        headers["vidtext-notice"] = lacking
    media_type = _MEDIA_TYPES.get(PurePath(filename).suffix, "text/plain")
    return Response(text, headers=headers, media_type=media_type)
