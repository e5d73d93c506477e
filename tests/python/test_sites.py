"""Python nodes over mutual TLS, dialled and joined by the built program."""

import contextlib
import datetime
import os
import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from conftest import PROGRAM, run_seam, wait_for
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from nodes import Plastic, Spring
from wire import Coordinator

import seam

PEM = serialization.Encoding.PEM
ADMIT = {"admit": "coordinator"}


@pytest.fixture(scope="module")
def certs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certs")
    run_seam("certs", "new", folder / "ours", "coordinator", "lab", "partner")
    run_seam("certs", "new", folder / "theirs", "coordinator", "lab")
    return folder / "ours"


@pytest.fixture
def issue(certs, tmp_path):
    """Makes a bundle as `seam certs` would not, below the test's authority or another `signer`."""

    def make(name, *extensions, years=(2020, 2099), key=None, signer=None):
        files = (certs / "authority/authority.pem", certs / "authority/authority-key.pem")
        files = (signer / "certificate.pem", signer / "key.pem") if signer else files
        above, signing_key = (file.read_bytes() for file in files)
        key = key or ec.generate_private_key(ec.SECP256R1())
        draft = x509.CertificateBuilder(
            x509.load_pem_x509_certificate(above).subject,
            x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)]),
            key.public_key(),
            x509.random_serial_number(),
            *(datetime.datetime(year, 1, 1) for year in years),
        )
        for extension in extensions:
            draft = draft.add_extension(extension, critical=False)
        signed = draft.sign(serialization.load_pem_private_key(signing_key, None), hashes.SHA256())
        folder = shutil.copytree(certs / "lab", tmp_path / f"bundle{len(os.listdir(tmp_path))}")
        (folder / "certificate.pem").write_bytes(signed.public_bytes(PEM))
        (folder / "key.pem").write_bytes(key_text(key))
        return folder

    return make


def key_text(key, lock=serialization.NoEncryption()):
    return key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, lock)


def named(name):
    return x509.SubjectAlternativeName([x509.DNSName(name)])


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


def channel_as(bundle, address):
    files = [(bundle / f"{name}.pem").read_bytes() for name in ("authority", "key", "certificate")]
    options = [("grpc.ssl_target_name_override", "lab"), ("grpc.enable_http_proxy", 0)]
    return grpc.secure_channel(address, grpc.ssl_channel_credentials(*files), options)


@pytest.fixture
def listen_as():
    """A gRPC server with a bundle that the program would not load, or with none."""
    server = grpc.server(ThreadPoolExecutor(1))

    def start(bundle):
        if bundle is None:
            port = server.add_insecure_port("127.0.0.1:0")
        else:
            own = [(bundle / f"{name}.pem").read_bytes() for name in ("key", "certificate")]
            trusted = (bundle / "authority.pem").read_bytes()
            credentials = grpc.ssl_server_credentials([own], trusted, require_client_auth=True)
            port = server.add_secure_port("127.0.0.1:0", credentials)
        server.start()
        return f"127.0.0.1:{port}"

    yield start
    server.stop(None)


