// @ts-check
// The page is whole without this script. It filters, follows links into closed rows, and opens them for printing.
// A [data-mark] is one result, a [data-group] holds the results of one rule, and a [data-part] holds groups.
"use strict";

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));

const root = document.documentElement;
const form = /** @type {HTMLFormElement} */ (document.getElementById("filters"));
const search = /** @type {HTMLInputElement} */ (document.getElementById("search"));
const profile = /** @type {HTMLSelectElement | null} */ (document.getElementById("profile"));
const shown = /** @type {HTMLOutputElement} */ (document.getElementById("shown"));

const groups = all("[data-group]").map((element) => ({
  element,
  rows: all("[data-mark]", element).map((row) => ({
    row,
    text: `${element.dataset.group} ${row.title} ${(row.querySelector("summary") ?? row).textContent}`.toLowerCase(),
  })),
}));

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const marks = new FormData(form).getAll("mark");
  for (const { element, rows } of groups) {
    const inProfile = !profile?.value || element.dataset.profile === profile.value;
    for (const { row, text } of rows) {
      const hasMark = marks.length === 0 || marks.includes(row.dataset.mark ?? "");
      row.classList.toggle("out", !(inProfile && hasMark && words.every((word) => text.includes(word))));
    }
    element.classList.toggle("out", rows.every(({ row }) => row.classList.contains("out")));
  }
  for (const part of all("[data-part]")) {
    part.classList.toggle("out", !part.querySelector("[data-group]:not(.out)"));
  }
  for (const fold of all(".more")) fold.toggleAttribute("open", words.length + marks.length > 0);
  const [left, total] = [all("[data-counted]:not(.out)").length, all("[data-counted]").length];
  shown.value = left < total ? `Showing ${left} of ${total}` : "";
}

function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  if (!(target instanceof HTMLDetailsElement)) return;
  if (target.closest(".out")) {
    form.reset();
    filter();
  }
  target.closest(".more")?.setAttribute("open", "");
  target.open = true;
  target.scrollIntoView();
  target.querySelector("summary")?.focus();
}

/** @param {HTMLElement} button */
async function copy(button) {
  const command = button.closest("figure")?.querySelector("pre");
  if (!command) return;
  // Where the clipboard is closed to the page, the command is at least selected.
  getSelection()?.selectAllChildren(command);
  await navigator.clipboard?.writeText(command.textContent ?? "").then(
    () => (button.textContent = "Copied"),
    () => (button.textContent = "Selected"),
  );
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
}

function openForPrinting() {
  const closed = all(".finding details:not([open]), .panel:not([open])");
  const setOpen = (/** @type {boolean} */ open) => closed.forEach((row) => row.toggleAttribute("open", open));
  setOpen(true);
  addEventListener("afterprint", () => setOpen(false), { once: true });
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", reveal);
addEventListener("beforeprint", openForPrinting);
addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  if (target.id === "theme") switchTheme();
  if (target.matches(".copy")) copy(target);
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search) return;
  event.preventDefault();
  search.focus();
});
root.classList.add("scripted");
reveal();
