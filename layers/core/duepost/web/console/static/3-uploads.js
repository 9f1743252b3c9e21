// Files go straight to the bucket: a Lambda takes 6 MB at most.

// A new AWS account runs 10 functions at once, and the publisher needs its share.
const UPLOADS_AT_ONCE = 2;
const waitingUploads = [];
let runningUploads = 0;

function enqueue(list, file) {
  const row = newRow(list);
  row.querySelector(".media-link").hidden = true;
  row.dataset.unfinished = "";
  row.querySelector("[role=status]").textContent = `Waiting to upload ${file.name}…`;
  waitingUploads.push([row, file]);
  if (runningUploads < UPLOADS_AT_ONCE) uploadWaiting();
}

async function uploadWaiting() {
  runningUploads++;
  while (waitingUploads.length) {
    const [row, file] = waitingUploads.shift();
    if (row.isConnected) await upload(row, file);
  }
  runningUploads--;
}

async function upload(row, file) {
  const status = row.querySelector("[role=status]");
  const onProgress = (share) => (status.textContent = `Uploading ${file.name}: ${Math.round(share * 100)}%`);
  status.textContent = `Uploading ${file.name}…`;
  try {
    const form = await ask("/uploads", { name: file.name, size: file.size, type: file.type });
    const sent = await withRetries(() => send(form, file, onProgress, row));
    if (!row.isConnected) return;
    if (!sent || sent.status >= 300) throw new Error(`${file.name} did not arrive. Remove it and upload it again.`);
    // The preview gets the reference only after this, so it shows the converted file.
    status.textContent = `Converting ${file.name}…`;
    await ask("/uploads/check", { reference: form.reference });
    row.querySelector("[name$='.url']").value = form.reference;
    row.querySelector("[name$='.name']").value = file.name;
    delete row.dataset.unfinished;
    status.textContent = file.name;
    changed();
  } catch (error) {
    row.classList.add("broken");
    status.textContent = error.message;
  }
}

/** fetch can't report an upload's progress. */
function send(form, file, onProgress, row) {
  if (!row.isConnected) return Promise.resolve({ status: 0 });
  const body = new FormData();
  for (const [name, value] of Object.entries(form.fields)) body.append(name, value);
  body.append("file", file);
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    // A removed file must not keep the others waiting.
    request.upload.onprogress = ({ loaded, total }) => (row.isConnected ? onProgress(loaded / total) : request.abort());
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
