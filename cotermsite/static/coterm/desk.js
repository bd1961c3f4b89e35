// Keys and small conveniences for the order list and page. Both work without this script.
"use strict";

function reach(element) {
  for (let box = element.closest("details"); box; box = box.parentElement.closest("details")) box.open = true;
  // A key follows a link, but only focuses a button: a stray letter must not sign anything.
  if (element.matches("a")) element.click();
  else element.focus();
}

function moveInList(step) {
  const links = [...document.querySelectorAll("#result_list tbody th a")];
  const at = links.findIndex((link) => link.closest("tr").contains(document.activeElement));
  links[Math.max(0, at + step)]?.focus();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("textarea, select, input:not([type=checkbox])")) {
    if (key === "Escape") target.blur();
    return;
  }
  const keyed = [...document.querySelectorAll("[data-key]")].find((element) => element.dataset.key === key);
  if (keyed) reach(keyed);
  else if (key === "j" || key === "k") moveInList(key === "j" ? 1 : -1);
  else if (key === "x") target.closest("tr")?.querySelector(".action-select")?.click();
  else return;
  event.preventDefault();
});

document.addEventListener("click", ({ target }) => {
  if (target.id === "print") window.print();
  if (target.id === "action-toggle") {
    for (const box of document.querySelectorAll(".action-select")) box.checked = target.checked;
  }
  if (target.dataset.start) {
    target.form.elements.start.value = target.dataset.start;
    target.form.elements.reason.focus();
  }
});

// A double click would send a decision twice, and the second would be refused.
let sent = false;
document.addEventListener("submit", (event) => {
  if (sent) event.preventDefault();
  sent = true;
  setTimeout(() => (sent = false), 2000);
});
