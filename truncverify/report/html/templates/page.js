// Only conveniences: the page can be read without them.
"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const [search, filter, shown, unfold] = ["search", "filter", "shown", "unfold"].map(id => document.getElementById(id));
const entries = all("article");
const holders = all(".group, .topic, .skipped");
const folds = all("details:not(.source)");

// Case, accents and the way that an operator is typed make no difference.
const SPELLINGS = { "−": "-", "≤": "<=", "≥": ">=", "≠": "!=", "^": "**", "’": "'" };
const plain = text => text.replace(/[−≤≥≠^’]/g, sign => SPELLINGS[sign]).normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

const texts = new Map();
function textOf(entry) {
  if (!texts.has(entry)) {
    const own = all(":scope > :is(.head, .about, .note, .main, dl, .check, p, pre), .source pre", entry);
    const around = [".topic", ".part"].map(holder => entry.closest(holder)?.querySelector("h2, h3"));
    const words = [...own, ...around].map(node => node?.textContent.replace("Copy as LaTeX", "").replace(/\s/g, ""));
    // Spaces are dropped, so that "1+x" finds "1 + x".
    texts.set(entry, plain(words.join(" ")));
  }
  return texts.get(entry);
}

// What is in quotes stays together. So does a formula, and a name with its number: "lemma 1" is not "lemma" and "1".
function wordsOf(query) {
  const joined = plain(query).replace(/\s*([-+*/<>=!]+)\s*|\s+(?=\d)/g, "$1");
  return [...joined.matchAll(/"([^"]+)"?|[^\s"]+/g)].map(found => (found[1] ?? found[0]).replace(/\s/g, ""));
}

// A result is folded again when the search ends, unless it was open before.
const openedBySearch = new Set();
function narrow() {
  const words = wordsOf(search.value);
  const active = words.length > 0 || filter.value !== "";
  for (const entry of entries) {
    const ofKind = !filter.value || entry.dataset.kinds.split(" ").includes(filter.value);
    entry.hidden = !(ofKind && words.every(word => textOf(entry).includes(word)));
  }
  for (const holder of holders) {
    holder.hidden = active && !holder.querySelector("article:not([hidden])");
    if (active && !holder.hidden && holder.open === false) {
      holder.open = true;
      openedBySearch.add(holder);
    } else if (!active && openedBySearch.delete(holder)) holder.open = false;
  }
  document.body.classList.toggle("narrowed", active);
  const count = entries.filter(entry => !entry.hidden).length;
  const terms = [search.value.trim() && `“${search.value.trim()}”`, filter.value && filter.selectedOptions[0].text.replace(/ \(.*/, "")];
  shown.textContent = active ? `${count} of ${entries.length} entries shown: ${terms.filter(Boolean).join(", ")}` : "";
}

function showEverything() {
  search.value = filter.value = "";
  narrow();
}

for (const control of [search, filter]) {
  control.addEventListener("input", () => {
    narrow();
    // The controls stay in view, so a reader far down the page would otherwise miss the first matches.
    const top = document.querySelector("header").getBoundingClientRect().bottom;
    if (top < 0) scrollBy(0, top);
  });
}

addEventListener("keydown", event => {
  if (event.key === "Escape" && [search, filter].includes(event.target)) showEverything();
  if (event.key === "/" && event.target !== search && !(event.ctrlKey || event.metaKey || event.altKey)) {
    event.preventDefault();
    search.focus();
    search.select();
  }
});

unfold.addEventListener("click", () => {
  const opening = unfold.textContent === "Unfold all";
  for (const fold of folds) fold.open = opening;
  openedBySearch.clear();
  unfold.textContent = opening ? "Fold all" : "Unfold all";
});

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  if (target.closest("[hidden]")) showEverything();
  for (let node = target; node; node = node.parentElement) if (node.tagName === "DETAILS") node.open = true;
  target.scrollIntoView();
}
addEventListener("hashchange", () => reveal(location.hash));

async function copy(button) {
  const source = button.closest("article, section").querySelector(`pre.${button.dataset.copies}`);
  button.dataset.words ??= button.textContent;
  button.ariaLive = "polite";
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    // Browsers withhold the clipboard from a page served over plain HTTP or shown in a mail preview.
    source.closest("details")?.setAttribute("open", "");
    getSelection().selectAllChildren(source);
    source.scrollIntoView({ block: "nearest" });
    button.textContent = "Selected: press Ctrl-C";
  }
  setTimeout(() => (button.textContent = button.dataset.words), 2500);
}

addEventListener("click", event => {
  const button = event.target.closest("[data-copies]"), link = event.target.closest("a");
  if (button) copy(button);
  // Following a link to where the address already points fires no event.
  if (link?.hash === location.hash) reveal(link.hash);
});

// Paper does not scroll, and one term that is too wide for it would shrink every page.
const EMS_ACROSS_PAPER = 50, LONG_TERM = 50;
function fitToPaper() {
  const terms = all("article:not([hidden]) math").filter(term => term.textContent.length > LONG_TERM);
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  const shares = terms.map(term => {
    const [holder, entry] = [term.closest("li, dd, div, p"), term.closest("article")].map(node => node.getBoundingClientRect());
    return (EMS_ACROSS_PAPER * rem - (holder.left - entry.left)) / term.getBoundingClientRect().width;
  });
  terms.forEach((term, index) => shares[index] < 1 && term.style.setProperty("--fit", shares[index]));
}

let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = folds.filter(fold => !fold.open);
  for (const fold of openedForPrint) fold.setAttribute("open", "");
  fitToPaper();
});
addEventListener("afterprint", () => openedForPrint.forEach(fold => fold.removeAttribute("open")));

reveal(location.hash);
