"""A small LMS on loopback with Canvas's or Moodle's known habits, and a browser that launches from one."""

import contextlib
import html
import http.client
import logging
import re
import secrets
import threading
import time
from datetime import datetime
from functools import cache
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from flask import Flask, abort, jsonify, request
from werkzeug.serving import make_server

from server_support import Visitor

jwt = pytest.importorskip("jwt")
rsa = pytest.importorskip("cryptography.hazmat.primitives.asymmetric.rsa")

SPEC = "https://purl.imsglobal.org/spec/"
CLAIM = SPEC + "lti/claim/"
VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/"
LEARNER, INSTRUCTOR = [VOCABULARY + "membership#Learner"], [VOCABULARY + "membership#Instructor"]
ASSISTANT = [*INSTRUCTOR, VOCABULARY + "membership/Instructor#TeachingAssistant"]
CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
STORAGE = """<script>
const kept = {};
addEventListener("message", ({data, origin, source}) => {
  if (data.subject === "lti.put_data") kept[origin + data.key] = data.value;
  const answer = {...data, subject: data.subject + ".response", value: kept[origin + data.key]};
  source.postMessage(answer, origin);
});
</script>"""


@cache
def private_key(name):
    return rsa.generate_private_key(65537, 2048)


@contextlib.contextmanager
def serving(application):
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, application, threaded=True)
    thread = threading.Thread(target=server.serve_forever, args=[0.05])
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        thread.join()


@contextlib.contextmanager
def bystander():
    """Give the address of a server that no call should reach, and check at the end that none did."""
    arrived = []

    def application(environ, start_response):
        arrived.append(environ["PATH_INFO"])
        start_response("200 OK", [])
        return [b"{}"]

    with serving(application) as address:
        yield address
    assert arrived == []


