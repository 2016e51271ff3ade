// Keeping the page true: after an action, and when the timeline grows.

import { patch } from "./patch.js";
import { keepingPlace } from "./place.js";
import { pageOf, request, root } from "./server.js";

const PACE_MS = 1000; // a backlog appends many entries a second
const RECONNECT_MS = 5000;
const main = document.getElementById("main");
const today = () => new Date().toDateString();
let [asked, shown, shownOn] = [0, 0, today()];

export async function refresh(isWanted = () => true) {
  const [turn, address] = [++asked, location.pathname + location.search];
  const fresh = await pageOf(await request(address));
  // A search may have taken the page's place meanwhile.
  if (!isWanted() || turn < shown || address !== location.pathname + location.search) return;
  [shown, shownOn] = [turn, today()];
  document.title = fresh.title;
  keepingPlace(() => patch(main, fresh.getElementById("main")));
  document.dispatchEvent(new Event("refreshed"));
}

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// A try that is put off appends nothing, so while one is under way the page looks for itself.
async function hasChanged() {
  if (main.querySelector("[data-trying]")) return true;
  const { position } = main.dataset;
  const latest = await (await request(`${root}/changes?after=${position}`)).text();
  return latest !== main.dataset.position || shownOn !== today();
}

// A hidden tab holds no request open, since a browser allows only six to one server.
const follows = () => !document.hidden && main.querySelector("[data-follows], [data-trying]");

// A form that is being sent refreshes the page itself. Shown sooner, its button would look ready.
const isIdle = () => !main.querySelector("[data-busy]");

async function listen() {
  for (;;) {
    await pause(PACE_MS);
    try {
      if (follows() && (await hasChanged()) && follows()) await refresh(isIdle);
    } catch {
      await pause(RECONNECT_MS); // nobody asked for this request, so its failure gets no message
    }
  }
}

listen();
