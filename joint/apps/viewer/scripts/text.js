// A document's text with its marks. They are drawn a block at a time, as it comes into view, so a book stays quick.

const BLOCK = 2000;
const RIGHT_TO_LEFT = /[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/gu;

const codePoints = (text) => Array.from(text).length;

/** That of most letters, not of the first. */
function directionOf(text, otherwise) {
  const against = text.match(RIGHT_TO_LEFT)?.length ?? 0;
  if (!against) return /\p{L}/u.test(text) ? "ltr" : otherwise;
  return 2 * against > text.match(/\p{L}/gu)?.length ? "rtl" : "ltr";
}

/** Runs of lines with one direction. Only a line of several blocks' length is cut. */
function blocksOf(text) {
  const blocks = [];
  let start = 0;
  for (const [piece] of text.matchAll(/[^\n]{0,12000}(?:\n|$)|[^\n]{1,11999}[.!?] |[^\n]{1,11999} |[^\n]{12000}/gu)) {
    const last = blocks.at(-1);
    const [end, dir] = [start + codePoints(piece), directionOf(piece, last?.dir ?? "ltr")];
    if (last && last.dir === dir && (last.end - last.start < BLOCK || !piece)) last.end = end;
    else blocks.push({ start, end, dir });
    start = end;
  }
  return blocks;
}

class TextView {
  constructor(doc) {
    this.doc = doc;
    this.blocks = blocksOf(doc.record.text);
    this.node = element("div", { className: "text" });
    this.mentionAt = new WeakMap();
    this.nodesOf = new Map();
    const blockAt = new Map();
    this.observer = new IntersectionObserver(
      (entries) => entries.forEach((entry) => entry.isIntersecting && this.draw(blockAt.get(entry.target))),
      { rootMargin: "100% 0px" },
    );
    for (const block of this.blocks) {
      block.node = this.node.appendChild(element("div", { dir: block.dir }, doc.slice(block.start, block.end)));
      blockAt.set(block.node, block);
      this.observer.observe(block.node);
    }
    this.blocks.slice(0, 3).forEach((block) => this.draw(block));
  }

  /** The same text with other marks. */
  update(doc) {
    Object.assign(this, { doc, nodesOf: new Map(), stop: null });
    for (const block of this.blocks.filter(({ isDrawn }) => isDrawn))
      this.draw(Object.assign(block, { isDrawn: false }));
  }

  /** A mention that crosses the end of another, or of the block, is drawn in pieces. */
  draw(block) {
    if (block.isDrawn) return;
    block.isDrawn = true;
    const { doc } = this;
    const inside = [...doc.mentions, ...(doc.record.components ?? [])].filter(
      (m) => m.start < block.end && block.start < m.end,
    );
    const waiting = inside.toReversed().sort((a, b) => b.start - a.start || a.end - b.end);
    const edges = inside.flatMap(({ start, end }) => [Math.max(start, block.start), Math.min(end, block.end)]);
    const open = [{ node: block.node, mention: { end: Infinity } }];
    block.node.replaceChildren();
    let position = block.start;
    for (const cut of [...new Set([...edges, block.end])].sort((a, b) => a - b)) {
      open.at(-1).node.append(doc.slice(position, cut));
      const firstEnded = open.findIndex(({ mention }) => mention.end <= cut);
      const starting = open.splice(firstEnded < 0 ? open.length : firstEnded).map(({ mention }) => mention);
      while (waiting.at(-1)?.start <= cut) starting.push(waiting.pop());
      for (const mention of starting.filter(({ end }) => Math.min(end, block.end) > cut)) {
        const outer = open.at(-1).node;
        if (outer.role && mention.group) Object.assign(outer, { role: "group", className: `${outer.className} outer` }); // a button may hold no other
        open.push({ node: outer.appendChild(this.mark(mention)), mention });
      }
      position = cut;
    }
  }

  mark(mention) {
    const node = element("span", { className: mention.group ? "mention" : "component" });
    if (this.doc.hasStructure) node.dataset.type = typeOf(mention);
    if (!mention.group) return node;
    const colour = this.doc.colours.get(mention.group.id);
    const title = [typeOf(mention), mention.entity && nameOf(mention)].filter(Boolean).join(" · ");
    Object.assign(node, { role: "button", title, tabIndex: this.stop ? -1 : 0 });
    this.stop ??= node; // the text's one stop for Tab; the arrows do the rest
    node.classList.toggle("coloured", Boolean(colour));
    node.classList.toggle("linked", Boolean(mention.entity));
    node.classList.toggle("confirmed", Boolean(mention.confirmed));
    if (colour) node.style.setProperty("--colour", colour);
    this.mentionAt.set(node, mention);
    this.nodesOf.set(mention, [...(this.nodesOf.get(mention) ?? []), node]);
    this.highlight(node, mention);
    return node;
  }

  highlight(node, mention) {
    node.classList.toggle("chosen", mention.group === this.chosen?.group);
    node.classList.toggle("current", mention === this.chosen);
  }

  choose(chosen) {
    const affected = [...(this.chosen?.group.mentions ?? []), ...(chosen?.group.mentions ?? [])];
    this.chosen = chosen;
    for (const mention of affected) this.nodesOf.get(mention)?.forEach((node) => this.highlight(node, mention));
  }

  blockOf(offset) {
    return this.blocks.findLast(({ start }) => start <= offset);
  }

  reveal(mention, takesFocus) {
    this.draw(this.blockOf(mention.start));
    const [node] = this.nodesOf.get(mention);
    this.stop.tabIndex = -1;
    (this.stop = node).tabIndex = 0;
    if (takesFocus) node.focus({ preventScroll: true });
    const margins = getComputedStyle(document.documentElement);
    const { top, bottom } = node.getBoundingClientRect();
    const [above, below] = [margins.scrollPaddingTop, margins.scrollPaddingBottom].map(parseFloat);
    if (top < above || bottom > innerHeight - below) node.scrollIntoView({ block: "center" });
  }

  /** A selection would not show while the focus is on the hit's button, so the words are highlighted too. */
  select(start, end) {
    const [from, to] = [start, end].map((offset) => this.pointAt(offset));
    getSelection().setBaseAndExtent(...from, ...to);
    const range = getSelection().getRangeAt(0).cloneRange();
    CSS.highlights?.set("hit", new Highlight(range));
    scrollBy(0, range.getBoundingClientRect().top - innerHeight / 3);
  }

  pointAt(offset) {
    const block = this.blockOf(offset);
    this.draw(block);
    const walker = document.createTreeWalker(block.node, NodeFilter.SHOW_TEXT);
    let left = this.doc.slice(block.start, offset).length;
    while (walker.nextNode() && left > walker.currentNode.length) left -= walker.currentNode.length;
    return [walker.currentNode, left];
  }

  /** The offsets of what the reader has selected in the text, if anything. */
  selectedSpan() {
    const selection = getSelection();
    if (selection.isCollapsed || !this.node.contains(selection.getRangeAt(0).commonAncestorContainer)) return null;
    const [selected, before] = [selection.getRangeAt(0), new Range()];
    before.setStart(this.node, 0);
    before.setEnd(selected.startContainer, selected.startOffset);
    const start = codePoints(before.toString());
    return [start, start + codePoints(selected.toString())];
  }
}
