"""Run the real server on loopback, and speak to it as a browser or `grade submit` would."""

import contextlib
import csv
import http.client
import io
import json
import os
import re
import signal
import subprocess
import uuid
from urllib.parse import urlencode, urlsplit

from measure import children_of

from grader.cohort import results_folder
from grader.desk.classroom import handle_of
from support import GRADE, MEDIAN, MEDIAN_SPEC, eventually, write

ROSTER = """\
id,name,role,team
ann,Ann Ash,,
bo,Bo Vane,student,Red
cy,Cy Fern,,Red
di,Di Moss,,
mo,Mo Reed,marker,
ida,Ida Pine,instructor,
"""
ESSAY = "  essay: {marks: 6, manual: true}\n"


def make_course(folder, schedule="", spec=MEDIAN_SPEC + ESSAY, reference=MEDIAN, roster=ROSTER):
    """The course has the one assignment `lab`. `schedule` holds more of its keys."""
    settings = f"format: 1\ntitle: Numbers\nassignments:\n  lab: {{sections: [stats], {schedule}}}\n"
    files = {"specs/course.yaml": settings, "specs/stats.yaml": spec, "reference/stats.py": reference}
    write(folder / "course", files)
    return write(folder, {"roster.csv": roster} if roster else {})


class Server:
    def __init__(self, folder, *options, command=(GRADE,)):
        self.folder, self.out, self.log = folder, folder / "out", folder / "log.txt"
        places = ["--course", folder / "course", "--out", self.out]
        places += ["--roster", folder / "roster.csv"] if (folder / "roster.csv").exists() else []
        port = [] if self.out.exists() or "--port" in options else ["--port", "0"]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*command, "serve", *places, *port, *map(str, options)],
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        found = re.search(r"http://127\.0\.0\.1:\d+", self.process.stdout.readline())
        assert found, self.log.read_text()
        self.address = found[0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        assert "Traceback" not in self.log.read_text(), self.log.read_text()

    def stop(self):
        self.process.terminate()
        self.process.wait()
        self.process.stdout.close()

    @contextlib.contextmanager
    def not_marking(self):
        """Hold the marking process still. That is safe while it has no lock, so this takes the lock first."""
        (marking,) = eventually(lambda: children_of(self.process.pid))
        assert eventually(lambda: children_of(marking))
        with results_folder.opened(self.out / "lab") as store:
            store.connection.execute("BEGIN EXCLUSIVE")
            os.kill(marking, signal.SIGSTOP)
        try:
            yield
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.kill(marking, signal.SIGCONT)

    def link(self, who):
        with (self.out / "links.csv").open(encoding="utf-8") as file:
            return next(row["link"] for row in csv.DictReader(file) if row["student"] == who)

    def visitor(self, who=None):
        visitor = Visitor(self.address)
        if who:
            assert visitor.get(urlsplit(self.link(who)).path).status == 303
        return visitor


class Visitor:
    """This keeps its cookie, as a browser does."""

    def __init__(self, address):
        self.address, self.cookie = address, ""

    def request(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection(urlsplit(self.address).netloc, timeout=120)
        own = {"Cookie": self.cookie, "Origin": self.address}
        own |= {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, path, body, {name: value for name, value in own.items() if value})
        response = connection.getresponse()
        response.data = response.read()
        response.text = response.data.decode(errors="replace")
        response.json = (
            json.loads(response.text) if "json" in response.headers.get("Content-Type", "") else None
        )
        self.cookie = response.headers.get("Set-Cookie", self.cookie).partition(";")[0]
        connection.close()
        return response

    def get(self, path, **headers):
        return self.request("GET", path, **{"Accept": "text/html"} | headers)

    def post(self, path, **fields):
        return self.request("POST", path, urlencode(fields), Content_Type="application/x-www-form-urlencoded")

    def upload(self, path, files, field="files", **fields):
        boundary, body = uuid.uuid4().hex, io.BytesIO()
        parts = [(f'name="{name}"', text) for name, text in fields.items()]
        for heading, data in parts + [
            (f'name="{field}"; filename="{name}"', data) for name, data in files.items()
        ]:
            body.write(f"--{boundary}\r\nContent-Disposition: form-data; {heading}\r\n\r\n".encode())
            body.write((data if isinstance(data, bytes) else data.encode()) + b"\r\n")
        body.write(f"--{boundary}--\r\n".encode())
        return self.request(
            "POST", path, body.getvalue(), Content_Type=f"multipart/form-data; boundary={boundary}"
        )

    def hand_in(self, files, query="", **fields):
        files = {"stats.py": files} if isinstance(files, str) else files
        return self.upload(f"/api/hand-in{query}", files, **{"assignment": "lab"} | fields)

    def report(self, receipt):
        return eventually(lambda: self.get(receipt["result"]).json.get("report"), 120)

    def marked(self, files):
        """Hand in, accept any warning, and return the report."""
        reply = self.hand_in(files)
        reply = self.hand_in(files, confirm=reply.json["confirm"]) if reply.status == 409 else reply
        assert reply.status == 201, reply.text
        return self.report(reply.json)

    def at_desk(self, path, **body):
        address = f"/staff/assignments/lab/desk/{path}"
        return self.request("POST", address, json.dumps(body), Content_Type="application/json")

    def save(self, student, *key, **fields):
        return self.at_desk("save", form={"student": handle_of(student), "key": key, "fields": fields})

    def desk_page(self, student):
        return self.get(f"/staff/assignments/lab/desk/students/{handle_of(student)}").text

    def desk_total(self, student):
        return re.search(r'id="total">(\S+)', self.desk_page(student))[1]

    def check_the_edit(self):
        self.post("/staff/course/check")
        return self._checked_page()

    def _checked_page(self):
        return eventually(
            lambda: 'id="running"' not in (page := self.get("/staff/course/").text) and page, 120
        )

    def accept_the_edit(self):
        page = self._checked_page()
        version = re.search(r'name="version" value="(\w+)"', page)[1]
        assert self.post("/staff/course/accept", version=version).status == 303