class Relay:
    """Stands for the network between two ends, and can drop every connection through it."""

    def __init__(self, target):
        self._door = socket.create_server(("127.0.0.1", 0))
        self._sockets = []
        self.address = f"127.0.0.1:{self._door.getsockname()[1]}"
        threading.Thread(target=self._accept, args=(target.split(":"),), daemon=True).start()

    def cut(self):
        sockets, self._sockets = self._sockets, []
        for each in sockets:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def _accept(self, target):
        while True:
            near = self._door.accept()[0]
            try:
                far = socket.create_connection(target)
            except OSError:
                near.close()
                continue
            self._sockets += [near, far]
            for ends in ((near, far), (far, near)):
                ends[1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self._pump, args=ends, daemon=True).start()

    @staticmethod
    def _pump(source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize("joins", [False, True])
def test_a_run_over_a_link_that_drops_equals_one_on_loopback(
    certs, serve, simulate, oscillator, joins
):
    commits = []

    class Dropping(Plastic):
        def commit(self, trial):
            commits.append(trial.time)
            if len(commits) in (20, 21, 70):
                relay.cut()

    expected = simulate(oscillator(f'address = "{serve(Plastic)}"'))
    options = ["--certs", certs / "coordinator"]
    if joins:
        options += ["--listen", free_address()]
        relay = Relay(options[-1])
        serve(Dropping, join=relay.address, name="wall", certs=certs / "lab", **ADMIT)
    else:
        relay = Relay(serve(Dropping, certs=certs / "lab", **ADMIT))
    address = "join/wall" if joins else relay.address
    found = simulate(oscillator(f'address = "{address}"\nsite = "lab"'), *options)
    assert (found.response.array == expected.response.array).all()
    assert len(commits) > 100 and len(set(commits[1:])) == len(commits[1:])


def test_a_node_joins_one_coordinator_after_another_on_loopback(serve, simulate, oscillator):
    address = serve(Spring, join=free_address())
    for _ in range(2):
        assert simulate(oscillator('address = "join"'), "--listen", address).summary["steps"] == 100


def test_a_joined_node_tells_why_it_refuses_a_run(serve, oscillator):
    node = type("Large", (Spring,), {"__init__": lambda node: vars(node).update(a=bytes(1 << 20))})
    address = serve(node, join=free_address(), bounds=seam.Bounds(max_memory=1))
    experiment = oscillator(*2 * ['address = "join"'])
    refusal = run_seam("check", experiment, "--listen", address, status=1).stderr
    assert "allows a run 1 MiB" in refusal


def test_a_resumed_run_replays_a_python_node(certs, serve, simulate, oscillator, launch, tmp_path):
    is_halfway = threading.Event()

    class Stalling(Plastic):
        def commit(self, trial):
            if trial.time > 0.5 and not is_halfway.is_set():
                is_halfway.set()
                run.wait(60)

    expected = simulate(oscillator(f'address = "{serve(Plastic)}"'))
    address = serve(Stalling, certs=certs / "lab", **ADMIT)
    experiment, out = oscillator(f'address = "{address}"\nsite = "lab"'), tmp_path / "killed"
    run = launch(PROGRAM, "run", experiment, "--certs", certs / "coordinator", "--out", out)
    assert is_halfway.wait(60)
    run.kill()
    run.wait()
    run_seam("resume", out)
    assert (seam.read_run(out).response.array == expected.response.array).all()


def test_the_coordinator_is_told_why_a_node_will_not_have_it(certs, serve):
    address = serve(Spring, certs=certs / "lab", **ADMIT)

    def refusal(bundle, site="lab"):
        return run_seam("check", f"{site}@{address}", "--certs", bundle, status=1).stderr

    run_seam("check", f"lab@{address}", "--certs", certs / "coordinator", "--contract")
    run_seam("check", address, "--certs", certs / "lab", "--health")
    assert "does not admit the coordinator 'partner'" in refusal(certs / "partner")
    assert "it is for 'lab', and 'partner' was" in refusal(certs / "coordinator", "partner")
    assert "is foreign" in refusal(certs / "../theirs/coordinator")
    assert "demands TLS" in run_seam("check", address, status=1).stderr


def test_only_an_admitted_name_in_a_good_certificate_opens_a_run(certs, serve, issue):
    address = serve(Spring, certs=certs / "lab", admit=["a", "Boss.uni.edu"])

    def opens(bundle):
        with channel_as(bundle, address) as channel, contextlib.suppress(grpc.RpcError):
            return Coordinator(channel).open().HasField("opened")

    assert opens(issue("x", named("boss.uni.edu")))
    assert opens(issue("a", key=rsa.generate_private_key(65537, 2048)))
    assert not opens(issue("a", named("other")))
    assert not opens(issue("x", named("*.uni.edu")))
    assert not opens(issue("a", years=(2020, 2021)))
    assert not opens(issue("a", signer=certs / "partner"))


def test_one_coordinator_gets_neither_the_run_nor_the_share_of_another(certs, serve):
    bounds = seam.Bounds(max_runs=2)
    address = serve(Spring, certs=certs / "lab", admit=["coordinator", "partner"], bounds=bounds)
    one, other = (channel_as(certs / name, address) for name in ("coordinator", "partner"))
    run = {"run_id": "first", "process": 7}
    with one, other:
        first = Coordinator(one).start(keep_for=60, **run)
        with pytest.raises(grpc.RpcError, match="1 runs of this coordinator"):
            Coordinator(one).open()
        with pytest.raises(grpc.RpcError, match="NOT_FOUND"):
            Coordinator(other).send(number=0, rejoin=run)
        Coordinator(other).start(**run | {"process": 8})
        assert first.send(stop={}).HasField("remarks")


@pytest.mark.parametrize(
    "case, message",
    [
        ("partner", "wrong certificate: it is for 'partner', and 'coordinator' was expected"),
        ("expired", "for 'coordinator', expired on 2021-01-01"),
        ("foreign", "for 'coordinator', is foreign"),
        ("distrustful", "refused this site's certificate"),
        ("plain", "does not use TLS"),
        ("good", "is a gRPC server, but no coordinator"),
    ],
)
def test_a_joining_node_says_what_is_wrong(certs, serve, issue, listen_as, caplog, case, message):
    bundle = {
        "partner": certs / "partner",
        "foreign": certs / "../theirs/coordinator",
        "plain": None,
    }.get(case, issue("coordinator", years=(2020, 2021 if case == "expired" else 2099)))
    if case == "distrustful":
        shutil.copy(certs / "../theirs/lab/authority.pem", bundle)
    serve(Spring, join=listen_as(bundle), certs=certs / "lab", **ADMIT)
    wait_for(lambda: message in caplog.text)


def test_a_joining_node_without_a_bundle_says_that_it_needs_one(certs, serve, listen_as, caplog):
    serve(Spring, join=listen_as(certs / "coordinator"))
    wait_for(lambda: "demands TLS" in caplog.text)


@pytest.mark.parametrize("joins", [False, True])
def test_an_institutions_chain_works_in_any_order(certs, serve, issue, oscillator, joins):
    authority = x509.BasicConstraints(ca=True, path_length=None)
    department = issue("department", authority, signer=(root := issue("root", authority)))
    ends = [issue(name, named(name), signer=department) for name in ("lab", "coordinator")]
    for end in ends:
        shutil.copy(root / "certificate.pem", end / "authority.pem")
        chain = b"".join((each / "certificate.pem").read_bytes() for each in (department, end))
        (end / "certificate.pem").write_bytes(b"\xef\xbb\xbf" + chain.replace(b"\n", b"\r\n"))
    address = serve(Spring, certs=ends[0], **ADMIT, **({"join": free_address()} if joins else {}))
    experiment = oscillator(f'address = "{"join" if joins else address}"\nsite = "lab"')
    run_seam("check", experiment, "--certs", ends[1], *joins * ["--listen", address])


def test_a_bundle_that_is_unfit_is_refused_with_the_reason(certs, serve, issue):
    def refusal(bundle, **options):
        with pytest.raises(seam.Error) as error:
            serve(Spring, certs=bundle, **ADMIT | options)
        return str(error.value)

    def changed(file, content):
        (bundle := issue("lab")).joinpath(file).write_bytes(content)
        return bundle

    key = ec.generate_private_key(ec.SECP256R1())
    locked = key_text(key, serialization.BestAvailableEncryption(b"secret"))
    foreign = (certs / "../theirs/lab/authority.pem").read_bytes()
    only_listens = x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.SERVER_AUTH])
    assert "give the folder of one site" in refusal(certs)
    assert "is not the key of" in refusal(changed("key.pem", key_text(key)))
    assert "is encrypted" in refusal(changed("key.pem", locked))
    assert "holds no certificate" in refusal(changed("certificate.pem", b"\x30\x82"))
    assert "is foreign" in refusal(changed("authority.pem", foreign))
    assert "expired on 2021-01-01" in refusal(issue("lab", years=(2020, 2021)))
    assert "not valid until 2098-01-01" in refusal(issue("lab", years=(2098, 2099)))
    assert "usage clientAuth" in refusal(issue("lab", only_listens), join="127.0.0.1:9")
    assert "expected the name" in refusal(certs / "lab", admit=[])
    assert "admit needs certs" in refusal(None)
    (bundle := issue("lab")).joinpath("key.pem").chmod(0o644)
    assert "chmod 600" in refusal(bundle)
