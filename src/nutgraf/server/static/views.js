// An answer as DOM nodes. A document's text only ever enters the page as text nodes.

const PARAGRAPH_BREAK = /\n\s*\n/;
const MAX_BARS = 120;

/** The document as headings and paragraphs, with the chosen sentences marked. */
export function documentView({ document: source, sentences }) {
  const chosen = new Set(sentences.map((sentence) => sentence.index));
  const pieces = [
    ...source.spans.map(([start, end], index) => ({ start, end, index })),
    ...source.headings.map(([start, end]) => ({ start, end, isHeading: true })),
  ].sort((a, b) => a.start - b.start);

  const view = new DocumentFragment();
  const readTo = codePointReader(source.text);
  let paragraph = null;
  const write = (content) => {
    paragraph ??= view.appendChild(element("p", { dir: "auto" }));
    paragraph.append(content);
  };
  const writeGap = (gap) => {
    gap.split(PARAGRAPH_BREAK).forEach((part, position) => {
      if (position > 0) paragraph = null;
      if (paragraph || part.trim()) write(part);
    });
  };

  for (const { start, end, index, isHeading } of pieces) {
    writeGap(readTo(start));
    const text = unwrap(readTo(end));
    if (isHeading) {
      view.append(element("h3", { dir: "auto", textContent: text }));
      paragraph = null;
    } else if (chosen.has(index)) {
      write(element("mark", { id: `sentence-${index}`, tabIndex: -1, textContent: text }));
    } else {
      write(text);
    }
  }
  writeGap(readTo(Infinity));
  return view;
}

/** A list item for each chosen sentence, linked to its mark. */
export function summaryView({ sentences }) {
  return sentences.map(({ index, text, page }) => {
    const link = element("a", { href: `#sentence-${index}`, textContent: unwrap(text) });
    if (page) link.dataset.page = page;
    const item = element("li", { dir: "auto" });
    item.append(link);
    return item;
  });
}

/** Bars in a unit square. In a long document each bar is the best of a run of sentences. */
export function scoresView({ document: { scores }, sentences }) {
  const runLength = Math.ceil(scores.length / MAX_BARS);
  const heights = [];
  for (let start = 0; start < scores.length; start += runLength) {
    heights.push(Math.max(...scores.slice(start, start + runLength)));
  }
  const chosen = new Set(sentences.map(({ index }) => Math.floor(index / runLength)));
  const tallest = Math.max(...heights) || 1;
  const step = 1 / heights.length;
  return heights.map((score, position) => {
    const bar = document.createElementNS("http://www.w3.org/2000/svg", "rect");
    const height = Math.max(score / tallest, 0.06);
    const box = { x: (position + 0.1) * step, y: 1 - height, width: 0.8 * step, height };
    for (const side of Object.entries(box)) bar.setAttribute(...side);
    bar.classList.toggle("chosen", chosen.has(position));
    return bar;
  });
}

/** Read forwards by the server's offsets, which count code points where JavaScript counts UTF-16. */
function codePointReader(text) {
  let codePoint = 0;
  let unit = 0;
  return (offset) => {
    const start = unit;
    for (; codePoint < offset && unit < text.length; codePoint++) {
      unit += text.codePointAt(unit) > 0xffff ? 2 : 1;
    }
    return text.slice(start, unit);
  };
}

function unwrap(sentence) {
  return sentence.replace(/\s+/g, " ");
}

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}
