// The files that a spreadsheet names. A page that loads forgets them, so while any are chosen,
// each step of the import is fetched in place.

// The list of them travels in the form, beside the spreadsheet.
const MAX_CHOSEN = 2000;
/** By path: the file, and what the server is told of it. */
const chosenFiles = new Map();
let isImportBusy = false;

function listChosen(form) {
  form.elements.chosen.value = JSON.stringify([...chosenFiles.values()].map(({ about }) => about));
}

async function whileBusy(work) {
  isImportBusy = true;
  try {
    await work();
  } finally {
    isImportBusy = false;
  }
}

on("change", "[data-choose]", async (input) => {
  const { form } = input;
  const choice = input.closest("[data-file-choice]");
  const status = choice.querySelector("[aria-live]");
  const isMedia = (file) => choice.dataset.endings.split(" ").some((ending) => file.name.toLowerCase().endsWith(ending));
  const files = [...input.files].filter((file) => !file.webkitRelativePath || isMedia(file) || /^(image|video)/.test(file.type));
  input.value = "";
  if (isImportBusy) return;
  const pathOf = (file) => file.webkitRelativePath || file.name;
  if (new Set([...chosenFiles.keys(), ...files.map(pathOf)]).size > MAX_CHOSEN) {
    status.textContent = `That is more than ${MAX_CHOSEN} files. Choose fewer, or use duepost import.`;
    return;
  }
  await whileBusy(async () => {
    for (const [index, file] of files.entries()) {
      status.textContent = `Reading ${index + 1} of ${files.length}…`;
      const about = { path: pathOf(file), size: file.size, type: file.type };
      // One that can't be read stays among those that the preview asks for.
      about.fingerprint = await fingerprintOf(file).catch(() => null);
      if (about.fingerprint) chosenFiles.set(about.path, { file, about });
    }
  });
  listChosen(form);
  status.textContent = `${chosenFiles.size} ${chosenFiles.size === 1 ? "file" : "files"} chosen.`;
  form.querySelector("[data-preview-again]")?.click();
});

on("submit", "[data-import], [data-needs]", (form, event) => {
  if (event.defaultPrevented) return;
  if (isImportBusy) {
    form.ariaBusy = null;
    return event.preventDefault();
  }
  if (!chosenFiles.size) return;
  event.preventDefault();
  sendInPlace(form, event.submitter);
});

async function sendInPlace(form, button) {
  const action = form.action;
  const pressed = Object.assign(document.createElement("input"), { type: "hidden", name: button?.name ?? "", value: button?.value ?? "" });
  form.append(pressed);
  form.action = button?.getAttribute("formaction") ?? action;
  form.dataset.continue = "";
  await whileBusy(sendNextStep);
  // If no answer came, the form is still there, and must be as it was.
  pressed.remove();
  form.action = action;
  delete form.dataset.continue;
  if (form.isConnected) return;
  Object.assign(document.querySelector("h1"), { tabIndex: -1 }).focus();
  uploadNeeded();
}

/** On the page that lists what the import needs. A failure goes into the list, for the preview to show. */
async function uploadNeeded() {
  const form = document.querySelector("[data-needs]");
  if (!form) return;
  const progress = form.querySelector("progress");
  const say = (words) => (form.querySelector("[role=status]").textContent = words);

  async function uploadOne(fingerprint) {
    const copies = [...chosenFiles.values()].filter(({ about }) => about.fingerprint === fingerprint);
    try {
      const reference = copies.length && (await uploadFile(copies[0].file, say, () => true, fingerprint));
      if (reference) form.elements.uploaded.value += ` ${reference}`;
    } catch (error) {
      for (const { about } of copies) about.problem = error.message;
    }
    form.querySelector("[data-done]").textContent = ++progress.value;
  }

  await whileBusy(() => Promise.all(form.dataset.needs.split(" ").map((each) => inTurn(() => uploadOne(each)))));
  listChosen(form);
  sendInPlace(form);
}
// After a reload the files are forgotten, and this leads back to a preview that asks for them.
uploadNeeded();
