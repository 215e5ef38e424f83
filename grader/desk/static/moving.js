// Go from student to student, and within one. Nothing is left behind unsaved without a question.
import {show, shownAddress} from "./morph.js";
import {announce, discard, settled, unsaved} from "./saving.js";

const $ = selector => document.querySelector(selector);
const LIST = `${$("#top").dataset.root}/list`, UNTICKED = `${location.pathname}/unticked`;
const remembered = () => JSON.parse(sessionStorage.getItem(LIST) || "{}");
const shownStudent = () => $("[data-handle]")?.dataset.handle;

function rememberTheList() {
  const shown = [...document.querySelectorAll("#students tbody tr:not([hidden]):not([data-tags^=absent]) [data-student-link]")];
  sessionStorage.setItem(LIST, JSON.stringify({query: location.search, order: shown.map(link => link.dataset.studentLink)}));
  $("#count").textContent = document.querySelectorAll("#students tbody tr:not([hidden])").length;
}

export function forgetTheList() {
  for (const key of [LIST, `${$("#top").dataset.root}/`]) sessionStorage.removeItem(key);
  if ($("#students")) history.replaceState(null, "", location.pathname);
}

// Next and previous follow the list as it was last searched, sorted and filtered. Past either end lies the list itself.
function followTheList() {
  const {query, order} = remembered(), at = query ? order.indexOf(shownStudent()) : -1;
  for (const [link, other] of at < 0 ? [] : [[$("#previous"), order[at - 1]], [$("#next"), order[at + 1]]]) {
    link.href = other ? link.dataset.pattern.replace("/students/-", `/students/${other}`) : link.dataset.end;
  }
}

// Find the next student of the list who is left to mark. Those whom a search or a filter hides come last.
async function nextUnmarked(link) {
  const left = new Map(await (await fetch(link.dataset.unmarked)).json()), {query, order} = remembered();
  const list = query ? order : [...left.keys()], at = list.indexOf(shownStudent()) + 1;
  return [...list.slice(at), ...list.slice(0, at), ...left.keys()].map(handle => left.get(handle)).find(Boolean) || link.href;
}

function showTheSpot() {
  const spot = document.getElementById(location.hash.slice(1)) || $(".source .remark.current");
  scrollTo(0, 0);
  spot?.scrollIntoView({block: "nearest"});
  $(".editor")?.scrollIntoView({block: "nearest"});
}

// Save what is being typed, and ask about whatever could not be saved.
async function mayLeave(signal) {
  if (document.activeElement.matches("input, textarea")) document.activeElement.blur();
  await settled();
  signal?.throwIfAborted();
  return !unsaved().length || confirm("Something here is not saved. Leave it?");
}

// Return whether the page has changed in place, has stayed, or is being left.
async function go(link, signal) {
  if (!await mayLeave(signal)) return "stayed";
  const address = link.dataset.unmarked ? await nextUnmarked(link) : link.href, student = shownStudent();
  const response = "soft" in link.dataset && address.includes("/students/") && await fetch(address).catch(() => null);
  const page = response && new DOMParser().parseFromString(await response.text(), "text/html");
  signal.throwIfAborted();
  for (const form of unsaved()) discard(form);
  await settled();
  signal.throwIfAborted();
  if (!page?.querySelector?.("#tabs")) {
    signal.addEventListener("abort", () => window.stop());
    location.assign(address);
    return "leaving";
  }
  const isSame = student === page.querySelector("[data-handle]").dataset.handle;
  history[isSame ? "replaceState" : "pushState"](null, "", response.url + new URL(address, location).hash);
  const hadFocus = document.activeElement.id;
  show(page, location.href);
  document.getElementById(hadFocus)?.focus();
  showTheSpot();
  return "arrived";
}

// Keys that are pressed on the way are meant for the page that is coming, and never for the one that is being left.
export let heldKeys = null;
let move = null;

export async function follow(link) {
  if (!link?.href || heldKeys) return;
  const keys = heldKeys = [], {signal} = move = new AbortController();
  const outcome = await go(link, signal).catch(() => "failed");
  if (signal.aborted || outcome === "leaving") return;
  heldKeys = move = null;
  if (outcome === "failed") announce("The desk does not answer. Is it still running?", "failed");
  if (outcome === "arrived") document.dispatchEvent(new CustomEvent("arrived", {detail: keys}));
}

// A marker who goes back to work on the page means the student whom they see, so a move that is under way is given up.
export function stay() {
  if (!move) return;
  const hasTyped = heldKeys.length > 0;
  move.abort();
  heldKeys = move = null;
  announce(`This page stays, since you went on working in it.${hasTyped ? " What you typed for the next was not used." : ""}`, hasTyped ? "failed" : "soft");
}

export function beside(selector, step) {
  const all = [...document.querySelectorAll(selector)];
  return all[all.findIndex(link => link.hasAttribute("aria-current")) + step];
}

function rememberTicks() {
  const unticked = [...document.querySelectorAll("[data-member]")].map(box => [box.dataset.member, box.checked]);
  sessionStorage.setItem(UNTICKED, JSON.stringify(unticked));
}

function restoreTicks() {
  const ticks = new Map(JSON.parse(sessionStorage.getItem(UNTICKED) || "[]"));
  for (const box of document.querySelectorAll("[data-member]")) box.checked = ticks.get(box.dataset.member) ?? box.defaultChecked;
}

// The page takes no more input once it is to be loaded again. Return false if the marker would rather keep what is not saved.
export async function reload() {
  move?.abort();
  [move, heldKeys] = [null, []];
  const leaving = mayLeave();
  document.body.inert = true;
  if (!await leaving) {
    [heldKeys, document.body.inert] = [null, false];
    return false;
  }
  for (const form of unsaved()) form.classList.remove("unsaved");
  location.reload();
  return true;
}

// Back and Forward may name another student than the one on the screen.
addEventListener("popstate", async () => {
  if ($("#tabs") && !await reload()) history.pushState(null, "", shownAddress);
});
addEventListener("pageshow", event => event.persisted ? reload() : restoreTicks());
document.addEventListener("change", event => event.target.matches("[data-member]") && rememberTicks());
document.addEventListener("refreshed", () => $("#students") || followTheList());
if ($("#students")) {
  document.addEventListener("viewed", rememberTheList);
  rememberTheList();
  if (location.hash === "#end") announce("That was the end of the list.", "soft");
} else {
  followTheList();
  restoreTicks();
  if ($("#tabs")) showTheSpot();
}
