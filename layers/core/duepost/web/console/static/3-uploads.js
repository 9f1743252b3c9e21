// Files go straight to the bucket: a Lambda takes 6 MB at most.

// A new AWS account runs 10 functions at once, and the publisher needs its share.
const UPLOADS_AT_ONCE = 2;
const waitingUploads = [];
let runningUploads = 0;

/** Runs `work` once fewer than `UPLOADS_AT_ONCE` others are running. */
async function inTurn(work) {
  if (runningUploads < UPLOADS_AT_ONCE) runningUploads++;
  else await new Promise((resolve) => waitingUploads.push(resolve));
  try {
    await work();
  } finally {
    if (waitingUploads.length) waitingUploads.shift()();
    else runningUploads--;
  }
}

function enqueue(list, file) {
  const row = newRow(list);
  row.querySelector(".media-link").hidden = true;
  row.dataset.unfinished = "";
  row.querySelector("[role=status]").textContent = `Waiting to upload ${file.name}…`;
  inTurn(() => row.isConnected && upload(row, file));
}

async function upload(row, file) {
  const say = (words) => (row.querySelector("[role=status]").textContent = words);
  try {
    const reference = await uploadFile(file, say, () => row.isConnected);
    if (!reference) return;
    row.querySelector("[name$='.url']").value = reference;
    row.querySelector("[name$='.name']").value = file.name;
    delete row.dataset.unfinished;
    say(file.name);
    changed();
  } catch (error) {
    row.classList.add("broken");
    say(error.message);
  }
}

/** Gives the reference once the file is converted, or nothing if it is no longer wanted. */
async function uploadFile(file, say, isWanted, fingerprint) {
  const onProgress = (share) => say(`Uploading ${file.name}: ${Math.round(share * 100)}%`);
  say(`Uploading ${file.name}…`);
  fingerprint ??= await fingerprintOf(file).catch(() => "");
  const form = await ask("/uploads", { name: file.name, size: file.size, type: file.type, fingerprint });
  const sent = await withRetries(() => send(form, file, onProgress, isWanted));
  if (!isWanted()) return;
  if (!sent || sent.status >= 300) throw new Error(`${file.name} did not arrive. Upload it again.`);
  say(`Converting ${file.name}…`);
  await ask("/uploads/check", { reference: form.reference });
  return form.reference;
}

/** The same as in model/fingerprints.py. */
async function fingerprintOf(file) {
  const start = await new Blob([`${file.size}\n`, file.slice(0, 50 * 2 ** 20)]).arrayBuffer();
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", start), 0, 10);
  return [...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** fetch can't report an upload's progress. */
function send(form, file, onProgress, isWanted) {
  if (!isWanted()) return Promise.resolve({ status: 0 });
  const body = new FormData();
  for (const [name, value] of Object.entries(form.fields)) body.append(name, value);
  body.append("file", file);
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    // A removed file must not keep the others waiting.
    request.upload.onprogress = ({ loaded, total }) => (isWanted() ? onProgress(loaded / total) : request.abort());
    request.onloadend = () => (request.status ? resolve(request) : reject());
    request.open("POST", form.url);
    request.send(body);
  });
}

function uploadAll(part, files) {
  for (const file of files) enqueue(part.querySelector(".media"), file);
}

on("change", "[data-upload]", (input) => {
  uploadAll(input.closest("[data-part]"), input.files);
  input.value = "";
});

on("dragover", "[data-part]", (_, event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
on("drop", "[data-part]", (part, event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  if (isMovable(part)) uploadAll(part, event.dataTransfer.files);
});
on("paste", "[data-part]", (part, { clipboardData }) => {
  // Copied text often comes with a picture of itself.
  if (!clipboardData.types.includes("text/plain")) uploadAll(part, clipboardData.files);
});

// Import. API Gateway would answer too large a file with a bare error, so it is stopped here.

on("change", "[data-largest]", (input) => {
  const [file] = input.files;
  if (!file) return;
  document.querySelector("[data-file-name]").textContent = file.name;
  input.form.elements.data?.remove();
  input.setCustomValidity(file.size > input.dataset.largest ? "This file is too large. Split it, or use duepost import." : "");
  input.reportValidity();
});
