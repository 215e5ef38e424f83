// Go from student to student, and within one. Nothing is left behind unsaved without a question.
import {refresh} from "./morph.js";
import {inTurn, settled, unsaved} from "./saving.js";

const $ = selector => document.querySelector(selector);
const remembered = () => JSON.parse(sessionStorage.getItem("view") || "{}");

function rememberTheList() {
  const shown = [...document.querySelectorAll("#students tbody tr:not([hidden]):not([data-tags^=absent]) [data-student-link]")];
  sessionStorage.setItem("view", JSON.stringify({query: location.search, order: shown.map(each => each.dataset.studentLink)}));
  $("#count").textContent = document.querySelectorAll("#students tbody tr:not([hidden])").length;
}

// Next and previous follow the list as it was last searched, sorted and filtered.
function followTheList() {
  const {query, order} = remembered(), at = query ? order.indexOf($("[data-handle]")?.dataset.handle) : -1;
  $("#to-class").search = query || "";
  for (const [link, other] of at < 0 ? [] : [[$("#previous"), order[at - 1]], [$("#next"), order[at + 1]]]) {
    other ? link.href = link.dataset.pattern.replace("/students/-", `/students/${other}`) : link.removeAttribute("href");
  }
}

function showTheSpot() {
  const spot = document.getElementById(location.hash.slice(1)) || $(".source .remark.current");
  spot ? spot.scrollIntoView({block: "nearest"}) : scrollTo(0, 0);
  $(".editor")?.scrollIntoView({block: "nearest"});
}

export async function follow(link) {
  if (!link?.href) return;
  document.activeElement.matches("input, textarea") && document.activeElement.blur();
  await settled();
  if (!("soft" in link.dataset)) return location.assign(link.href);
  const leaving = [...unsaved()].filter(each => each.closest(".editor, .shown"));
  if (leaving.length && !confirm("Something here is not saved, and may be lost. Go on?")) return;
  history.replaceState(null, "", link.href);
  await inTurn(refresh);
  showTheSpot();
}

export function beside(selector, step) {
  const all = [...document.querySelectorAll(selector)];
  return all[all.findIndex(each => each.hasAttribute("aria-current")) + step];
}

document.addEventListener("refreshed", followTheList);
if ($("#students")) {
  document.addEventListener("viewed", rememberTheList);
  rememberTheList();
} else {
  followTheList();
  if ($("#tabs")) showTheSpot();
}
