// Send each action to the server, one at a time, and say beside its form what became of it.
import {refresh} from "./morph.js";

const root = document.querySelector("#top").dataset.root, status = document.querySelector("#status");
let queue = Promise.resolve(), waiting = 0;

export const settled = () => queue;
export const unsaved = () => document.querySelectorAll("form.unsaved");
export const isAtRisk = () => waiting > 0 || unsaved().length > 0;
const fieldsOf = form => Object.fromEntries(new FormData(form));

function inTurn(work) {
  waiting += 1;
  return queue = queue.then(work).catch(() => {}).finally(() => { waiting -= 1; });
}

async function post(path, body) {
  const request = {method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify(body)};
  try {
    return await (await fetch(`${root}/${path}`, request)).json();
  } catch {
    return {error: "the desk does not answer. Is it still running?", canRetry: true};
  }
}

function button(text, action) {
  const made = Object.assign(document.createElement("button"), {type: "button", textContent: text});
  made.addEventListener("click", action);
  return made;
}

export function answer(form, text, isFailure, ...buttons) {
  form.querySelector(".answer")?.remove();
  form.classList.toggle("refused", isFailure);
  if (!text) return;
  const line = Object.assign(document.createElement("output"), {className: `answer ${isFailure ? "failed" : ""}`});
  line.setAttribute("role", isFailure ? "alert" : "status");
  line.append(text, ...buttons);
  form.append(line);
}

export function announce(text, kind, ...buttons) {
  status.className = kind;
  status.title = text;
  status.replaceChildren(Object.assign(document.createElement("span"), {textContent: text}), ...buttons);
}

// The status names whom the action concerned, since its Undo outlasts a move to the next student.
async function conclude({action, about}, word = "Saved") {
  await refresh().catch(() => {});
  if (document.querySelector("form.refused.unsaved")) return announce("Something is not saved", "failed");
  const undoing = action && word === "Saved" ? [button("Undo", () => act(status, "undo", {action}))] : [];
  announce(about ? `${word}: ${about}` : word, "passed", ...undoing);
}

function fail(form, reply, ...buttons) {
  if (form !== status) answer(form, `Not saved: ${reply.error}`, true, ...buttons);
  announce(`Not saved: ${reply.error}`, "failed");
}

// The form goes back to what the server has now.
export function discard(form) {
  form.reset();
  delete form.draftName;
  form.classList.remove("unsaved");
  answer(form, "", false);
  if (!unsaved().length) announce("", "");
  inTurn(refresh);
}

const discardButton = (form, text = "Discard") => button(text, () => {
  discard(form);
  form.closest("dialog")?.close();
});

function refuse(form, reply) {
  const isStale = "seen" in reply, replaces = isStale && !("new" in form.dataset);
  // Where two markers disagree there is no one value to keep, and the page shows both.
  const [mine, theirs] = !replaces ? ["Try again"] : reply.isConflict ? ["Replace both with mine"] : ["Replace it with mine", "Keep theirs"];
  const again = button(mine, () => {
    if (replaces) form.dataset.seen = reply.seen;
    form.requestSubmit();
  });
  fail(form, reply, ...(isStale || reply.canRetry ? [again] : []), discardButton(form, theirs));
}

const takerOf = ({dataset: {student, seen, work}}) => ({student, seen, work});

// Whom an action is for is read as it is taken, since the ticks may change while it waits for its turn.
const chosenNow = () => ({
  alone: Boolean(document.querySelector("#alone:checked, #members")),
  rows: [...document.querySelectorAll("[data-member]:checked")].map(box => box.closest("tr")),
});

