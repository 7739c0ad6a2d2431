// Building elements. Users' text only ever becomes text nodes, never markup.

const byId = (id) => document.getElementById(id);
const settings = JSON.parse(byId("data").textContent);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  fill(node, children);
  return node;
}

/** Children may come in lists, and what is false or missing is left out. */
function fill(node, children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) node.append(child);
}

const button = (label, onclick, properties = {}) =>
  element("button", { type: "button", onclick, ...properties }, label);
const row = (...children) => element("div", { className: "row" }, children);
const quiet = (...children) => element("p", { className: "quiet" }, children);
const aside = (text) => element("span", { className: "quiet" }, text);
const heading = (text) => element("h3", {}, text);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const percent = (score) => (typeof score === "number" ? `${Math.round(100 * score) || "<1"}%` : "");

function table(columns, rows) {
  const line = (tag, cells) =>
    element(
      "tr",
      {},
      cells.map((cell) => element(tag, {}, cell)),
    );
  return element(
    "table",
    {},
    line("th", columns),
    rows.map((cells) => line("td", cells)),
  );
}

/** How far the reader has expanded each list that has a key, so that it is drawn again as it was. */
const expanded = new Map();

/** A list that draws its items some at a time. */
function longList(items, draw, step, first = step, key = null) {
  const list = element("ul", {});
  let drawn = 0;
  function extend(count) {
    for (const item of items.slice(drawn, (drawn += count))) list.append(element("li", {}, draw(item)));
    if (drawn >= items.length) return;
    const more = element(
      "li",
      {},
      button(`${counted(items.length - drawn, "other")}…`, showMore, { className: "item" }),
    );
    list.append(more);
  }
  function showMore() {
    const place = drawn;
    list.lastChild.remove();
    extend(step);
    if (key) expanded.set(key, drawn);
    list.children[place].querySelector("input, button")?.focus();
  }
  extend(Math.max(first, expanded.get(key) ?? 0));
  return list;
}

function say(message, isAlarm = false) {
  Object.assign(byId("status"), { textContent: message, className: isAlarm ? "alarm" : "quiet" });
  if (isAlarm) byId("status").scrollIntoView({ block: "nearest" });
}

/** A route's address, with the page's own query, which holds a review's token. */
function addressOf(route, parameters = {}) {
  return `${route}?${new URLSearchParams({ ...Object.fromEntries(new URLSearchParams(location.search)), ...parameters })}`;
}

/** The server's answer. A refusal is thrown, with its reason and its status. With no answer, there is no status. */
async function ask(address, body, signal) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const unanswered = () => Promise.reject(new Error("The server did not answer. Is it still running?"));
  const response = await fetch(address, { ...post, signal }).catch(unanswered);
  if (response.ok) return response.json().catch(unanswered);
  const answer = await response.json().catch(() => ({ detail: `the server answered with status ${response.status}` }));
  throw Object.assign(new Error(`${answer.detail[0].toUpperCase()}${answer.detail.slice(1)}.`), {
    status: response.status,
  });
}

function save(name, href) {
  element("a", { href, download: name }).click();
}
