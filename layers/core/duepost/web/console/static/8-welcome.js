// A sign-in link has its code in the fragment, which the server never sees. This hands it to the form.
function takeSignInCode() {
  const field = document.querySelector("[data-sign-in-link]");
  if (!field || !location.hash) return;
  field.control.value = location.hash;
  field.hidden = true;
  field.closest("form").querySelector("[role=alert]")?.remove();
}

takeSignInCode();
addEventListener("hashchange", takeSignInCode);
