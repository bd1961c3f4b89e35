// Imports an upload a step at a time, to show progress. Without this script the form still works.
document.getElementById("import")?.addEventListener("submit", async (event) => {
  if (event.submitter?.name) return; // only the import button has no name
  event.preventDefault();
  const form = event.target;
  const bar = form.querySelector("progress");
  const status = form.querySelector("[role=status]");
  const buttons = form.querySelectorAll("button");
  const body = new FormData(form);
  body.set("step", "1");
  buttons.forEach((button) => (button.disabled = true));
  bar.hidden = false;
  bar.removeAttribute("value");
  status.textContent = "Checking…";
  try {
    for (;;) {
      const { pending } = await (await fetch(location.href, { method: "POST", body })).json();
      if (!pending) return location.reload();
      bar.value = bar.max - pending;
      status.textContent = `${bar.value} of ${bar.max} files`;
    }
  } catch {
    bar.hidden = true;
    status.textContent = "The import stopped part-way. Nothing is lost: import again to finish.";
    buttons.forEach((button) => (button.disabled = false));
  }
});
