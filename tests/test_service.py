"""`vidtext serve` as a client sees it: requests that are answered at once, and who may call."""

import os
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from benchmarks.servers import wait_for
from benchmarks.service import Served
from tests.support import CUES, long_clip, poisoned, run, timed
from vidtext import Transcript
from vidtext.formats import registry

LIMITS = "--max-request-size 5 --max-requests 3 --max-request-duration 60".split()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("served"), "--threads", 1, *LIMITS) as started:
        yield started
        assert "Traceback" not in started.log.read_text()
        wait_for(lambda: not os.listdir(started.uploads))


def refusal(response):
    return response.status_code, response.json()["detail"]


def begin_upload(served, *headers, route="extract"):
    connection = socket.create_connection(("127.0.0.1", served.client.base_url.port), timeout=60)
    rows = [f"POST /v1/{route} HTTP/1.1", "Host: localhost", *headers, "", ""]
    connection.sendall("\r\n".join(rows).encode())
    return closing(connection)


def test_extract_gives_what_the_library_gives(served, plain_clip, extractor):
    answer = Transcript.from_dict(served.post("extract", plain_clip).json())
    assert (answer.lines, answer.source.name) == (extractor.extract(plain_clip).lines, "plain.mp4")
    raw = served.client.post("/v1/extract?format=txt&start=1.4", content=plain_clip.read_bytes())
    assert raw.text == "Meet at gate 42\n"
    assert served.post("extract", plain_clip, format="txt", region="0,0,1,0.2").text == ""


@pytest.mark.parametrize("format", registry.EXTENSIONS)
def test_every_format(served, plain_clip, format):
    response = served.post("extract", plain_clip, format=format, role="all")
    assert "gate 42" in response.text and str(served.uploads) not in response.text
    assert response.headers["content-disposition"].endswith(f"plain{registry.EXTENSIONS[format]}")


def test_scan_takes_terms_as_text_or_as_a_file(served, plain_clip):
    response = served.post("scan", plain_clip, terms="grey wolf\nbrown fox")
    assert (response.json()["name"], response.json()["verdict"]) == ("plain.mp4", "flagged")
    assert str(served.uploads) not in response.text
    assert served.post("scan", plain_clip, terms="grey wolf").json()["verdict"] == "clean"
    table = "\ufeffterm;category\r\ngate;travel\r\n".encode()
    files = {"file": plain_clip.read_bytes(), "terms": ("list.csv", table)}
    (finding,) = served.client.post("/v1/scan", files=files).json()["findings"]
    assert finding["category"] == "travel"
    files["terms"] = ("list.txt", "gate".encode("utf-16"))
    status, cause = refusal(served.client.post("/v1/scan", files=files))
    assert status == 422 and cause.startswith("list.txt: it is not UTF-8")
    assert refusal(served.post("scan", plain_clip)) == (422, "give terms, contacts=true or both")
    assert "terms=@" in refusal(served.post("scan", plain_clip, terms="blocklist.txt"))[1]


def test_unread_text_never_looks_like_none(served, plain_clip):
    assert "vidtext-notice" not in served.post("extract", plain_clip, format="srt").headers
    response = served.post("extract", plain_clip, format="txt", min_confidence=1)
    assert response.headers["vidtext-notice"] == "unread text in 2 places, first at 00:00:00.400"
    job = served.submit(plain_clip, min_confidence=1)
    assert wait_for(lambda: served.client.get(job).json()["unread"]) == 2
    notice = served.client.get(f"{job}/result?format=srt").headers["vidtext-notice"]
    assert "no subtitles" in notice and "unread text" in notice


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"format": "doc"}, "format: Input should be 'json'"),
        ({"fromat": "srt"}, "fromat: there is no such parameter"),
        ({"url": "http://127.0.0.1/a.mp4"}, "url: there is no such parameter"),
        ({"region": "0,0,640,360"}, "as fractions"),
        ({"region": "0,1"}, "region: "),
        ({"row": "top"}, "for srt, vtt, ass only"),
        ({"start": "nan"}, "start: "),
        ({"start": "5", "end": "2"}, "before end"),
    ],
)
def test_a_bad_parameter_is_named(served, plain_clip, fields, cause):
    status, detail = refusal(served.post("extract", plain_clip, **fields))
    assert status == 422 and cause in detail


def test_a_bad_file_is_refused_under_its_own_name(served, plain_clip):
    playlist = f"ffconcat version 1.0\nfile {plain_clip}\n".encode()
    for name, content, cause in [
        ("../../notes.mp4", b"not a video", "notes.mp4: not a video"),
        ("..", b"", "upload: the file is empty"),
        ("видео.mp4", playlist, "видео.mp4: not a video"),
    ]:
        status, detail = refusal(served.client.post("/v1/extract", files={"file": (name, content)}))
        assert status == 422 and detail.startswith(cause)


def test_a_bad_form_is_refused(served, plain_clip):
    def post(**request):
        return refusal(served.client.post("/v1/extract", **request))

    assert "not a name" in post(files={"file": (None, str(plain_clip))})[1]
    assert "no field named file" in post(files={"format": (None, "srt")})[1]
    assert "one file" in post(files=[("file", b"a"), ("file", b"b")])[1]
    begun = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
    headers = {"content-type": "multipart/form-data; boundary=x"}
    assert post(content=begun + plain_clip.read_bytes(), headers=headers) == (
        400,
        "the form is cut off",
    )
    assert post(content=b"junk", headers=headers)[0] == 400


