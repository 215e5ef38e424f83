"""A `Tool` is this server as an LMS sees it. It decides which course and which person a launch is for."""

import threading

from flask import current_app
from msgspec.structs import replace

from grader.display import one_line
from grader.server.accounts import Account
from grader.server.limits import Refusal
from grader.server.lti.calls import is_loopback
from grader.server.lti.keys import new_key
from grader.server.lti.lms import Lms
from grader.server.lti.messages import ASSISTANT, Launch, Member
from grader.server.lti.roster import take_members
from grader.server.lti.tickets import Tickets
from grader.server.lti_state import Column, LmsCourse, LtiState, Platform
from grader.server.site import Site


class Tool:
    def __init__(self, site: Site) -> None:
        self.site, self.file, self.tickets = site, site.lti, Tickets()
        self.allows_loopback = is_loopback(site.address)
        self.wants_lists = threading.Event()  # The roster and the columns are to be fetched soon.
        self.doubted_columns: set[str] = set()  # These get no marks until a launch names their assignment.
        self.registering = threading.Lock()
        self._clients: dict[Platform, Lms] = {}
        if not self.state.private_keys:
            self.rotate_key()

    @property
    def state(self) -> LtiState:
        return self.file.state

    def address_of(self, route: str) -> str:
        return f"{self.site.address}/lti/{route}"

    def rotate_key(self) -> None:
        """The key before it stays published, for what it has signed."""
        with self.file.changing() as state:
            state.private_keys = [new_key(), *state.private_keys[:1]]

    def lms(self, platform_key: str) -> Lms:
        if not (platform := self.state.platforms.get(platform_key)):
            raise Refusal("This LMS is not registered with this server.", 403)
        client = Lms(platform, lambda: self.state.private_keys[0], self.allows_loopback)
        return self._clients.setdefault(platform, client)

    def platform_for(self, issuer: str, client_id: str | None) -> str:
        """An LMS need not name the client. The one of the connected course is then tried."""
        keys = [
            key
            for key, platform in self.state.platforms.items()
            if platform.issuer == issuer and client_id in (None, platform.client_id)
        ]
        course = self.state.course
        return course.platform if course and course.platform in keys else next(reversed(keys), "")

    def is_connected(self, platform_key: str, launch: Launch) -> bool:
        """Refuse a launch from any course but the one that is connected, or that still could be."""
        course = self.state.course
        _require_same_course(course, platform_key, launch)
        return bool(course and course.deployment == launch.deployment)

    def connect(self, platform_key: str, launch: Launch, code: str) -> bool:
        """Return whether the code was right. A tool that is installed again is a new deployment."""
        with self.file.changing() as state:
            _require_same_course(state.course, platform_key, launch)
            if not (state.code and state.code.matches(code) and platform_key in state.platforms):
                return False
            title = one_line(launch.context.title or str(launch.context.id), 200)
            state.course = state.course or LmsCourse(platform_key, "", str(launch.context.id), title)
            state.course.deployment, state.code = launch.deployment, None
        self.wants_lists.set()
        return True

    def admit(self, launch: Launch) -> Account:
        """Return the account for a launch from the connected course, in the role that it gives."""
        member, account = launch.member, self._account_of(launch.sub)
        role_here = account.role if account else None
        # When an assignment is chosen, Moodle gives the role as its roster does.
        is_in_doubt = self._has_moodle_roster and not launch.deep_linking and member.role == "instructor"
        if is_in_doubt and role_here in ("student", "marker"):
            member = replace(member, roles=[ASSISTANT])
        if role_here != member.role:
            take_members(self.site, [member])
            if is_in_doubt:  # The roster will say whether they are a full teacher.
                self.wants_lists.set()
        if not (account := self._account_of(launch.sub)):
            raise Refusal("The LMS does not list you as a student, an assistant or an instructor here.", 403)
        self._note_services(launch)
        return account

    def as_listed(self, member: Member) -> Member:
        """Correct an entry of the LMS's roster by what launches have shown."""
        account = self._account_of(member.subject)
        if self._has_moodle_roster and member.role == "student" and account and account.role == "marker":
            return replace(member, roles=[ASSISTANT])
        return member

    @property
    def _has_moodle_roster(self) -> bool:
        """Moodle calls a non-editing teacher a learner in its roster, and an instructor in a launch."""
        course = self.state.course
        assert course
        token_url = self.state.platforms[course.platform].token_url
        return bool(course.members_url) and token_url.endswith("/mod/lti/token.php")

    def _account_of(self, subject: str) -> Account | None:
        assert self.state.course
        return self.site.state.accounts.get(self.state.course.people.get(subject, ""))

    def _note_services(self, launch: Launch) -> None:
        """Most launches say nothing new, and so write nothing."""
        known = self.state.course
        assert known
        lists = (
            launch.roster.context_memberships_url or known.members_url,
            launch.grades.lineitems or known.columns_url,
        )
        if lists != (known.members_url, known.columns_url):
            with self.file.changing_course() as course:
                course.members_url, course.columns_url = lists
            if not known.members_url:
                self.wants_lists.set()
        if (url := launch.grades.lineitem) and launch.link and launch.assignment in self.site.offerings:
            column = known.columns.get(url)
            if not column or column.assignment != launch.assignment:
                with self.file.changing_course() as course:
                    course.columns[url] = Column(launch.assignment, one_line(launch.link.title or "", 200))
            self.doubted_columns.discard(url)


def _require_same_course(course: LmsCourse | None, platform_key: str, launch: Launch) -> None:
    if course and (course.platform, course.context) != (platform_key, str(launch.context.id)):
        raise Refusal("This server belongs to another course. Each course needs a server of its own.", 403)


def tool() -> Tool:
    current: Tool = current_app.config["LTI"]
    return current
