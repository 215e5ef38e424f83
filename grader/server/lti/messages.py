"""Define the parts of LTI's messages that are used, and what its roles mean here."""

from typing import Any, Literal

from msgspec import Struct, field

from grader.server.accounts import Role

SPEC = "https://purl.imsglobal.org/spec/"
CLAIM = SPEC + "lti/claim/"
SCORE_SCOPE = SPEC + "lti-ags/scope/score"
COLUMNS_SCOPES = (SPEC + "lti-ags/scope/lineitem.readonly", SPEC + "lti-ags/scope/lineitem")
MEMBERS_SCOPE = SPEC + "lti-nrps/scope/contextmembership.readonly"
TAG_PREFIX = "marksheet:"  # A column's tag is this and the assignment's name.
_MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
ASSISTANT = f"{_MEMBERSHIP}/Instructor#TeachingAssistant"


class Member(Struct):
    user_id: str | int
    roles: list[str] = []
    name: str | None = None
    email: str | None = None
    status: str | None = None

    @property
    def subject(self) -> str:
        return str(self.user_id)

    @property
    def role(self) -> Role | None:
        """Only a role in the course counts, and never one in the institution or the system."""
        if self.status not in (None, "Active"):
            return None
        roles = {role.removeprefix(_MEMBERSHIP + "#") for role in self.roles}
        assists = any(role.startswith((ASSISTANT, f"{_MEMBERSHIP}/Instructor#Grader")) for role in roles)
        if "Instructor" in roles:  # Canvas calls an assistant an instructor too.
            return "marker" if assists else "instructor"
        if "Learner" in roles:  # Open edX calls a student who moderates a forum an assistant too.
            return "student"
        return "marker" if assists else None


class Titled(Struct):
    id: str | int
    title: str | None = None


class MembersPage(Struct):
    context: Titled
    members: list[Member]


class LineItem(Struct):
    id: str
    label: str | None = None
    tag: str | None = None


class GradeService(Struct, frozen=True):
    lineitems: str | None = None
    lineitem: str | None = None


class RosterService(Struct, frozen=True):
    context_memberships_url: str | None = None


class DeepLinking(Struct):
    deep_link_return_url: str
    accept_types: list[str]
    data: Any = None


class Launch(Struct, kw_only=True):
    sub: str
    nonce: str
    name: str | None = None
    email: str | None = None
    kind: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = field(name=CLAIM + "message_type")
    version: Literal["1.3.0"] = field(name=CLAIM + "version")
    deployment: str = field(name=CLAIM + "deployment_id")
    roles: list[str] = field(name=CLAIM + "roles")
    context: Titled = field(name=CLAIM + "context")
    link: Titled | None = field(name=CLAIM + "resource_link", default=None)
    # PHP writes an empty mapping as a list.
    custom: dict[str, Any] | list[Any] | None = field(name=CLAIM + "custom", default=None)
    grades: GradeService = field(name=SPEC + "lti-ags/claim/endpoint", default=GradeService())
    roster: RosterService = field(name=SPEC + "lti-nrps/claim/namesroleservice", default=RosterService())
    deep_linking: DeepLinking | None = field(name=SPEC + "lti-dl/claim/deep_linking_settings", default=None)

    def __post_init__(self) -> None:
        if not self.sub:
            raise ValueError("it names nobody")
        if not (self.link if self.kind == "LtiResourceLinkRequest" else self.deep_linking):
            raise ValueError(f"it lacks what an {self.kind} must have")

    @property
    def member(self) -> Member:
        return Member(self.sub, self.roles, self.name, self.email)

    @property
    def assignment(self) -> str:
        return str(self.custom.get("assignment", "")) if isinstance(self.custom, dict) else ""
