// Sending a form without leaving the page: once, and with its draft kept if that fails.

import { refresh } from "./live.js";
import { returnTo } from "./place.js";
import { leave, post, request, root, toast } from "./server.js";

const TYPED = "textarea:not([readonly]), input:not([type], [readonly]), input[type=text]";
const rowOfCorrection = new Map();

function refuse(form, message) {
  if (!form.querySelector(TYPED) || !form.checkVisibility()) return toast(message);
  const refusal = { className: "refusal", role: "alert", textContent: message };
  form.append(Object.assign(document.createElement("p"), refusal));
}

// Each resolves to whether the page is being left.
async function act(form, submitter) {
  const { said, undo, go } = await (await post(form, submitter)).json();
  if (go) return leave(go, said, undo), true;
  const undone = new FormData(form).get("id");
  if (undo) rowOfCorrection.set(undo, form.closest(".row")?.id);
  form.reset();
  form.closest(":popover-open")?.hidePopover();
  // What the page showed may be gone, as a topic is when its new name is undone.
  await refresh().catch((error) => error.status === 404 && leave(`${root}/`, said));
  returnTo(rowOfCorrection.get(undone)); // so that the key that was meant can follow
  toast(said, undo);
  return false;
}

async function visit(form) {
  const address = `${form.action}?${new URLSearchParams(new FormData(form))}`;
  await request(address);
  leave(address);
  return true;
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  const send = form.method === "post" ? act : form.querySelector("input[required]") && visit;
  if (!send || form.matches("[data-chat]")) return;
  event.preventDefault();
  if (form.matches("[data-busy]")) return;
  form.querySelector(".refusal")?.remove();
  form.toggleAttribute("data-busy", true);
  const isLeaving = await send(form, submitter).catch((error) => refuse(form, error.message));
  form.toggleAttribute("data-busy", isLeaving === true);
});

// The second click of a double one may land on whatever has taken the button's place.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("form button, .chip, .row .title")) event.preventDefault();
});

// Each key changes a closed list. Were it sent then, the rest of the name would be taken for commands.
const filterOf = (field) => (field.form?.matches("[data-on-change]") ? field.form : null);
let [isTyping, unsent] = [false, null];

document.addEventListener("keydown", ({ target, key }) => {
  isTyping = target.matches("select") && key !== "Enter";
  if (key === "Escape") unsent?.reset(), (unsent = null);
  if (key === "Enter") unsent?.requestSubmit();
}, true);
for (const type of ["keyup", "pointerdown"]) document.addEventListener(type, () => (isTyping = false));
document.addEventListener("focusout", () => unsent?.requestSubmit());

document.addEventListener("change", ({ target }) => {
  unsent = isTyping ? filterOf(target) : null;
  if (!isTyping) filterOf(target)?.requestSubmit();
});

addEventListener("pageshow", () => {
  for (const form of document.querySelectorAll("[data-busy]")) form.removeAttribute("data-busy");
});
