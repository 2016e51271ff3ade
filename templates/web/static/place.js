// The user's place: which row is marked, what is on screen, and the way from the reader back to it.

const ROWS = "main .row";
const STEADY = `${ROWS}, .prose > *`;

const recall = (name) => JSON.parse(sessionStorage.getItem(name));
const remember = (name, value) => sessionStorage.setItem(name, JSON.stringify(value));
const here = () => location.pathname + location.search;
const rows = () => [...document.querySelectorAll(ROWS)].filter((row) => row.checkVisibility());
const marked = () => document.querySelector(`${ROWS}[data-marked]`);
const outwards = (list, at) => [...list.slice(at), ...list.slice(0, at).reverse()];

export function isOnScreen(element) {
  const bars = [...document.querySelectorAll(".bar, .bulk")].filter((bar) => !bar.contains(element));
  const covered = Math.max(0, ...bars.map((bar) => bar.getBoundingClientRect().bottom));
  const { top, bottom, height } = element.getBoundingClientRect();
  const least = Math.min(height / 2, 32);
  return height > 0 && bottom - least >= covered && top + least <= innerHeight;
}

// The row that keys act on.
export function currentRow() {
  const row = marked();
  return row && isOnScreen(row) ? row : null;
}

function mark(row) {
  marked()?.removeAttribute("data-marked");
  row?.setAttribute("data-marked", "");
  remember(`place ${here()}`, row?.id ?? null);
}

export function focusRow(row = marked()) {
  row?.querySelector(".title").focus({ preventScroll: true });
}

export function move(step) {
  const [all, row] = [rows(), currentRow()];
  const next = row ? all[all.indexOf(row) + step] : all.find(isOnScreen);
  if (!next && row && step > 0) return document.querySelector("a[rel=next]")?.focus();
  mark(next ?? row);
  focusRow();
  next?.scrollIntoView({ block: "nearest" });
}

// Change the page. What the user is looking at stays put, and a marked row that goes hands on its mark.
export function keepingPlace(change) {
  const [before, row] = [rows(), currentRow()];
  const seen = [row, ...document.querySelectorAll(STEADY)].filter((each) => each && isOnScreen(each));
  const tops = new Map(seen.map((each) => [each, each.getBoundingClientRect().top]));
  change();
  const anchor = seen.find((each) => each.isConnected);
  const shift = anchor && anchor.getBoundingClientRect().top - tops.get(anchor);
  // At the top of a list, what is new is let in. Even a scroll by nothing would stop the user's own.
  if (shift && scrollY > 0) scrollBy(0, shift);
  if (row && !row.isConnected) mark(outwards(before, before.indexOf(row)).find((each) => each.isConnected));
  if (document.activeElement === document.body) focusRow();
}

// Safari gives a button no focus when it is clicked, so the pointer is followed too.
for (const type of ["focusin", "pointerdown"]) {
  document.addEventListener(type, ({ target }) => target.closest?.(ROWS) && mark(target.closest(ROWS)));
}

document.addEventListener("click", ({ target }) => {
  if (!target.closest(`${ROWS} .title`)) return;
  const stops = rows().map((row) => [row.id, row.querySelector(".title").getAttribute("href")]);
  remember("trail", { list: here(), stops, at: rows().indexOf(target.closest(ROWS)) });
});

// In the reader, lead back to the list that it was opened from, and along it.
function showTrail() {
  const [links, trail] = [document.getElementById("trail"), recall("trail")];
  const isThis = ([, address] = []) => address && location.pathname.endsWith(address);
  if (!links || !trail) return;
  const at = isThis(trail.stops[trail.at]) ? trail.at : trail.stops.findIndex(isThis);
  if (at < 0) return;
  remember(`place ${trail.list}`, trail.stops[at][0]);
  links.querySelector(".back").href = `${trail.list}#${trail.stops[at][0]}`;
  for (const [name, step] of [["previous", -1], ["next", 1]]) {
    const [link, stop] = [links.querySelector(`.${name}`), trail.stops[at + step]];
    if (stop) Object.assign(link, { hidden: false, href: stop[1] });
    link.onclick = (event) => {
      event.preventDefault();
      remember("trail", { ...trail, at: at + step });
      location.replace(link.href); // so that the browser's Back also leads to the list
    };
  }
}

// Go to the first of these rows that is there.
export function returnTo(...ids) {
  const all = new Map(rows().map((row) => [row.id, row]));
  const row = all.get(ids.find((id) => all.has(id)));
  if (!row) return false;
  mark(row);
  focusRow();
  if (!isOnScreen(row)) row.scrollIntoView({ block: "center" });
  return true;
}

// An item that was finished or deleted in the reader may have left the list, so its neighbours stand in.
function restorePlace() {
  showTrail();
  const [id, trail] = [location.hash.slice(1) || recall(`place ${here()}`), recall("trail")];
  const ids = trail?.list === here() ? trail.stops.map(([each]) => each) : [];
  const nearest = ids.includes(id) ? outwards(ids, ids.indexOf(id)) : [id];
  if (returnTo(...nearest) && location.hash) history.replaceState(null, "", here());
}

addEventListener("pageshow", ({ persisted }) => {
  const isReturn = persisted || performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  if (!isReturn) sessionStorage.removeItem(`place ${here()}`);
  requestAnimationFrame(restorePlace); // once the browser has scrolled
});
