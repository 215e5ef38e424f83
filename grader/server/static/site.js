// Show times in the reader's own zone, and keep a page that is waiting for something up to date.
import {refresh} from "./morph.js";
import "./upload.js";

const $ = selector => document.querySelector(selector);
const pause = seconds => new Promise(done => setTimeout(done, 1000 * seconds));

function showLocalTimes() {
  const parts = {weekday: "short", day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short"};
  for (const time of document.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], {...parts, second: "exact" in time.dataset ? "2-digit" : undefined});
  }
}

async function awaitTheReport() {
  while ($("[data-result]")) {
    const progress = $("[data-result]");
    const reply = await fetch(progress.dataset.result).then(response => response.json()).catch(() => ({}));
    if (reply.report) {
      await refresh().catch(() => {});
      $("#receipt").open = Boolean($("[data-result]"));
    } else if ("ahead" in reply) {
      const text = `Your work is safely stored. ${reply.ahead ? `It is number ${reply.ahead + 1} in the queue.` : "It is being marked."}`;
      if (progress.textContent !== text) progress.textContent = text;
    }
    if ($("[data-result]")) await pause(reply.pause || 3);
  }
}

async function keepLive() {
  while ($("[data-live]")) {
    await pause($("[data-live]").dataset.live || 5);
    if (!document.hidden) await refresh().catch(() => {});
  }
}

// A form that has been typed in is left alone when the page is brought up to date.
document.addEventListener("input", event => event.target.form?.classList.add("unsaved"));
document.addEventListener("submit", event => {
  const hasOtherDraft = [...document.querySelectorAll("textarea")].some(box => box.form !== event.target && box.value !== box.defaultValue);
  if (hasOtherDraft && !event.defaultPrevented && !confirm("What you typed elsewhere on this page will be lost. Go on?")) event.preventDefault();
});
document.addEventListener("refreshed", showLocalTimes);
showLocalTimes();
awaitTheReport();
keepLive();