def test_an_incomplete_result_never_looks_finished(served, plain_clip, tmp_path):
    whole = long_clip(tmp_path / "whole.mkv", plain_clip, 4).read_bytes()
    (cut := tmp_path / "cut.mkv").write_bytes(whole[: len(whole) // 2])
    assert served.post("extract", cut).json()["complete"] is False
    status, cause = refusal(served.post("extract", cut, format="srt"))
    assert status == 422 and "incomplete" in cause
    response = served.post("extract", cut, format="srt", partial=True)
    assert (
        "gate 42" in response.text and "cut.partial.srt" in response.headers["content-disposition"]
    )


def test_too_much_is_refused_at_once(served, plain_clip, tmp_path):
    with begin_upload(served, "Content-Length: 5000001") as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 413")
    undeclared = served.client.post("/v1/extract", content=(bytes(100_000) for _ in range(51)))
    assert refusal(undeclared) == (413, "the upload is over the limit of 5 MB")
    status, cause = refusal(served.post("extract", long_clip(tmp_path / "a.mp4", plain_clip, 21)))
    assert status == 413 and "/v1/jobs" in cause


def test_too_many_requests_and_clients_that_leave(served, plain_clip):
    def begin():
        return begin_upload(served, "Content-Length: 100")

    with begin(), begin(), begin():
        wait_for(lambda: len(os.listdir(served.uploads)) == 3)
        response = served.post("extract", plain_clip)
        assert (response.status_code, response.headers["retry-after"]) == (429, "5")
    wait_for(lambda: not os.listdir(served.uploads))
    assert served.post("extract", plain_clip).status_code == 200


def test_a_killed_worker_costs_no_request(served, plain_clip):
    with ThreadPoolExecutor(3) as clients:
        answers = [clients.submit(served.post, "extract", plain_clip) for _ in range(3)]
        wait_for(lambda: os.listdir(served.uploads))
        served.workers()[0].kill()
    assert [timed(Transcript.from_dict(a.result().json())) for a in answers] == [timed(CUES)] * 3


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": "https://example.com"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
        ({"sec-fetch-site": "same-site"}, 403),
        ({"host": "example.com", "sec-fetch-site": "same-origin"}, 403),
        ({"host": "localhost:1", "origin": "http://localhost:1"}, 200),
        ({"host": "[::1]:1", "sec-fetch-site": "same-origin"}, 200),
    ],
)
def test_other_sites_cannot_call(served, headers, status):
    response = served.client.get("/v1/jobs", headers=headers)
    assert response.status_code == status and "access-control-allow-origin" not in response.headers


def test_health_metrics_and_openapi(served):
    assert served.client.get("/health").json() == {"status": "ok"}
    served.client.get("/v1/jobs/nothing")
    metrics = served.client.get("/metrics").text
    assert 'vidtext_requests_total{route="/v1/jobs/{job_id}",status="404"} 1.0' in metrics
    assert 'vidtext_jobs{status="queued"} 0.0' in metrics
    body = served.client.get("/openapi.json").json()["paths"]["/v1/scan"]["post"]["requestBody"]
    assert {"file", "terms"} <= set(body["content"]["multipart/form-data"]["schema"]["properties"])
    assert "$defs" not in served.client.get("/openapi.json").text


def test_other_addresses_need_a_token(tmp_path):
    result = run("serve", "--host", "not-loopback.invalid", "--db", tmp_path / "library.db")
    assert result.returncode == 2 and "needs a token" in result.stderr


def test_a_token_and_a_policy_of_the_services_own(plain_clip, tmp_path):
    (terms := tmp_path / "terms.txt").write_text("brown fox")
    environment = os.environ | {"VIDTEXT_TOKEN": "sesame"}
    with Served(tmp_path, "--threads", 1, "--terms", terms, env=environment) as served:
        assert served.client.get("/health").status_code == 200
        for wrong in ("Bearer sesam", "Basic sesame"):
            served.client.headers["authorization"] = wrong
            assert served.post("scan", plain_clip).status_code == 401
            assert served.client.get("/metrics").status_code == 401
        served.client.headers.update({"authorization": "Bearer sesame", "host": "example.com"})
        assert served.post("scan", plain_clip).json()["verdict"] == "flagged"
        assert "policy of its own" in refusal(served.post("scan", plain_clip, contacts=True))[1]


def test_a_crash_costs_only_its_own_request(plain_clip, tmp_path):
    environment = os.environ | poisoned(tmp_path)
    with Served(tmp_path, "--threads", 1, env=environment) as served:
        poison = {"file": ("a.mp4", b"poison")}
        status, cause = refusal(served.client.post("/v1/extract", files=poison))
        assert status == 422 and cause.startswith("a.mp4: it crashed the decoder")
        job = served.client.post("/v1/jobs", files=poison).headers["location"]
        assert "crashed the decoder" in served.ended(job)["error"]
        assert served.post("extract", plain_clip).status_code == 200
        assert "vidtext_worker_deaths_total 4.0" in served.client.get("/metrics").text
