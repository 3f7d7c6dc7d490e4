"""Real MediaMTX, Redis and PostgreSQL servers on loopback, for the tests and benchmarks."""

import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

import av

PASSWORD = "s3cret@x"
_claims = deque[socket.socket]()


class MissingProgram(Exception):
    pass


def find_program(name: str) -> str:
    folders = [Path(__file__).parents[1] / ".tools/bin", *Path("/usr/lib/postgresql").glob("*/bin")]
    if found := shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)])):
        return found
    raise MissingProgram(f"{name} is not installed; .ci/run installs it")


def wait_for[Result](condition: Callable[[], Result], seconds: float = 60) -> Result:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {condition}")
        time.sleep(0.05)
    return result


def free_port() -> int:
    """An even port that is free for TCP and UDP, as is the next, and that stays so for a while.

    It lies below those that the system gives to connections. Holding the port after the two keeps
    other tests off them while a server starts or restarts.
    """
    while True:
        port = random.SystemRandom().randrange(20_000, 32_000, 4)
        with suppress(OSError), ExitStack() as probes:
            for kind in (socket.SOCK_STREAM, socket.SOCK_DGRAM):
                for number in (port, port + 1):
                    probes.enter_context(socket.socket(type=kind)).bind(("127.0.0.1", number))
            _claims.append(socket.create_server(("127.0.0.1", port + 2)))
            if len(_claims) > 64:
                _claims.popleft().close()
            return port


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Server:
    program: str
    user: str | None = None

    def __init__(self) -> None:
        self._executable, self.port = find_program(self.program), free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="vidtext-server-"))
        self.certificate = self.folder / "server.crt"

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.thaw()
        self.stop(signal.SIGINT)
        shutil.rmtree(self.folder)

    def arguments(self) -> list[str]:
        raise NotImplementedError

    def start(self) -> None:
        self._process = subprocess.Popen(
            [self._executable, *self.arguments()],
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            user=self.user,
        )
        wait_for(self._is_ready)

    def stop(self, how: signal.Signals = signal.SIGKILL) -> None:
        self._process.send_signal(how)
        self._process.wait()

    def freeze(self) -> None:
        self._process.send_signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self._process.send_signal(signal.SIGCONT)

    def _sign_certificate(self, name: str) -> None:
        request = (
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=camera "
            f"-keyout server.key -out server.crt -addext subjectAltName={name}"
        )
        command = [find_program("openssl"), *request.split()]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def _is_ready(self) -> bool:
        return _listens(self.port)


class Redis(Server):
    program = "redis-server"

    @property
    def url(self) -> str:
        return f"redis://:{PASSWORD}@127.0.0.1:{self.port}/0"

    def arguments(self) -> list[str]:
        durable = ["--appendonly", "yes", "--appendfsync", "always"]
        return [
            "--bind",
            "127.0.0.1",
            "--port",
            str(self.port),
            "--requirepass",
            PASSWORD,
            *durable,
        ]


class TlsRedis(Redis):
    def __init__(self, certified_as: str) -> None:
        super().__init__()
        self._sign_certificate(certified_as)

    @property
    def url(self) -> str:
        return super().url.replace("redis://", "rediss://")

    def arguments(self) -> list[str]:
        tls = "--tls-cert-file server.crt --tls-key-file server.key --tls-auth-clients no"
        return [*super().arguments(), "--port", "0", "--tls-port", str(self.port), *tls.split()]


