// Handle each click, key and form.
import {beside, follow, forgetTheList, heldKeys, reload, stay} from "./moving.js";
import {act, answer, discard, giveToOne, giveToTicked, isAtRisk, perform, save} from "./saving.js";

const $ = selector => document.querySelector(selector);
const on = (type, selector, action) => document.addEventListener(type, event => {
  const target = event.target.closest?.(selector);
  if (target) action(target, event);
}, true);

function remember(name, value) {
  document.cookie = `marksheet-${name}=${encodeURIComponent(value)}; path=/; max-age=${value ? 31536000 : 0}; samesite=lax`;
  reload();
}

function comment(line = "") {
  const dialog = $(".commenting"), {file, line: box, text} = dialog.querySelector("form").elements;
  if (line || !text.value) [file.value, box.value] = [$(".shown").dataset.file, line];  // Otherwise it is a draft.
  box.disabled = !file.value;
  dialog.showModal();
  text.focus();
}

for (const type of ["focusin", "input"]) on(type, "#main :is(input, textarea)", stay);
on("click", "#main button", stay);

// A form is one action, so it is saved when it is left and not box by box. What was refused is not sent again unasked.
const SAVES_ITSELF = "form[data-key]:not([data-on-submit])";
on("input", "form[data-key], form[data-gives]", form => {
  form.classList.remove("refused");
  form.classList.add("unsaved");
});
on("focusout", SAVES_ITSELF, (form, event) => {
  if (!form.contains(event.relatedTarget) && !form.matches(".refused")) save(form);
});
on("change", `${SAVES_ITSELF} :is([type=checkbox], [type=radio])`, box => save(box.form));
on("change", "[type=checkbox][data-item]", giveToOne);
// Some browsers give a pressed button or checkbox no focus, which would count as leaving its form.
on("mousedown", `${SAVES_ITSELF} :is(button, label.item)`, (_, event) => event.preventDefault());
on("close", ".commenting", dialog => {
  const form = dialog.querySelector("form");
  if (!form.matches(".unsaved")) return;
  if (!form.elements.text.value.trim()) return discard(form);
  dialog.showModal();
  answer(form, "This comment is not saved. Add it, or press Cancel to discard it.", true);
});
on("change", "#hide-names", box => {
  forgetTheList();  // A search may hold a name.
  remember("hide-names", box.checked ? "yes" : "");
});
on("submit", "form:not([method=dialog])", async (form, event) => {
  event.preventDefault();
  if (form.dataset.task) perform(form);
  else if (form.dataset.acts) act(form, form.dataset.acts, Object.fromEntries(new FormData(form)));
  else if (form.matches(".naming")) remember("marker", form.elements.marker.value.trim());
  else {
    await save(form);
    if (!form.classList.contains("unsaved")) form.closest("dialog")?.close();
  }
});
on("click", "button[type=reset]", button => {
  discard(button.form);
  button.closest("dialog").close();
});
on("click", "[data-empties]", ({form, dataset}) => {
  if (dataset.empties && !confirm(dataset.empties)) return;
  for (const field of form.querySelectorAll("input:not([type=hidden]), textarea")) field.value = "";
  form.classList.add("unsaved");
  save(form);
});
on("click", "[data-opens]", button => document.getElementById(button.dataset.opens).showModal());
on("click", "[data-comments]", () => comment());
on("click", "[data-line]", number => comment(number.textContent));
on("click", "button[data-item]", ({dataset}) => giveToTicked(dataset.problem, dataset.item));
on("click", ".skip", (_, event) => {
  event.preventDefault();  // An entry in the history would bring Back to the same student.
  $("#rubric").focus();
});
on("click", "a[href]:not([href$='?download'], .skip)", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  link.closest(".markdown") ? open(link.href, "_blank", "noreferrer") : follow(link);
});
on("error", "video", video => video.dataset.broken = "");
if ($("video")?.error) $("video").dataset.broken = "";
addEventListener("beforeunload", event => isAtRisk() && event.preventDefault());

function enterBox(box) {
  box?.focus();
  box?.select();
}

const KEYS = {
  n: () => follow($("#next")),
  p: () => follow($("#previous")),
  u: () => follow($("#unmarked")),
  j: () => follow(beside("a.problem", 1)),
  k: () => follow(beside("a.problem", -1)),
  "]": () => follow(beside("#tabs a", 1)),
  "[": () => follow(beside("#tabs a", -1)),
  a: () => follow($("#to-appeal")),
  m: () => enterBox($(".editor .record input.mark")),
  c: () => $(".commenting") && comment(),
  v: () => $("video")?.paused ? $("video").play().catch(() => {}) : $("video")?.pause(),  // The page says if it cannot play.
  "/": () => $("#search")?.focus(),
  "?": () => $("#keys").showModal(),
};

const isBox = element => element.matches("input:not([type=checkbox], [type=radio]), textarea, select");

function actionOf({key, ctrlKey, metaKey, altKey}, target) {
  const isTyping = isBox(target), hasControl = ctrlKey || metaKey;
  if (key === "Enter" && isTyping && target.form && (hasControl || target.matches("input"))) {
    return () => target.form.requestSubmit();
  }
  if ($("dialog[open]") || (hasControl && !altKey) || (altKey && key.length > 1)) return null;  // Alt types [ and ].
  if (isTyping) return key === "Escape" ? () => target.blur() : null;
  const arrows = target.matches("video, pre, [type=radio]") || !$("#next") ? {} : {ArrowRight: KEYS.n, ArrowLeft: KEYS.p};
  const item = /^[1-9]$/.test(key) && !altKey && document.querySelectorAll(".item input")[key - 1];
  return item ? () => item.click() : KEYS[key] || arrows[key];
}

// Do what the browser would have done with a key, had it not been held.
function retype({key, shiftKey, text}, box) {
  const boxes = [...document.querySelectorAll("#rubric input:not([type=hidden])")];
  if (key === "Tab") enterBox(boxes[boxes.indexOf(box) + (shiftKey ? -1 : 1)]);
  else if (key === "Backspace") document.execCommand("delete");
  else if (key === "Enter") document.execCommand("insertText", false, "\n");
  else if (key === "Paste") document.execCommand("insertText", false, text);
  else if (key.length === 1) document.execCommand("insertText", false, key);
}

document.addEventListener("keydown", event => {
  if (event.isComposing) return;
  const isHeld = heldKeys && !/^F\d/.test(event.key) && (event.key === "Enter" || !(event.ctrlKey || event.metaKey));
  const action = isHeld ? () => heldKeys.push(event) : actionOf(event, event.target);
  if (!action) return;
  event.preventDefault();
  action();
});

document.addEventListener("paste", event => {
  if (!heldKeys) return;
  event.preventDefault();
  heldKeys.push({key: "Paste", text: event.clipboardData.getData("text/plain")});
});

document.addEventListener("arrived", ({detail: keys}) => {
  while (keys.length && !heldKeys) {
    const event = keys.shift(), target = document.activeElement, action = actionOf(event, target);
    action ? action() : isBox(target) && retype(event, target);
  }
  heldKeys?.push(...keys);
});

document.body.classList.add("ready");
