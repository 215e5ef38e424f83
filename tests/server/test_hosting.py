"""The manual's own configuration, with a real nginx on loopback, and `make serve`."""

import contextlib
import http.client
import os
import re
import shutil
import signal
import socket
import ssl
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from server_support import Server, Visitor, make_course
from support import GRADE, MEDIAN, ROOT, browser_page, edited, eventually, grade, needs, write

pytestmark = pytest.mark.slow


def from_the_manual(language):
    return re.search(rf"(?s)```{language}\n(.*?)```", (ROOT / "docs/hosting.md").read_text())[1]


def program(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or pytest.skip(f"there is no {name}")


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def nginx(folder, plain, secure, behind):
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    files = ["-keyout", folder / "key.pem", "-out", folder / "certificate.pem"]
    subprocess.run([program("openssl"), *request.split(), *files], check=True, capture_output=True)
    site = from_the_manual("nginx")
    for old, new in {
        "listen 80": f"listen 127.0.0.1:{plain}",
        "listen 443": f"listen 127.0.0.1:{secure}",
        ":8000": f":{behind}",
        "/etc/ssl/marksheet": str(folder),
        "/var/log/nginx": str(folder),
    }.items():
        assert old in site
        site = site.replace(old, new)
    own = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    main = "daemon off; master_process off; pid nginx.pid; error_log error.log; events {}"
    write(folder, {"nginx.conf": f"{main}\nhttp {{ access_log access.log; {own}\n{site}}}"})
    with subprocess.Popen([program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as process:
        try:
            assert eventually(lambda: is_listening(secure), 20)
            yield
        finally:
            process.terminate()


@pytest.mark.parametrize("prefix", ["", "/cs101"])
def test_behind_nginx(tmp_path, browser, prefix):
    needs("landlock")
    needs("seccomp")
    plain, secure, behind = free_ports(3)
    url, certificate = f"https://localhost:{secure}{prefix}", tmp_path / "certificate.pem"
    assert "NoNewPrivileges=yes\nUMask=0077" in from_the_manual("ini")
    as_the_unit = ["sh", "-c", 'umask 077; exec "$@"', "sh", program("setpriv"), "--no-new-privs", GRADE]

    def get(address):
        context = ssl.create_default_context(cafile=certificate)
        with contextlib.closing(
            http.client.HTTPSConnection("localhost", secure, context=context)
        ) as connection:
            connection.request("GET", urlsplit(address).path)
            return connection.getresponse()

    def submit(megabytes):
        work = write(tmp_path / "work", {"stats.py": MEDIAN, "talk.mp4": bytes(megabytes << 20)})
        return grade(
            "submit", work, "--to", link, "--format", "json", env={"SSL_CERT_FILE": str(certificate)}
        )

    with nginx(tmp_path, plain, secure, behind):
        with Server(make_course(tmp_path), "--port", behind, "--url", url, command=as_the_unit) as server:
            link = server.link("ann")
            assert link.startswith(f"{url}/link/") and get(f"{url}/health").status == 200
            assert f"; Secure; HttpOnly; Path={prefix or '/'};" in get(link).headers["Set-Cookie"]
            assert get(f"{url}/assignments").headers["Location"] == f"{url}/assignments/"
            result = submit(99 if prefix else 2)
            assert result.json["sections"][0]["problems"][0]["score"] == 4, result.err
            assert {"landlock", "seccomp"} <= set(
                result.json["isolation"]
            ) and f"{url}/assignments" in result.err
            assert "limit of 100 MB" in submit(101).err
            with browser_page(browser, url, ignore_https_errors=True) as page:
                page.goto(link)
                page.get_by_role("link", name="Statistics").click()
                page.locator("#files").set_input_files(tmp_path / "work/stats.py")
                page.get_by_role("button", name="Submit").click()
                expect(page.locator("#total")).to_contain_text("4 / 10")
                page.goto(server.link("ida"))
                page.get_by_role("link", name="Statistics").click()
                page.get_by_role("link", name="Open the desk").click()
                page.wait_for_load_state()
                page.get_by_role("button", name="Publish").click()
                expect(page.locator("#published")).to_have_text("Up to date")
        assert get(link).status == get(link.replace("/link/", "/%6cink/")).status == 502
        assert Visitor(f"http://127.0.0.1:{plain}").get(urlsplit(link).path).status == 301
    logs = "".join(path.read_text() for path in (*tmp_path.glob("*.log"), server.log))
    assert "/link/... 502" in logs and "/api/hand-in 201" in logs and link[-40:] not in logs


def test_the_unit_is_valid(tmp_path):
    unit = edited(from_the_manual("ini"), "%h/marksheet/venv/bin/grade", GRADE)
    path = write(tmp_path, {"marksheet.service": unit}) / "marksheet.service"
    done = subprocess.run([program("systemd-analyze"), "verify", path], capture_output=True, text=True)
    assert done.returncode == 0 and "marksheet.service" not in done.stderr + done.stdout


def test_make_serve_prints_two_links_that_work(tmp_path):
    needs("landlock")
    needs("seccomp")
    venv = Path(GRADE).parents[1]
    settings = [f"VENV={venv}", f"SERVED={tmp_path / 'out'}", "OPTIONS=--port 0"]
    command = [program("make"), "-s", "-o", f"{venv}/installed", "serve", *settings]
    with subprocess.Popen(
        command, cwd=ROOT, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as make:
        try:
            printed = "".join(make.stdout.readline() for _ in range(3))
            for role, words in (("student", "Week 2"), ("instructor", "People")):
                address, path = re.search(rf"{role}.*(http://[^/]+)(\S+)", printed).groups()
                visitor = Visitor(address)
                assert words in visitor.get(visitor.get(path).headers["Location"]).text
        finally:
            os.killpg(make.pid, signal.SIGINT)
    assert grade("verify", "--course", ROOT / "docs/sample_site", "--no-mutation").code == 0
