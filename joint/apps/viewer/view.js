// Users' text only ever becomes text nodes, never markup.
"use strict";

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child || child === 0) node.append(child);
  return node;
}

function table(columns, rows) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  return element("table", {}, row("th", columns), ...rows.map((cells) => row("td", cells)));
}

const probability = (link) => link?.score?.toFixed(2) ?? "";
const isWebAddress = (url) => /^https?:\/\//i.test(url ?? "");

function entityName(link) {
  if (!link?.entity) return "NIL";
  const name = link.name ?? link.entity;
  const url = isWebAddress(link.url) ? link.url : link.wikidata && `https://www.wikidata.org/wiki/${link.wikidata}`;
  return url ? element("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, name) : name;
}

function groupByChain(doc) {
  const chains = new Map(doc.chains.map((chain) => [chain.id, chain]));
  const groups = new Map();
  for (const mention of doc.mentions) {
    const key = mention.chain ?? mention;
    if (!groups.has(key)) groups.set(key, { link: chains.get(key) ?? mention, mentions: [], nodes: [] });
    mention.group = groups.get(key);
    mention.group.mentions.push(mention);
  }
  const coloured = [...groups.values()].filter((group) => group.mentions.length > 1 || group.link.entity);
  coloured.forEach((group, number) => (group.hue = (210 + number * 137.5) % 360)); // the golden angle
}

const typeLabel = ({ type, intended }) => [type, intended].filter(Boolean).join(" → ");

function mentionNode(mention, choose) {
  const { group } = mention;
  if (!group) return element("span", { className: "component" });
  const title = [typeLabel(mention), mention.name ?? mention.entity].filter(Boolean).join(" · ");
  const node = element("span", { className: "mention", tabIndex: 0, role: "button", title });
  node.classList.toggle("coloured", "hue" in group);
  node.classList.toggle("linked", Boolean(mention.entity));
  node.style.setProperty("--hue", group.hue ?? 0);
  node.onclick = node.onkeydown = (event) => {
    if (event.type === "keydown" && event.key !== "Enter") return;
    event.stopPropagation();
    choose(group);
  };
  group.nodes.push(node);
  return node;
}

// A mention that crosses the end of another is drawn in two pieces.
function markedText(doc, choose) {
  const characters = Array.from(doc.text); // offsets count code points
  const waiting = [...doc.mentions, ...(doc.components ?? [])].reverse().sort((a, b) => b.start - a.start || a.end - b.end);
  const hasStructure = doc.components?.length || doc.mentions.some(({ intended }) => intended);
  const cuts = new Set([characters.length, ...waiting.flatMap((mention) => [mention.start, mention.end])]);
  const open = [{ node: element("div", { className: "text", dir: "auto" }), mention: { end: Infinity } }];
  let position = 0;
  for (const cut of [...cuts].sort((a, b) => a - b)) {
    open.at(-1).node.append(characters.slice(position, cut).join(""));
    const firstEnded = open.findIndex(({ mention }) => mention.end <= cut);
    const starting = open.splice(firstEnded < 0 ? open.length : firstEnded).map(({ mention }) => mention);
    while (waiting.at(-1)?.start === cut) starting.push(waiting.pop());
    for (const mention of starting.filter(({ end }) => end > cut)) {
      open.push({ node: open.at(-1).node.appendChild(mentionNode(mention, choose)), mention });
      if (hasStructure) open.at(-1).node.dataset.type = typeLabel(mention);
    }
    position = cut;
  }
  return open[0].node;
}

function details(doc, { link, mentions }) {
  const finders = (candidate) =>
    [...new Set((candidate.found_by ?? []).map((index) => doc.mentions[index]?.text))].join(", ") || "a nearby chain";
  const candidates = [link, ...(link.candidates ?? [])].filter((candidate) => candidate.entity);
  const isExplained = doc.chains.some((chain) => chain.found_by?.length) || doc.mentions.some(({ alone }) => alone);
  const facts = [link.entity, typeLabel(mentions[0]), probability(link)];
  const parts = [
    element("h2", {}, entityName(link)),
    element("p", { className: "quiet" }, facts.filter(Boolean).join(" · ")),
    element("p", {}, link.description),
  ];
  if (!isExplained) return [...parts, table(["Mention", "Link"], mentions.map((m) => [m.text, entityName(m)]))];
  if (candidates.length) {
    const rows = candidates.map((candidate) => [entityName(candidate), probability(candidate), finders(candidate)]);
    parts.push(element("h3", {}, "Candidates"), table(["Entity", "p", "Brought by"], rows));
  }
  const rows = mentions.map((mention) => [mention.text, probability(mention.alone), entityName(mention.alone)]);
  return [...parts, element("h3", {}, "Each mention alone"), table(["Mention", "p", "Would link to"], rows)];
}

function view(doc) {
  const hint = doc.mentions.length ? "Choose a mention to see its chain." : "No mentions.";
  const panel = element("aside", { ariaLive: "polite" }, element("p", { className: "quiet" }, hint));
  let chosen = [];
  function choose(group) {
    for (const node of chosen) node.classList.remove("chosen");
    for (const node of (chosen = group.nodes)) node.classList.add("chosen");
    panel.replaceChildren(...details(doc, group));
  }
  groupByChain(doc);
  const title = doc.id !== null && doc.id !== "-" && element("h2", {}, String(doc.id));
  return element("section", {}, title, markedText(doc, choose), panel);
}

const data = JSON.parse(document.getElementById("data").textContent);
const [form, main, message] = ["form", "main", "output"].map((tag) => document.querySelector(tag));
for (const doc of data.documents) main.append(view(doc));

form.hidden = !data.hasForm;
form.onsubmit = async (event) => {
  event.preventDefault();
  message.value = "Linking…";
  try {
    const body = JSON.stringify({ text: form.querySelector("textarea").value });
    const response = await fetch("link", { method: "POST", headers: { "Content-Type": "application/json" }, body });
    const answer = await response.json().catch(() => ({ detail: response.statusText }));
    if (response.ok) main.replaceChildren(view(answer));
    message.value = response.ok ? "" : answer.detail;
  } catch {
    message.value = "The server did not answer.";
  }
};
