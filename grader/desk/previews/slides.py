"""The text and the pictures of slides and documents: Office's, OpenDocument's, and Keynote's cover."""

import posixpath
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from grader.errors import InputError
from grader.submission.entries import FileEntry

MAX_XML_BYTES = 32 << 20  # For all the parts of one file.


class Slide(NamedTuple):
    paragraphs: list[str]
    pictures: list[str]  # Members of the zip.
    notes: list[str]
    has_more: bool = False  # A chart or the like, which cannot be shown.


class Package:
    def __init__(self, members: Iterable[FileEntry]) -> None:
        self.members = {each.path: each for each in members if each.open}
        self._budget = MAX_XML_BYTES

    def slides(self) -> list[Slide]:
        if "ppt/presentation.xml" in self.members:
            targets, listed = self._targets("ppt/presentation.xml"), self._xml("ppt/presentation.xml")
            names = (targets.get(value) for each in _named(listed, "sldId") for value in each.attrib.values())
            return [self._office(name) for name in names if name in self.members]
        if "word/document.xml" in self.members:
            parts = (f"word/{name}.xml" for name in ("document", "footnotes", "endnotes"))
            pages = [self._office(name) for name in parts if name in self.members]
            return pages[:1] + [each for each in pages[1:] if each.paragraphs]
        if "content.xml" in self.members:
            content = self._xml("content.xml")
            return list(map(self._open_document, _named(content, "page") or _named(content, "body")))
        if "preview.jpg" in self.members:
            return [Slide(["Only the cover of a Keynote file can be shown."], ["preview.jpg"], [])]
        raise InputError("it holds no slides")

    def _office(self, name: str | None) -> Slide:
        assert name
        root, targets = self._xml(name), self._targets(name)
        used = (targets.get(value, "") for each in _named(root, "blip") for value in each.attrib.values())
        parts = {
            each: self._xml(each) for each in targets.values() if "/notesSlides/" in each or "/data" in each
        }
        drawn = [text for key, each in parts.items() if "/diagrams/" in key for text in _office_text(each)]
        notes = [text for key, each in parts.items() if "/notesSlides/" in key for text in _office_text(each)]
        pictures = [each for each in dict.fromkeys(used) if each in self.members]
        return Slide(
            _office_text(root) + drawn,
            pictures,
            [each for each in notes if not each.isdigit()],
            bool(_named(root, "chart", "oleObj", "videoFile")),
        )

    def _open_document(self, page: Element) -> Slide:
        notes = [paragraph for each in _named(page, "notes") for paragraph in _named(each, "p")]
        shown = [each for each in _named(page, "p", "h") if each not in notes]
        links = (value for each in _named(page, "image") for value in each.attrib.values())
        pictures = [each for each in dict.fromkeys(links) if each in self.members]
        return Slide(_open_text(shown), pictures, _open_text(notes), bool(_named(page, "object", "plugin")))

    def _targets(self, name: str) -> dict[str, str]:
        """The members that a part refers to, by their ids."""
        folder, file = posixpath.split(name)
        relations = f"{folder}/_rels/{file}.rels"
        found = {
            each.get("Id", ""): posixpath.normpath(
                posixpath.join("/", folder, unquote(each.get("Target", "")))
            )[1:]
            for each in (self._xml(relations) if relations in self.members else ())
        }
        return {key: target for key, target in found.items() if target in self.members}

    def _xml(self, name: str) -> Element:
        entry = self.members[name]
        assert entry.open
        self._budget -= entry.size
        if self._budget < 0:
            raise InputError(f"its text is larger than the limit of {MAX_XML_BYTES >> 20} MB")
        try:
            with entry.open() as file:
                data = file.read(entry.size)
            if b"<!ENTITY" not in data.replace(b"\0", b""):
                return ElementTree.fromstring(data)
        except Exception:  # Each compression library has errors of its own.
            pass
        raise InputError("it is damaged")


def _local(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _named(root: Element, *names: str) -> list[Element]:
    return [each for each in root.iter() if _local(each) in names]


def _office_text(root: Element) -> list[str]:
    """Where a text box lies within a paragraph, its own paragraphs speak."""
    for repeat in _named(root, "Fallback"):
        repeat.clear()
    innermost = (each for each in _named(root, "p") if len(_named(each, "p")) == 1)
    texts = (
        "".join(part.text or " " for part in _named(each, "t", "br", "tab")).strip() for each in innermost
    )
    return list(filter(None, texts))


def _open_text(paragraphs: list[Element]) -> list[str]:
    for gap in (each for paragraph in paragraphs for each in _named(paragraph, "s", "tab", "line-break")):
        gap.text = " "
    return list(filter(None, ("".join(each.itertext()).strip() for each in paragraphs)))