class FakeLms:
    def __init__(self, kind):
        self.is_canvas, self.client_id = kind == "canvas", "client-1"
        self.people = {"u-ida": {"name": "Ida Pine", "email": "ida@example.edu", "roles": INSTRUCTOR}}
        self.key_names, self.granted = ["first"], None  # The first key signs. None grants every scope.
        self.columns, self.marks, self.calls, self.attempts_spent = {}, {}, [], 0
        self.answers = {}  # This maps the start of a call's name to a function that may answer in its place.
        self.tool, self._launches, self._tokens, self._times = None, {}, {}, {}
        self.token_path = "/token" if self.is_canvas else "/mod/lti/token.php"
        self.app = Flask(kind)
        for rule, view in {
            "/configuration": self._configuration,
            "/register": self._register,
            "/keys": self._keys,
            "/authorize": self._authorize,
            self.token_path: self._token,
            "/Members": self._members,
            "/columns": self._columns,
            "/columns/<number>/scores": self._score,
            "/chosen": self._chosen,
            "/course": self._course,
            "/storage": self._storage,
            "/cookie": self._cookie,
        }.items():
            self.app.add_url_rule(rule, view_func=view, methods=["GET", "POST"])
        self.app.before_request(self._intercept)

    def __enter__(self):
        self._stack = contextlib.ExitStack()
        self.address = self._stack.enter_context(serving(self.app))
        self.front = self.address  # A browser reaches it here.
        self.issuer = "https://canvas.example" if self.is_canvas else self.address
        return self

    def __exit__(self, *error):
        self._stack.close()

    def add(self, name, roles=LEARNER, **more):
        self.people[f"u-{name}"] = {
            "name": name.title(),
            "email": f"{name}@example.edu",
            "roles": roles,
        } | more

    def count(self, start):
        return sum(name.startswith(start) for name, _ in self.calls)

    def login_url(self, who, choosing=False, column=None, **changes):
        """`changes` replace the launch's claims. LTI's own go by their short names."""
        self._launches[hint := secrets.token_hex(4)] = (f"u-{who}", choosing, column, changes)
        query = {"iss": self.issuer, "login_hint": f"u-{who}", "lti_message_hint": hint}
        query |= {"client_id": self.client_id, "target_link_uri": self.tool["redirect_uris"][0]}
        if self.is_canvas:
            query["lti_storage_target"] = "post_message_forwarding"
        return f"{self.tool['initiate_login_uri']}?{urlencode(query)}"

    def column_url(self, number):
        return f"{self.address}/columns/{number}" + ("" if self.is_canvas else "?type_id=7")

    def sign(self, claims):
        return jwt.encode(claims, private_key(self.key_names[0]), "RS256", {"kid": self.key_names[0]})

    def _intercept(self):
        name = " ".join(
            filter(None, [request.path, request.args.get("Page"), (self._json() or {}).get("userId")])
        )
        self.calls.append((name, time.monotonic()))
        answers = [answer for start, answer in list(self.answers.items()) if name.startswith(start)]
        return answers[0]() if answers else None

    def _json(self):
        return request.get_json(force=True, silent=True) if "json" in request.mimetype else None

    def _configuration(self):
        assert request.authorization.token == "registration"
        return {
            "issuer": self.issuer,
            "authorization_endpoint": f"{self.front}/authorize",
            "token_endpoint": self.address + self.token_path,
            "jwks_uri": f"{self.address}/keys",
            "registration_endpoint": f"{self.address}/register",
        } | ({"authorization_server": "sso.canvas.example"} if self.is_canvas else {})

    def _register(self):
        assert request.authorization.token == "registration"
        self.tool = request.json
        return self.tool | {"client_id": self.client_id}

    def _keys(self):
        as_jwk = jwt.algorithms.RSAAlgorithm.to_jwk
        return {
            "keys": [as_jwk(private_key(name).public_key(), True) | {"kid": name} for name in self.key_names]
        }

    def _authorize(self):
        asked = request.args
        fixed = {
            "scope": "openid",
            "response_type": "id_token",
            "response_mode": "form_post",
            "prompt": "none",
        }
        assert (fixed | {"client_id": self.client_id}).items() <= asked.to_dict().items()
        assert asked["redirect_uri"] in self.tool["redirect_uris"]
        who, choosing, column, changes = self._launches.pop(asked["lti_message_hint"])
        assert who == asked["login_hint"]
        person, now = self.people[who], int(time.time())
        own = {
            "message_type": "LtiDeepLinkingRequest" if choosing else "LtiResourceLinkRequest",
            "version": "1.3.0",
            "deployment_id": "deployment-1",
            "roles": person["roles"],
            "context": {"id": "course-1", "title": "Numbers <b>101"},
            "resource_link": None if choosing else {"id": "link-1"},
            "custom": self.columns[column]["custom"] if column else [],
        }
        claims = {"iss": self.issuer, "aud": self.client_id, "sub": who, "iat": now, "exp": now + 300}
        claims |= {"nonce": asked["nonce"], "name": person["name"], "email": person["email"]}
        claims[SPEC + "lti-ags/claim/endpoint"] = {"lineitems": f"{self.address}/columns"} | (
            {"lineitem": self.column_url(column)} if column else {}
        )
        claims[SPEC + "lti-nrps/claim/namesroleservice"] = {
            "context_memberships_url": f"{self.address}/Members"
        }
        if choosing:
            settings = {"deep_link_return_url": f"{self.front}/chosen", "accept_types": ["ltiResourceLink"]}
            claims[SPEC + "lti-dl/claim/deep_linking_settings"] = settings | {"data": "echo"}
        claims = {
            CLAIM + name if name in own else name: value for name, value in (own | claims | changes).items()
        }
        token = self.sign({name: value for name, value in claims.items() if value is not None})
        fields = f'<input name="state" value="{asked["state"]}"><input name="id_token" value="{token}">'
        return f'<form action="{asked["redirect_uri"]}" method="post">{fields}</form><script>document.forms[0].submit()</script>'  # noqa: E501

    def _from_tool(self, token, audience):
        keys = jwt.PyJWKSet.from_dict(Visitor(self.tool["jwks_uri"]).get("/lti/keys").json)
        key = keys[jwt.get_unverified_header(token)["kid"]]
        claims = jwt.decode(token, key, ["RS256"], audience=audience, issuer=self.client_id)
        assert claims["iat"] <= time.time() - 55  # This LMS's clock is nearly a minute behind.
        return claims

    def _token(self):
        assert self._from_tool(request.form["client_assertion"], self.address + self.token_path)["jti"]
        asked = request.form["scope"].split()
        scopes = [
            scope for scope in asked if self.granted is None or scope.rpartition("/")[2] in self.granted
        ]
        if self.is_canvas and scopes != asked:
            return {"error": "invalid_scope"}, 400
        self._tokens[token := secrets.token_hex(8)] = scopes
        return {"access_token": token, "expires_in": 3600, "scope": " ".join(scopes)}

    def revoke_tokens(self):
        self._tokens.clear()

    def _require(self, *scopes):
        if not any(scope.endswith(scopes) for scope in self._tokens.get(request.authorization.token, [])):
            abort(401)

    def _members(self):
        self._require("contextmembership.readonly")
        members = [{"user_id": who, "status": "Active"} | person for who, person in self.people.items()]
        if not self.is_canvas:
            short = [member | {"roles": [member["roles"][0].partition("#")[2]]} for member in members]
            return {"context": {"id": "course-1"}, "members": short}
        page = request.args.get("Page", 1, int)
        links = [f'<{self.address}/Members?Page=1>; rel="first"']
        if members[50 * page :]:
            links.append(f'<{self.address}/Members?Page={page + 1}>; rel="next"')
        body = {"context": {"id": "course-1"}, "members": members[50 * (page - 1) : 50 * page]}
        return body, {"Link": ",".join(links)}

    def _chosen(self):
        claims = self._from_tool(request.form["JWT"], self.issuer)
        assert (
            claims[SPEC + "lti-dl/claim/data"] == "echo" and claims[CLAIM + "deployment_id"] == "deployment-1"
        )
        (self.columns[len(self.columns) + 1],) = claims[SPEC + "lti-dl/claim/content_items"]
        return "The assignment is added."

    def _columns(self):
        self._require("lineitem", "lineitem.readonly")
        return jsonify([item["lineItem"] | {"id": self.column_url(n)} for n, item in self.columns.items()])

    def _score(self, number):
        self._require("score")
        assert request.mimetype == "application/vnd.ims.lis.v1.score+json"
        assert self.is_canvas or request.args["type_id"] == "7"
        score = self._json()
        who, moment = score["userId"], datetime.fromisoformat(score["timestamp"]).timestamp()
        if self.people[who]["roles"] != LEARNER:
            return ("Not a student", 422) if self.is_canvas else ("[]", "400 Incorrect score received")
        before, extension = self._times.get((number, who), 0), score.get(CANVAS_SUBMISSION, {})
        if moment < before if self.is_canvas else int(moment) <= int(before):
            return "The timestamp is too early.", 400 if self.is_canvas else 409
        self._times[number, who] = moment
        self.attempts_spent += self.is_canvas and extension.get("new_submission", True)
        is_kept = extension.get("preserve_score") or (extension.get("prioritize_non_tool_grade") and before)
        if not (self.is_canvas and is_kept):
            is_mark = score["gradingProgress"] == "FullyGraded" and "scoreGiven" in score
            self.marks[who[2:]] = (score["scoreGiven"], score.get("scoreMaximum", 1)) if is_mark else None
        return {}, {"X-Rate-Limit-Remaining": "700.0"}

    def _course(self):
        return (
            '<iframe name="post_message_forwarding" src="/storage" onload="frames.tool.location = '
            f"'{html.escape(request.args['tool'])}'\"></iframe>"
            '<iframe name="tool" id="tool" width="900" height="500"></iframe>'
        )

    def _storage(self):
        return STORAGE

    def _cookie(self):
        page = "<body><script>document.body.append(document.cookie ? 'kept' : 'blocked')</script>"
        return page, {"Set-Cookie": "probe=1; SameSite=None; Secure"}


