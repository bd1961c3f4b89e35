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
  else if (key === "Enter" && target.matches(".action-select")) target.closest("tr").querySelector("th a").click();
  else return;
  event.preventDefault();
});

document.addEventListener("click", (event) => {
  const { target } = event;
  // The next order may load between the two halves of a double click, and must not be signed unseen.
  if (event.detail > 1 && target.closest(".main")) event.preventDefault();
  if (target.id === "print") window.print();
  if (target.id === "action-toggle") {
    for (const box of document.querySelectorAll(".action-select")) box.checked = target.checked;
  }
  if ("asPrinted" in target.dataset) {
    const fields = target.form.elements;
    for (const name of ["kind", "start"]) fields[name].value = target.dataset[name] ?? fields[name].value;
    fields.reason.focus();
  }
});

// A form sent twice would record a comment twice, or show a refusal for a decision that was taken.
let sent = false;
document.addEventListener("submit", (event) => {
  if (event.submitter?.formMethod === "dialog") return;
  if (sent) event.preventDefault();
  sent = true;
  setTimeout(() => (sent = false), 2000);
});
