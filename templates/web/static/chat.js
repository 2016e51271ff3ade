// Showing an answer as it is written. The server draws it, and at the end its citations too.
// A search may take the conversation out of the page at any moment, and later put it back, so
// everything here goes through `chat` and nothing through the document.

import { patch } from "./patch.js";
import { pageOf, post, request, root, toast } from "./server.js";

const CUT_SHORT = "The answer was cut short. Ask again.";

async function* eventsOf(reader) {
  let unfinished = "";
  for (let read; !(read = await reader.read()).done; ) {
    const lines = (unfinished + read.value).split("\n");
    unfinished = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function drawn(like, innerHTML) {
  return Object.assign(like.cloneNode(), { innerHTML });
}

// Make a change, and keep its end in view unless the user has scrolled away from there.
function keepingUp(turn, change) {
  const follows = turn.isConnected && turn.getBoundingClientRect().bottom < innerHeight;
  change();
  if (follows) turn.lastElementChild.scrollIntoView({ block: "nearest" });
}

// Resolves to the conversation's new address, or to null if the user stops the answer.
async function follow(response, turn, stop, remarks) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const [answer, progress] = turn.querySelectorAll(".answer, .progress");
  let failure = CUT_SHORT;
  const offerToStop = (ticket) => {
    stop.onclick = async () => {
      failure = null;
      const body = new URLSearchParams({ ticket });
      await request(`${root}/ask/stop`, { method: "POST", body }).catch(() => {});
      reader.cancel();
    };
  };
  try {
    for await (const event of eventsOf(reader)) {
      if (event.ticket) offerToStop(event.ticket);
      if (event.progress) progress.textContent = `${event.progress}…`;
      if (event.html) keepingUp(turn, () => patch(answer, drawn(answer, event.html)));
      if (event.remark) remarks.push(element("p", { className: "quiet", textContent: event.remark }));
      if (event.error) failure &&= event.error;
      if (event.address) return root + event.address;
    }
  } catch {
    // The connection broke.
  }
  if (failure) throw new Error(failure);
  return null;
}

// The form stays as it is, with whatever has been typed into it meanwhile.
async function show(chat, turn, address, remarks) {
  const page = await pageOf(await request(address));
  const latest = page.getElementById("latest");
  if (!latest) throw new Error("The answer was erased, since one of its sources has been forgotten.");
  chat.querySelector("#latest")?.removeAttribute("id");
  chat.querySelector(".start")?.remove();
  chat.querySelector("header").replaceWith(page.querySelector("#chat header"));
  chat.querySelector("[name=turns]").value = page.querySelector("[name=turns]").value;
  chat.querySelector(".asking [name=question]").placeholder = "Ask a follow-up";
  latest.append(...remarks);
  const { top } = turn.getBoundingClientRect();
  const isWatched = turn.isConnected && top > 0 && top < innerHeight;
  turn.replaceWith(latest);
  if (isWatched) latest.scrollIntoView({ block: "nearest" }); // it has grown by its sources
  chat.dataset.address = address;
  keepAddress();
}

function keepAddress() {
  const address = document.getElementById("chat")?.dataset.address;
  if (address) history.replaceState(history.state, "", address);
}

function setWriting(chat, isWriting) {
  chat.classList.toggle("busy", isWriting);
  chat.querySelector(".stop").hidden = !isWriting;
}

// After the search's own listener, which puts the conversation back.
addEventListener("popstate", () => setTimeout(keepAddress));

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("[data-chat]")) return;
  event.preventDefault();
  const chat = form.closest("#chat");
  if (chat.matches(".busy")) return toast("Wait for this answer, or stop it.");
  const question = new FormData(form, event.submitter).get("question");
  const turn = element("section", { className: "turn" });
  turn.append(
    element("h2", { textContent: question, dir: "auto" }),
    element("div", { className: "answer writing", dir: "auto" }),
    element("p", { className: "quiet progress" }),
  );
  chat.querySelector("#turns").append(turn);
  setWriting(chat, true);
  turn.scrollIntoView({ block: "nearest" });
  const response = post(form, event.submitter);
  const box = chat.querySelector(".asking [name=question]");
  box.value = "";
  box.focus({ preventScroll: true });
  try {
    const remarks = [];
    const address = await follow(await response, turn, chat.querySelector(".stop"), remarks);
    if (address) await show(chat, turn, address, remarks);
  } catch (error) {
    toast(error.message);
  }
  if (turn.parentNode) box.value ||= question; // it got no answer
  turn.remove();
  setWriting(chat, false);
});