def form_in(page):
    """Return where the page's first form goes, and its fields."""
    action = html.unescape(re.search(r'<form[^>]*?action="(.*?)"', page)[1])
    fields = re.findall(r'<input[^>]*? name="(\w+)" value="(.*?)"', page.partition("</form>")[0])
    return action, {name: html.unescape(value) for name, value in fields}


def fetch(url, fields=None):
    """Visit a page of the LMS."""
    parts = urlsplit(url)
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", parts.port, timeout=60)) as connection:
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        connection.request(
            "POST" if fields else "GET", f"{parts.path}?{parts.query}", urlencode(fields or {}), kind
        )
        response = connection.getresponse()
        text = response.read().decode()
    assert response.status == 200, text
    return text


class Launcher(Visitor):
    """This takes the steps that the pages' script takes in a browser."""

    def begin(self, login_url):
        """Return the fields that the LMS posts."""
        page = self.post("/lti/login", **dict(parse_qsl(urlsplit(login_url).query)))
        assert page.status == 200, page.text
        return form_in(fetch(html.unescape(re.search(r'data-onward="(.*?)"', page.text)[1])))[1]

    def launch(self, login_url, **more):
        action, fields = form_in(self.post("/lti/launch", **self.begin(login_url)).text)
        return self.post(action, **fields | more)

    def request(self, *arguments, **headers):
        response = super().request(*arguments, **headers)
        cookies = (line.partition(";")[0] for line in response.headers.get_all("Set-Cookie", []))
        self.cookie = next((cookie for cookie in cookies if not cookie.endswith("=")), self.cookie)
        return response


def owner_of(server):
    path, owner = server.out / "instructor-link.txt", server.visitor()
    assert (
        owner.get(urlsplit(path.read_text().strip() if path.exists() else server.link("ida")).path).status
        == 303
    )
    return owner


def new_secret(owner, kind):
    """Make an invitation or a code."""
    assert owner.post(f"/staff/lms/{kind}").status == 303
    return re.search(rf'id="{kind}">(.*?)<', owner.get("/staff/lms/").text)[1]


def registration_url(invitation, lms):
    query = {"openid_configuration": f"{lms.address}/configuration", "registration_token": "registration"}
    return f"{urlsplit(invitation).path}?{urlencode(query)}"


def connect(server, login_url):
    """Connect the course as its instructor, and return the page that the launch then leads to."""
    teacher = Launcher(server.address)
    action, fields = form_in(teacher.launch(login_url).text)
    return teacher.post(action, **fields | {"code": new_secret(owner_of(server), "code")})


def set_up(server, lms):
    """Register, connect the course, and add the assignment as column 1. Return the server's instructor."""
    owner = owner_of(server)
    assert server.visitor().get(registration_url(new_secret(owner, "invitation"), lms)).status == 200
    fetch(*form_in(connect(server, lms.login_url("ida", choosing=True)).text))
    return owner


def launched(server, lms, who, **options):
    visitor = Launcher(server.address)
    reply = visitor.launch(lms.login_url(who, **options))
    assert reply.status == 303, reply.text
    return visitor
