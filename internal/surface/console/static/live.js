// @ts-check
// Keeps the parts of a page that are marked data-live up to date.
"use strict";

/**
 * Whether an element is, or holds, a form that has words in it.
 * @param {Element} element
 * @returns {boolean}
 */
function hasDraft(element) {
  return changedControls(element).length > 0 || element.matches("[data-refused], :has([data-refused])");
}

/**
 * Tells a node from its siblings, so that a row never becomes another one under a form.
 * @param {Node} node
 * @returns {string}
 */
function identity(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const form = node instanceof HTMLFormElement ? node : node.matches("li, details") ? node.querySelector("form") : null;
  return `${node.localName} ${node.getAttribute("id") ?? (form ? nameOf(form, shownFields) : "")}`; // a form's .id is its field of that name
}

/**
 * Makes a node like a fresh one, in place. A form that is in use stays as it is, and so acts on what its user saw.
 * @param {Node} shown
 * @param {Node} fresh
 */
function update(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (!(shown instanceof Element && fresh instanceof Element)) {
    shown.nodeValue = fresh.nodeValue;
    return;
  }
  if (shown.matches("[name=_key], .act[open] > form") || (shown instanceof HTMLFormElement && hasDraft(shown))) return;
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
  const spare = Map.groupBy(shown.childNodes, identity);
  const pairs = [...fresh.childNodes].map((child) => ({ child, old: spare.get(identity(child))?.shift() }));
  const gone = [...spare.values()].flat();
  for (const old of gone) {
    if (old instanceof Element && hasDraft(old)) old.classList.add("gone");
    else old.remove();
  }
  let place = shown.firstChild;
  for (const { child, old } of pairs) {
    while (place && gone.includes(place)) place = place.nextSibling;
    if (old && old === place) place = place.nextSibling;
    else shown.insertBefore(old ?? child, place);
    if (old) update(old, child);
  }
}

/**
 * @param {string | URL} address
 * @returns {Promise<string>}
 */
async function get(address) {
  const reply = await fetch(address, { headers: { "Commons-Update": "1", Accept: "text/html" } });
  if (!reply.ok) throw new Error(reply.statusText);
  return reply.text();
}

/** While a form is on its way, nothing moves: its effect must not put another button under a second click. */
let stillUntil = 0;

/** @returns {Promise<void>} */
async function refresh() {
  const page = new DOMParser().parseFromString(await get(document.body.dataset.source ?? location.href), "text/html");
  if (Date.now() < stillUntil) return;
  const focused = document.activeElement;
  document.title = page.title;
  for (const shown of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(shown.id);
    if (!fresh) continue;
    // An approval is for the revision on the screen, so a new one never slips in under the reader.
    if (fresh.getAttribute("data-revision") === shown.getAttribute("data-revision")) update(shown, fresh);
    else document.getElementById("stale")?.removeAttribute("hidden");
  }
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true }); // its row has moved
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

document.addEventListener("submit", (event) => {
  if (formAround(event.target)) stillUntil = Date.now() + 10_000;
});