// A new item goes at once to the student on the page, or to all of a group who are ticked.
function send(form, {alone, rows}) {
  const {student, key, seen, work, gives} = form.dataset, fields = fieldsOf(form);
  if (gives) {
    const record = document.querySelector(".editor .record");
    return post("give", {problem: gives, fields, alone, takers: (record ? [record] : rows).map(takerOf)});
  }
  // A new comment keeps its name until it is saved, so that a retry after a lost reply cannot add it twice.
  const name = "new" in form.dataset ? [form.draftName ??= Date.now().toString(36) + Math.random().toString(36).slice(2, 8)] : [];
  return post("save", {form: {student, key: [...JSON.parse(key), ...name], seen, work, fields}, alone});
}

function keepWhatCameAfter(form, sent) {
  const boxes = [...form.querySelectorAll("input:not([type=hidden], [data-keep]), textarea")];
  for (const box of boxes) if (box.value.startsWith(sent[box.name])) box.value = box.value.slice(sent[box.name].length);
  form.classList.toggle("unsaved", boxes.some(box => box.value));
}

export const save = (form, chosen = chosenNow()) => inTurn(async () => {
  if (!form.classList.contains("unsaved")) return;
  const sent = fieldsOf(form), isNew = "new" in form.dataset;
  announce("Saving…", "soft");
  const reply = await send(form, chosen);
  if (reply.error && "seen" in reply) await refresh().catch(() => {});
  if (!form.classList.contains("unsaved")) return conclude(reply.error ? {} : reply, reply.error ? "" : "Saved");
  if (reply.error) return refuse(form, reply);
  answer(form, "", false);
  if (isNew) {
    delete form.draftName;
    keepWhatCameAfter(form, sent);
  } else {
    form.dataset.seen = reply.seen || form.dataset.seen;
    form.classList.toggle("unsaved", JSON.stringify(sent) !== JSON.stringify(fieldsOf(form)));
  }
  await conclude(reply);
});

// `body` may be a function, so that it is read from the page as the actions before it have left that.
export const act = (form, path, body) => inTurn(async () => {
  const reply = await post(path, body instanceof Function ? body() : body);
  if (reply.error) {
    await refresh().catch(() => {});
    return fail(form.isConnected ? form : status, reply);
  }
  if (form !== status) answer(form, "", false);
  await conclude(reply, path === "undo" ? "Undone" : "Saved");
});

export function giveToTicked(problem, item) {
  const {rows} = chosenNow();
  act(status, "give", () => ({problem, item, alone: true, takers: rows.map(takerOf)}));
}

export function giveToOne(box) {
  const {problem, item} = box.dataset, has = box.checked;
  act(status, "give", () => ({problem, item, has, alone: true, takers: [takerOf(box.closest("tr"))]}));
}

// A draft may lie in a part of the page that has been folded away.
function pointOutUnsaved() {
  for (const form of unsaved()) {
    form.closest("details")?.setAttribute("open", "");
    if (!form.querySelector(".answer")) answer(form, "This is not saved.", true, discardButton(form));
  }
  return {error: "something on this page is not saved. Save it or discard it first."};
}

export async function perform(form) {
  if (form.hasAttribute("aria-busy")) return;
  const {task: kind, student} = form.dataset, isPublishing = kind === "publish";
  form.setAttribute("aria-busy", "true");
  await queue;
  isPublishing ? announce("Publishing…", "soft") : answer(form, "Running…", false);
  const reply = isPublishing && unsaved().length ? pointOutUnsaved() : await post("task", {kind, student, ...fieldsOf(form)});
  form.removeAttribute("aria-busy");
  await inTurn(refresh);
  if (isPublishing) {
    announce(reply.error ? "Not published" : "Published", reply.error ? "failed" : "passed");
    document.querySelector("#outcome pre").textContent = reply.error ? `Not published: ${reply.error}` : reply.message;
    return document.querySelector("#outcome").showModal();
  }
  answer(form, reply.error || reply.message, Boolean(reply.error));
  for (const part of form.querySelectorAll("[data-part]")) part.textContent = reply.trial?.[part.dataset.part] || "";
  form.querySelector(".trial")?.toggleAttribute("hidden", !reply.trial);
}
