// The page's state, and what each control does to it.

import { summarize, useToken } from "./api.js";
import { documentView, scoresView, summaryView } from "./views.js";

const TYPING_PAUSE_MS = 250;
const SLIDER_STEPS = 20; // Or a tenth of a long document's sentences, up to MAX_SLIDER_STEPS.
const MAX_SLIDER_STEPS = 60;

const $ = (id) => document.getElementById(id);

let source = null; // The string or File to summarize.
let shown = null; // The source on show, and its answer.
let isBusy = false;
let isStale = false;

/** Bring the summary up to date. One request runs at a time, and the latest settings win. */
async function refresh() {
  isStale = true;
  if (isBusy) return;
  setBusy(true);
  while (isStale && source !== null) {
    isStale = false;
    const asked = source;
    try {
      const answer = await summarize(asked, settings());
      if (asked === source) showAnswer(answer);
    } catch (error) {
      if (asked === source && !isStale) showProblem(error);
    }
  }
  setBusy(false);
}

function settings() {
  const query = $("query").value.trim();
  return {
    ...(query && { query }),
    ...(!$("auto").checked && { sentences: $("length").valueAsNumber }),
  };
}

function setBusy(value) {
  isBusy = value;
  $("result").ariaBusy = value;
}

function showAnswer(answer) {
  const isNew = shown?.source !== source;
  shown = { source, answer };
  showProblem(null);
  $("document").replaceChildren(documentView(answer));
  $("summary").replaceChildren(...summaryView(answer));
  $("bars").replaceChildren(...scoresView(answer));
  $("document").lang = $("summary").lang = answer.language;
  $("file-name").textContent = source instanceof File ? source.name : "";
  $("notices").textContent = answer.notices.join("\n");

  const nChosen = answer.sentences.length;
  const nSentences = answer.document.spans.length;
  $("status").textContent = `${nChosen} of ${counted(nSentences)}`;
  const nSteps = Math.min(Math.max(SLIDER_STEPS, Math.round(nSentences / 10)), MAX_SLIDER_STEPS);
  $("length").max = Math.max(nChosen, Math.min(nSteps, nSentences));
  if ($("auto").checked) $("length").value = nChosen;
  showLayout();
  if (isNew) {
    $("document").scrollTop = $("reading").scrollTop = 0;
    scrollTo(0, 0);
    // The editor has just gone, and must not take the keyboard's place with it.
    if (!$("controls").contains(document.activeElement)) {
      $("summary").focus({ preventScroll: true });
    }
  }
}

function showProblem(error) {
  $("problem").textContent = error?.message ?? "";
  $("unlock").hidden = error?.status !== 401;
  if (error?.status === 401) {
    $("token").focus();
    $("token").select();
  } else if (error) {
    source = shown?.source ?? null; // The controls go on serving the document on show.
    $("problem").scrollIntoView({ block: "nearest" });
  }
}

function showEditor(text) {
  source = shown = null;
  showProblem(null);
  for (const id of ["document", "summary", "notices", "status", "file-name"]) {
    $(id).replaceChildren();
  }
  $("length").max = SLIDER_STEPS;
  showLayout();
  $("text").value = text;
  $("text").focus();
}

function showLayout() {
  for (const id of ["editor", "hint"]) $(id).hidden = Boolean(shown);
  for (const id of ["document", "edit", "clear", "profile"]) $(id).hidden = !shown;
  $("copy").disabled = !shown;
  // On a phone the two stack, and whichever matters now comes first.
  document.body.classList.toggle("summarized", Boolean(shown));
  showLength();
}

function showLength() {
  const isKnown = shown || !$("auto").checked;
  const length = isKnown ? counted($("length").valueAsNumber) : "";
  $("length-text").textContent = length;
  $("length").ariaValueText = length || "Automatic";
}

function counted(nSentences) {
  return `${nSentences.toLocaleString("en")} sentence${nSentences === 1 ? "" : "s"}`;
}

function load(textOrFile) {
  source = textOrFile;
  refresh();
}

async function loadFile(file) {
  try {
    // Each change of length sends the file again, and by then it may have changed on disk.
    load(new File([await file.arrayBuffer()], file.name));
  } catch {
    showProblem(new Error(`Could not open ${file.name}.`));
  }
}

async function copySummary() {
  const { summary } = shown.answer;
  try {
    await navigator.clipboard.writeText(summary);
  } catch {
    // Browsers withhold the clipboard from a page served by plain HTTP on another host.
    getSelection().selectAllChildren($("summary"));
    if (!document.execCommand("copy")) return;
    getSelection().removeAllRanges();
  }
  $("copy").textContent = "Copied";
  setTimeout(() => ($("copy").textContent = "Copy"), 1500);
}

function on(id, type, listener) {
  $(id).addEventListener(type, listener);
}

// Giving it a document.

on("editor", "submit", (event) => {
  event.preventDefault();
  load($("text").value);
});
on("text", "keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("editor").requestSubmit();
});
on("text", "paste", () => {
  if (!$("text").value) setTimeout(() => $("editor").requestSubmit());
});
on("example", "click", async () => load(await (await fetch("static/example.txt")).text()));
on("open", "click", () => $("file").click());
on("file", "change", () => {
  const [file] = $("file").files;
  if (file) loadFile(file);
  $("file").value = ""; // Or choosing the same file again would not count as a change.
});
on("edit", "click", () => showEditor(shown.answer.document.text));
on("clear", "click", () => showEditor(""));

for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    $("source").classList.toggle("dropping", type === "dragover");
    if (type === "drop") loadFile(event.dataTransfer.files[0]);
  });
}

// Shaping and using the summary.

on("length", "input", () => {
  $("auto").checked = false;
  showLength();
  refresh();
});
on("auto", "change", () => {
  showLength();
  refresh();
});
let typingTimer;
on("query", "input", () => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(refresh, TYPING_PAUSE_MS);
});
on("copy", "click", copySummary);
on("summary", "click", (event) => {
  const link = event.target.closest("a");
  if (!link) return;
  event.preventDefault();
  const mark = document.querySelector(link.hash);
  mark.focus({ preventScroll: true });
  mark.scrollIntoView({ block: "center" });
});

function returnToSummary({ target }) {
  if (target.matches("mark")) $("summary").querySelector(`[href="#${target.id}"]`).focus();
}
on("document", "click", (event) => getSelection().isCollapsed && returnToSummary(event));
on("document", "keydown", (event) => event.key === "Escape" && returnToSummary(event));

on("unlock", "submit", (event) => {
  event.preventDefault();
  useToken($("token").value.trim());
  refresh();
});

showLength();
