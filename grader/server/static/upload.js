// Gather files from a drop, a chooser or the box, and submit them. Any warning is shown before the work counts.
const form = document.querySelector("#upload"), $ = selector => form.querySelector(selector);
const MOST_LISTED = 12, TOOLS_FOLDER = /^(\..*|__pycache__|__MACOSX|node_modules|venv|site-packages)$/;
let chosen = [], confirmation = "";

function element(tag, text) {
  return Object.assign(document.createElement(tag), {textContent: text});
}

function tell(lines, isRefusal) {
  $("#answer").replaceChildren(...lines.map(line => element("p", line)));
  $("#answer").classList.toggle("bad", isRefusal);
  $("#send").textContent = confirmation ? "Submit anyway" : "Submit";
}

function forgetTheAnswer() {
  confirmation = "";
  tell([], false);
}

// What is chosen is added to what was chosen before, since a phone often picks one file at a time.
function choose(pairs) {
  const own = pairs.filter(([path]) => !path.split("/").slice(0, -1).some(part => TOOLS_FOLDER.test(part)));
  show([...new Map([...chosen, ...own])]);
}

function show(pairs) {
  chosen = pairs;
  const lines = chosen.slice(0, MOST_LISTED).map(([path]) => element("li", path));
  if (chosen.length > MOST_LISTED) lines.push(element("li", `and ${chosen.length - MOST_LISTED} more`));
  if (chosen.length) {
    const clear = Object.assign(element("button", "Clear"), {type: "button", onclick: () => (show([]), $("#files").focus())});
    lines.push(element("li", ""));
    lines.at(-1).append(clear);
  }
  $("#chosen").replaceChildren(...lines);
  forgetTheAnswer();
}

async function filesUnder(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))]];
  const reader = entry.createReader(), found = [];
  while (!TOOLS_FOLDER.test(entry.name)) {  // A browser lists a folder a hundred entries at a time.
    const batch = await new Promise((done, fail) => reader.readEntries(done, fail));
    if (!batch.length) break;
    for (const inner of batch) found.push(...await filesUnder(inner));
  }
  return found;
}

async function dropped({items, files}) {
  const entries = [...items].map(item => item.webkitGetAsEntry()).filter(Boolean), plain = [...files];
  choose(entries.length ? (await Promise.all(entries.map(filesUnder))).flat() : plain.map(file => [file.name, file]));
}

// What is chosen while the work is on its way would be listed, but not submitted.
function setBusy(isBusy) {
  form.ariaBusy = String(isBusy);
  form.elements.code.readOnly = isBusy;
  for (const control of form.querySelectorAll("[type=file], select, #chosen button")) control.disabled = isBusy;
}

async function send() {
  const body = new FormData(), {assignment, name, code} = form.elements;
  const pairs = code.value.trim() ? [...new Map([...chosen, [name.value, new Blob([code.value])]])] : chosen;
  if (!pairs.length) return tell(["Choose your files, or paste your code."], true);
  if (pairs.reduce((sum, [, file]) => sum + file.size, 0) > form.dataset.most) return tell([form.dataset.tooLarge], true);
  body.set("assignment", assignment.value);
  body.set("confirm", confirmation);
  body.set("paths", JSON.stringify(pairs.map(([path]) => path)));
  for (const [, file] of pairs) body.append("files", file, "file");
  $("#send").textContent = "Sending…";
  setBusy(true);
  const lost = {error: "No receipt came back. Check your connection, and choose the files again if you have changed them."};
  const reply = await fetch(form.dataset.to, {method: "POST", body}).then(response => response.json()).catch(() => lost);
  if (reply.page) return location.assign(reply.page);
  setBusy(false);
  confirmation = reply.confirm || "";
  tell(reply.warnings ? [...reply.warnings, "Nothing has been submitted yet."] : [reply.error], !reply.warnings);
}

if (form) {
  for (const chooser of form.querySelectorAll("[type=file]")) {
    const take = () => {
      choose([...chooser.files].map(file => [file.webkitRelativePath || file.name, file]));
      chooser.value = "";
    };
    chooser.addEventListener("change", take);
    take();  // On a slow connection, files may have been chosen before this script came.
  }
  $("#send").disabled = false;
  form.elements.code.addEventListener("input", forgetTheAnswer);
  // A file that misses the box would otherwise replace the page.
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, event => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      $("#drop").classList.toggle("over", type === "dragover");
      if (type === "drop" && form.ariaBusy !== "true") dropped(event.dataTransfer).catch(() => tell(["Those files could not be read."], true));
    });
  }
  form.addEventListener("submit", event => {
    event.preventDefault();
    if (form.ariaBusy !== "true") send();
  });
  addEventListener("pageshow", event => event.persisted && location.reload());
}
