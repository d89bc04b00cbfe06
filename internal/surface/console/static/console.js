// @ts-check
// Keeps the parts of a page that are marked data-live up to date. Every page works without it.
"use strict";

/**
 * Whether replacing an element would take something from the reader.
 * @param {Element} element
 * @returns {boolean}
 */
function inUse(element) {
  const selection = getSelection();
  return element.matches(":focus-within, :active") ||
    element.querySelector("details[open], input:checked") !== null ||
    [...element.querySelectorAll("input:not([type=hidden]), textarea")].some((field) =>
      (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) && field.value !== field.defaultValue) ||
    (selection !== null && !selection.isCollapsed && selection.containsNode(element, true));
}

/**
 * Brings an element up to date. One that is in use keeps its place, and only its named parts change.
 * @param {Element} shown
 * @param {Element} fresh
 */
function merge(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (!inUse(shown)) {
    const { scrollLeft } = shown;
    shown.replaceWith(fresh);
    fresh.scrollLeft = scrollLeft;
    return;
  }
  for (const part of [...fresh.children].filter((child) => child.hasAttribute("id"))) {
    const old = document.getElementById(part.getAttribute("id") ?? ""); // a form's .id is its field of that name
    if (old) merge(old, part);
    else shown.append(part);
  }
}

/**
 * @param {string | URL} address
 * @returns {Promise<string>}
 */
async function get(address) {
  const reply = await fetch(address);
  if (!reply.ok) throw new Error(reply.statusText);
  return reply.text();
}

/** @returns {Promise<void>} */
async function refresh() {
  const page = new DOMParser().parseFromString(await get(location.href), "text/html");
  document.title = page.title;
  for (const shown of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(shown.id);
    if (!fresh) continue;
    // An approval is for the revision on the screen, so a new one never slips in under the reader.
    if (fresh.getAttribute("data-revision") === shown.getAttribute("data-revision")) merge(shown, fresh);
    else document.getElementById("stale")?.removeAttribute("hidden");
  }
}

/**
 * @param {URL} feed
 * @returns {Promise<never>}
 */
async function follow(feed) {
  for (;;) {
    // A browser has few connections to one server, so tabs out of sight use none.
    if (document.hidden) await new Promise((go) => document.addEventListener("visibilitychange", go, { once: true }));
    let failed = false;
    try {
      feed.searchParams.set("cursor", await get(feed));
      await refresh();
    } catch {
      failed = true;
    }
    document.getElementById("offline")?.toggleAttribute("hidden", !failed);
    await new Promise((go) => setTimeout(go, failed ? 5000 : 1000));
  }
}

if (document.body.dataset.feed) follow(new URL(document.body.dataset.feed, location.href));

document.addEventListener("keydown", (event) => {
  if (!(event.target instanceof Element)) return;
  if (event.key === "/" && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    document.getElementById("find")?.focus();
  }
});

document.addEventListener("toggle", (event) => {
  if (event.target instanceof HTMLDetailsElement && event.target.matches(".act[open]")) {
    /** @type {HTMLElement | null} */ (event.target.querySelector("input:not([type=hidden]), textarea"))?.focus();
  }
}, true);

// On a phone, menus scroll sideways.
for (const current of document.querySelectorAll("nav [aria-current]")) {
  current.parentElement?.scrollBy(current.getBoundingClientRect().left - innerWidth / 3, 0);
}
