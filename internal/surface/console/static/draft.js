// @ts-check
// Keeps what is typed into a form, in this browser, for a day: until it is sent or closed, or its author signs out.
"use strict";

/** @typedef {{until: number, values: Record<string, string | boolean>}} Draft */

const draftLife = 24 * 60 * 60 * 1000;

/**
 * @param {HTMLFormElement} form
 * @returns {string}
 */
function draftKey(form) {
  return `draft ${document.body.dataset.user} ${nameOf(form, [])}`;
}

/**
 * @param {string} key
 * @returns {Draft | null}
 */
function readDraft(key) {
  return JSON.parse(localStorage.getItem(key) ?? "null");
}

/** @param {HTMLFormElement} form */
function saveDraft(form) {
  // In a refused form, what was typed has become the default.
  const controls = form.hasAttribute("data-refused") ? controlsOf(form) : changedControls(form);
  const kept = controls.filter((c) => !c.matches("[type=file], [data-secret], [name=files]"));
  const values = Object.fromEntries(kept.map((c) => [c.name, c instanceof HTMLInputElement && c.type === "checkbox" ? c.checked : c.value]));
  if (kept.length) localStorage.setItem(draftKey(form), JSON.stringify({ until: Date.now() + draftLife, values }));
  else localStorage.removeItem(draftKey(form));
}

/** @param {HTMLFormElement} form */
function restoreDraft(form) {
  const draft = readDraft(draftKey(form));
  if (!draft) return;
  for (const [name, value] of Object.entries(draft.values)) {
    const control = controlsOf(form).find((c) => c.name === name);
    if (control) Object.assign(control, typeof value === "boolean" ? { checked: value } : { value });
  }
  form.closest("details")?.setAttribute("open", "");
  form.dispatchEvent(new Event("restored", { bubbles: true }));
}

/** @param {(key: string) => boolean} pick */
function dropDrafts(pick) {
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith("draft ") && pick(key))) localStorage.removeItem(key);
}

document.addEventListener("input", (event) => {
  const form = formAround(event.target);
  if (form) saveDraft(form);
});

document.addEventListener("submit", (event) => {
  const form = formAround(event.target);
  if (form) sessionStorage.setItem("sent", draftKey(form));
  else if (event.target instanceof Element && event.target.matches(".me")) dropDrafts(() => true);
});

document.addEventListener("toggle", (event) => {
  const form = event.target instanceof HTMLDetailsElement && !event.target.open && event.target.querySelector(":scope > form");
  if (form instanceof HTMLFormElement) localStorage.removeItem(draftKey(form));
}, true);

{
  // A refused form is on this page, which keeps it anew.
  const sent = document.querySelector("body[data-done], [data-refused]") ? sessionStorage.getItem("sent") : null;
  sessionStorage.removeItem("sent");
  dropDrafts((key) => key === sent || (readDraft(key)?.until ?? 0) < Date.now());
  for (const form of [...document.forms].filter(formAround)) {
    if (form.hasAttribute("data-refused")) saveDraft(form);
    else restoreDraft(form);
  }
}
