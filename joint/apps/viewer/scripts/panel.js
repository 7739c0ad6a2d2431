// What the panel says of the chosen mention.

function entityLink(link) {
  const isWebAddress = /^https?:\/\//i.test(link?.url ?? "");
  const url = isWebAddress
    ? link.url
    : link?.wikidata && `https://www.wikidata.org/wiki/${encodeURIComponent(link.wikidata)}`;
  return link?.entity && url
    ? element("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, nameOf(link))
    : nameOf(link);
}

/** Its chain's link, unless it has one of its own. */
const linkOf = (mention) => (mention.entity === mention.group.link.entity ? mention.group.link : mention);
const candidatesOf = ({ group: { link } }) =>
  [link, ...(link.candidates ?? [])].filter((candidate) => candidate.entity);

function verdict(mention) {
  const link = linkOf(mention);
  const [best, second] = candidatesOf(mention);
  if (mention.group.mentions.some(({ confirmed }) => confirmed)) return "Confirmed by a person.";
  if (link.entity) return percent(link.score) && `The model is ${percent(link.score)} sure of this link.`;
  if (typeof link.score !== "number") return "";
  if (!best || best.score <= link.score)
    return `The model is ${percent(link.score)} sure that the KB has nothing to link it to.`;
  const cause = second?.score > best.score / 2.5 ? `too close to ${nameOf(second)}` : "not sure enough for a link";
  return `${nameOf(best)} leads with ${percent(best.score)}, which is ${cause}. The chance that none fits is ${percent(link.score)}.`;
}

function summary(mention) {
  const link = linkOf(mention);
  const page = mention.doc.pageOf(mention);
  const facts = [link.entity ?? labelOf(mention.group), typeOf(mention), page && `page ${page}`];
  const close = button("Close", viewer.close, { id: "close" });
  return [
    row(element("h2", { className: "grow" }, entityLink(link)), close),
    quiet(facts.filter(Boolean).join(" · ")),
    link.description && element("p", {}, link.description),
    element("p", {}, verdict(mention)),
  ];
}

function stepper(mention) {
  const trail = viewer.trailOf(mention);
  const disabled = trail.length === 1;
  return row(
    button("Previous", () => viewer.step(-1), { id: "previous", disabled }),
    button("Next", () => viewer.step(1), { id: "next", disabled }),
    element("span", { className: "quiet" }, `${trail.indexOf(mention) + 1} of ${counted(trail.length, "mention")}`),
  );
}

function candidateTable(mention) {
  const { mentions } = mention.doc.record;
  const isExplained = mention.doc.record.chains.some((chain) => chain.found_by?.length);
  const finders = ({ found_by: indices = [] }) =>
    [...new Set(indices.map((index) => mentions[index]?.text))].join(", ") || (isExplained && "a nearby chain");
  const rows = candidatesOf(mention).map((each) => [entityLink(each), percent(each.score), finders(each)]);
  return rows.length > 0 && [heading("Candidates"), table(["Entity", "Chance", "Brought by"], rows)];
}

/** `control` may put something before each. */
function chainList(mention, control = () => null) {
  const { mentions } = mention.group;
  const aside = (each) =>
    (each.entity !== mention.entity && ` → ${nameOf(each)}`) ||
    (each.alone &&
      each.alone.entity !== each.entity &&
      ` (alone: ${nameOf(each.alone)}, ${percent(each.alone.score)})`);
  const draw = (each) => {
    const words = element("span", {}, inContext(each), element("span", { className: "quiet" }, aside(each)));
    return [control(each), item(words, "", () => viewer.choose(each), each === mention, `mention-${each.index}`)];
  };
  return [heading(`Its chain: ${counted(mentions.length, "mention")}`), longList(mentions, draw, 50, 20)];
}
