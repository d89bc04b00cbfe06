// @ts-check
// Small comforts of every page. Each page works without any of the scripts.
"use strict";

/**
 * Has the server put a form's settings into words, as they are changed.
 * @param {Event} event
 * @returns {Promise<void>}
 */
async function showInWords(event) {
  const form = formAround(event.target);
  const words = form?.querySelector("[data-words]");
  if (!form || !words) return;
  const filledIn = () => new URLSearchParams(/** @type {string[][]} */ ([...new FormData(form)]));
  const asked = filledIn();
  const reply = await fetch(words.getAttribute("data-words") ?? "", { method: "POST", body: asked, headers: { "Commons-Update": "1" } });
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html").querySelector("[data-words]");
  if (fresh && `${asked}` === `${filledIn()}`) words.replaceWith(fresh);
}

document.addEventListener("input", showInWords);
document.addEventListener("restored", showInWords);

// The second click of a double click may land on the next page, where another button has taken the place.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target instanceof Element && event.target.closest("button, summary.button")) event.preventDefault();
});

// A page that comes back from the browser's memory is out of date, and its forms count as sent.
addEventListener("pageshow", (event) => {
  if (event.persisted) location.reload();
});

document.addEventListener("keydown", (event) => {
  if (!(event.target instanceof Element)) return;
  if (event.key === "/" && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    document.getElementById("find")?.focus();
  }
});

document.addEventListener("toggle", (event) => {
  if (event.target instanceof HTMLDetailsElement && event.target.matches(".act[open]:has(> summary:focus)")) controlsOf(event.target)[0]?.focus();
}, true);

// On a phone, menus scroll sideways.
for (const current of document.querySelectorAll("nav [aria-current]")) {
  current.parentElement?.scrollBy(current.getBoundingClientRect().left - innerWidth / 3, 0);
}

// A refusal is the reply to a form. This makes a reload fetch the page, and not send the form again.
if (document.querySelector("#refusal, .door")) history.replaceState(null, "", location.href);
document.getElementById("error")?.scrollIntoView({ block: "center" });
/** @type {HTMLElement | null} */ (document.querySelector("[aria-invalid]"))?.focus();
