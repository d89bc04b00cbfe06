// @ts-check
// What the other scripts need to know of a form.
"use strict";

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control */

/** The hidden fields that say what the page showed. */
const shownFields = ["_seen", "revision", "version"];

/**
 * Names a form by what it acts on.
 * @param {HTMLFormElement} form
 * @param {string[]} without
 * @returns {string}
 */
function nameOf(form, without) {
  const hidden = /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll(":scope > input[type=hidden]"));
  return [...hidden].filter((f) => f.name !== "_key" && !without.includes(f.name)).map((f) => `${f.name}=${f.value}`).join("&");
}

/**
 * @param {Element} within
 * @returns {Control[]}
 */
function controlsOf(within) {
  return [.../** @type {NodeListOf<Control>} */ (within.querySelectorAll("input:not([type=hidden]), textarea, select"))];
}

/**
 * @param {Element} within
 * @returns {Control[]}
 */
function changedControls(within) {
  return controlsOf(within).filter((c) => {
    if (c instanceof HTMLSelectElement) return c.selectedIndex !== Math.max(0, [...c.options].findIndex((o) => o.defaultSelected));
    return c instanceof HTMLInputElement && c.type === "checkbox" ? c.checked !== c.defaultChecked : c.value !== c.defaultValue;
  });
}

/**
 * Gives the form that an event is in, if it performs an operation.
 * @param {EventTarget | null} target
 * @returns {HTMLFormElement | null}
 */
function formAround(target) {
  return target instanceof Element ? target.closest("form:has(> [name=_do])") : null;
}
