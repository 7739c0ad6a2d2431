// A record of the JSON Lines, prepared for showing. The record itself stays as it came, for download.

const COLOURS = ["#2f7ed8", "#f28e1c", "#2ca02c", "#e0304a", "#9057e0", "#d4c000", "#12b5b5", "#8c6444", "#f060c8"];
const NEIGHBOURS = 12;
const CONTEXT = 32;

class Doc {
  /** From what comes with a page that cannot change it. */
  static fromLine({ id, line, ...people }, number) {
    return Object.assign(new Doc({ ...JSON.parse(line), id }, number, people), { line });
  }

  constructor(record, number, { identities, connections }, former) {
    Object.assign(this, { record, number, connections, former: former?.colours });
    this.title = record.id === null || record.id === "-" ? `Document ${number + 1}` : String(record.id);
    const links = new Map(record.chains.map((chain) => [chain.id, chain]));
    const chains = new Map();
    this.mentions = record.mentions.map((mention, index) => ({ ...mention, index, doc: this }));
    for (const mention of this.mentions) mention.identity = identities[mention.index];
    this.mentions.sort((a, b) => a.start - b.start || b.end - a.end);
    for (const mention of this.mentions) {
      const id = mention.chain ?? `lone ${mention.index}`;
      if (!chains.has(id)) chains.set(id, { id, link: links.get(id) ?? mention, mentions: [] });
      mention.group = chains.get(id);
      mention.group.mentions.push(mention);
    }
    this.chains = [...chains.values()];
    this.hasStructure = Boolean(record.components?.length) || this.mentions.some(({ intended }) => intended);
  }

  /** Offsets count code points, which a string's indices do only if it has no surrogates. */
  get characters() {
    return (this._characters ??= /[\ud800-\udfff]/.test(this.record.text)
      ? Array.from(this.record.text)
      : this.record.text);
  }

  slice(start, end) {
    const part = this.characters.slice(Math.max(start, 0), end);
    return typeof part === "string" ? part : part.join("");
  }

  get colours() {
    return (this._colours ??= chooseColours(this.mentions, this.former));
  }

  pageOf({ start }) {
    const { pages } = this.record;
    return Array.isArray(pages) ? pages.findLastIndex((page) => page?.[0] <= start) + 1 : 0;
  }
}

/** Each chain takes the colour that is least seen near its mentions, and keeps it through corrections. */
function chooseColours(mentions, former = new Map()) {
  const marked = mentions.filter(({ group, entity }) => group.mentions.length > 1 || entity);
  const colours = new Map(
    marked.filter(({ group }) => former.has(group.id)).map(({ group }) => [group.id, former.get(group.id)]),
  );
  const places = Map.groupBy(marked.keys(), (place) => marked[place].group.id);
  for (const [id, own] of [...places].sort((a, b) => b[1].length - a[1].length)) {
    if (colours.has(id)) continue;
    const crowding = new Map(COLOURS.map((colour) => [colour, 0]));
    for (const place of own) {
      for (let step = -NEIGHBOURS; step <= NEIGHBOURS; step++) {
        const colour = colours.get(marked[place + step]?.group.id);
        if (colour) crowding.set(colour, crowding.get(colour) + 4 ** -Math.abs(step));
      }
    }
    colours.set(
      id,
      COLOURS.reduce((best, colour) => (crowding.get(colour) < crowding.get(best) ? colour : best)),
    );
  }
  return colours;
}

const nameOf = (link) => (link?.entity ? (link.name ?? link.entity) : "No entity");
const labelOf = (chain) => chain.link.label ?? chain.mentions[0].text;
const typeOf = ({ type, intended }) => [type, intended].filter(Boolean).join(" → ");
const folded = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[‘’ʼ]/g, "'").replace(/[“”]/g, '"').toLowerCase();

function inContext({ doc, start, end }) {
  const tidy = (text) => text.replace(/\s+/g, " ");
  const before = tidy(doc.slice(start - CONTEXT, start)).replace(
    start > CONTEXT ? /^\S* / : /^ /,
    start > CONTEXT ? "… " : "",
  );
  const after = tidy(doc.slice(end, end + CONTEXT)).replace(
    end + CONTEXT < doc.characters.length ? / \S*$/ : /$^/,
    " …",
  );
  return element("span", {}, before, element("b", {}, tidy(doc.slice(start, end))), after);
}