class Postgres(Server):
    program = "postgres"
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.

    def __init__(self) -> None:
        super().__init__()
        (self.folder / "password").write_text(PASSWORD)
        if self.user:
            shutil.chown(self.folder, self.user)
        setup = [
            find_program("initdb"),
            "data",
            "-U",
            "vidtext",
            "--pwfile=password",
            "-A",
            "scram-sha-256",
            "-E",
            "UTF8",
            "--locale=C",
            "--no-sync",
        ]
        subprocess.run(setup, cwd=self.folder, user=self.user, check=True, capture_output=True)
        self._databases = 0

    def new_database(self) -> str:
        import psycopg

        self._databases += 1
        with psycopg.connect(
            host="127.0.0.1",
            port=self.port,
            user="vidtext",
            password=PASSWORD,
            dbname="postgres",
            autocommit=True,
        ) as connection:
            connection.execute(f"CREATE DATABASE library{self._databases}")
        return f"postgresql://vidtext:{PASSWORD}@127.0.0.1:{self.port}/library{self._databases}"

    def arguments(self) -> list[str]:
        return ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F"]

    def _is_ready(self) -> bool:
        return not subprocess.run(
            [find_program("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        ).returncode


class MediaMtx(Server):
    program = "mediamtx"

    def __init__(self, certified_as: str | None = None) -> None:
        """Given a name such as "IP:127.0.0.1", it signs itself a certificate for rtsps://."""
        super().__init__()
        self._tls_port = free_port()
        self._ports = {scheme: free_port() for scheme in ("rtmp", "rtmps", "http", "srt")}
        if certified_as:
            self._sign_certificate(certified_as)

    def url(self, path: str = "cam", login: str = "") -> str:
        return f"rtsp://{login}127.0.0.1:{self.port}/{path}"

    def tls_url(self, path: str = "cam", login: str = "") -> str:
        return f"rtsps://{login}127.0.0.1:{self._tls_port}/{path}"

    def url_for(self, scheme: str, path: str = "cam", login: str = "") -> str:
        """The same stream by RTMP, HLS or SRT. With a certificate, HLS is served by https."""
        place = f"{scheme}://{login}127.0.0.1:{self._ports[scheme.replace('https', 'http')]}"
        if scheme == "srt":
            return f"{place}?streamid=read:{path}"
        return f"{place}/{path}" + "/index.m3u8" * scheme.startswith("http")

    def arguments(self) -> list[str]:
        tls = self.certificate.exists()
        rtp, srtp = free_port(), free_port()
        (self.folder / "mtx.yml").write_text(f"""
logLevel: warn
rtspAddress: 127.0.0.1:{self.port}
rtspTransports: [tcp, udp]
rtpAddress: 127.0.0.1:{rtp}
rtcpAddress: 127.0.0.1:{rtp + 1}
rtspEncryption: "{"optional" if tls else "no"}"
rtspsAddress: 127.0.0.1:{self._tls_port}
srtpAddress: 127.0.0.1:{srtp}
srtcpAddress: 127.0.0.1:{srtp + 1}
rtmpAddress: 127.0.0.1:{self._ports["rtmp"]}
rtmpEncryption: "{"optional" if tls else "no"}"
rtmpsAddress: 127.0.0.1:{self._ports["rtmps"]}
hlsAddress: 127.0.0.1:{self._ports["http"]}
hlsEncryption: {str(tls).lower()}
srtAddress: 127.0.0.1:{self._ports["srt"]}
webrtc: false
authInternalUsers:
  - user: any
    permissions: [{{action: publish}}, {{action: read, path: cam}}]
  - user: viewer
    pass: {PASSWORD}
    permissions: [{{action: read, path: locked}}]
paths:
  all_others:
""")
        return ["mtx.yml"]

    def _is_ready(self) -> bool:
        return _listens(self._ports["http"])  # It opens after RTSP and RTMP.


class Camera:
    """Publishes a file at its own pace, over and over, and comes back when the server does."""

    def __init__(self, clip: Path, url: str) -> None:
        self._clip, self._url, self._stopped = clip, url, threading.Event()
        self._thread = threading.Thread(target=self._keep_publishing, daemon=True)
        self.loops: list[float] = []  # When each showing began, in seconds since the epoch.

    def __enter__(self) -> Self:
        self._thread.start()
        wait_for(lambda: self.loops)
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._thread.join(10)

    def _keep_publishing(self) -> None:
        while not self._stopped.is_set():
            with suppress(av.FFmpegError, OSError):
                self._publish()
            self._stopped.wait(0.2)

    def _publish(self) -> None:
        with av.open(self._url, "w", format="rtsp", options={"rtsp_transport": "tcp"}) as output:
            with av.open(str(self._clip)) as template:
                stream = output.add_stream_from_template(template.streams.video[0])
            output.start_encoding()
            began, played = time.time(), 0
            while True:
                with av.open(str(self._clip)) as clip:
                    video = clip.streams.video[0]
                    unit = float(video.time_base or 0)
                    self.loops.append(began + played * unit)
                    for packet in clip.demux(video):
                        if packet.pts is None or packet.dts is None:
                            continue
                        packet.pts, packet.dts, packet.stream = (
                            packet.pts + played,
                            packet.dts + played,
                            stream,
                        )
                        if self._stopped.wait(began + packet.dts * unit - time.time()):
                            return
                        output.mux(packet)
                    played += video.duration or 0
