// Draws the cards and links, and moves the view.
const SHAPES = {
  open: d3.symbolCircle, supported: d3.symbolDiamond2, verified: d3.symbolStar, refuted: d3.symbolCross,
  contested: d3.symbolTriangle, stale: d3.symbolSquare, retracted: d3.symbolWye,
  defect: d3.symbolDiamond2, cleared: d3.symbolStar, dismissed: d3.symbolSquare,
};
const READABLE = 0.72; // the least zoom at which a card can be read

// visible spells out the characters that would hide or reorder text.
function visible(text) {
  return (text ?? "").replace(/\r\n/g, "\n").replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069]/g,
    c => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));
}

const shapePath = status => status === "refuted"
  ? "M-5-3L-3-5L0-2L3-5L5-3L2 0L5 3L3 5L0 2L-3 5L-5 3L-2 0z"
  : d3.symbol(SHAPES[status] ?? SHAPES.open, 64)();

function glyph(parent, status) {
  return parent.append("path").attr("class", status === "open" ? "glyph hollow" : "glyph").attr("d", shapePath(status));
}

function icon(parent, status) {
  glyph(parent.append("svg").attr("class", "icon").attr("viewBox", "-7 -7 14 14").attr("aria-hidden", true), status);
}

const ruler = document.createElement("canvas").getContext("2d");

// wrap breaks text into at most count lines of the given width.
function wrap(text, size, width, count) {
  ruler.font = `${size}px system-ui, -apple-system, "Segoe UI", Roboto, sans-serif`;
  let rest = Array.from(visible(text.slice(0, 400)).replaceAll("`", "").replace(/\s+/g, " ").trim());
  const lines = [];
  while (rest.length && lines.length < count) {
    const last = lines.length === count - 1;
    let end = 0;
    for (let used = 0; end < rest.length && (used += advance(size, rest[end])) <= width;) end++;
    if (end < rest.length && !last && rest.lastIndexOf(" ", end) > end / 4) end = rest.lastIndexOf(" ", end);
    lines.push(end < rest.length && last ? rest.slice(0, end - 2).join("").trimEnd() + "…" : rest.slice(0, end).join(""));
    rest = rest.slice(rest[end] === " " ? end + 1 : end);
  }
  return lines;
}

const advances = new Map();
function advance(size, character) {
  const key = size + character;
  if (!advances.has(key)) advances.set(key, ruler.measureText(character).width);
  return advances.get(key);
}

function linkPath({ source, target, lanes }) {
  const middle = CARD.height / 2;
  let x = source.x + CARD.width, y = source.y + middle, path = `M${x},${y}`;
  for (const next of [...lanes, target]) {
    const bend = Math.max(20, Math.min(120, Math.abs(next.x - x) / 2));
    path += `C${x + bend},${y} ${next.x - bend},${next.y + middle} ${next.x},${next.y + middle}`;
    [x, y] = [next.x + CARD.width, next.y + middle];
    if (next !== target) path += `H${x}`;
  }
  return path;
}

// stubPath draws only the ends of a distant link.
function stubPath({ source, target }) {
  return `M${source.x + CARD.width},${source.y + CARD.height / 2}h18M${target.x - 22},${target.y + CARD.height / 2}h22`;
}

function drawCard(node) {
  const height = node.brief ? CARD.brief : CARD.height, pad = 10, inner = CARD.width - 2 * pad;
  const card = d3.select(this).attr("transform", `translate(${node.x},${node.y + (CARD.height - height) / 2})`).classed("brief", node.brief);
  const text = (name, x, y, words) => card.append("text").attr("class", name).attr("x", x).attr("y", y).text(words);
  card.append("rect").attr("class", "card").attr("width", CARD.width).attr("height", height).attr("rx", 8);
  glyph(card, node.status).attr("transform", "translate(15,14)");
  text("type", 26, 18, node.type.replaceAll("_", " ").toUpperCase());
  if (node.confidence !== undefined) text("figure", CARD.width - pad, 18, node.confidence.toFixed(2));
  if (node.brief) return text("words", pad, 34, wrap(node.label, 12, inner, 1)[0]);
  wrap(node.text, 12, inner, node.label ? 2 : 3).forEach((line, i) => text("words", pad, 37 + 15 * i, line));
  if (node.label) text("label", pad, 69, wrap(node.label, 10.5, inner, 1)[0]);
}

function drawGraph(nodes, links, onSelect) {
  const svg = d3.select("#graph"), scene = svg.append("g");
  const lines = scene.append("g").attr("aria-hidden", true).selectAll("path").data(links).join("path")
    .attr("class", l => l.distant ? "link distant" : "link").attr("d", l => l.distant ? stubPath(l) : linkPath(l));
  const cards = scene.append("g").selectAll("g").data(nodes).join("g")
    .attr("id", n => "node-" + n.index).attr("class", n => "node " + n.status).attr("role", "option")
    .attr("aria-label", n => `${n.type}, ${n.status}: ${n.text.slice(0, 200)}`)
    .on("click", (_, n) => onSelect(n)).each(drawCard);
  const cardOf = node => d3.select("#node-" + node.index);

  const zoom = d3.zoom().scaleExtent([0.01, 2.5]).on("zoom", ({ transform }) => {
    scene.attr("transform", transform).classed("far", transform.k < 0.3);
  });
  svg.call(zoom).on("dblclick.zoom", null);
  const frame = () => svg.node().getBoundingClientRect();

  // framing returns the view that shows all of some nodes.
  function framing(some) {
    const { width, height } = frame();
    const [left = 0, right = 0] = d3.extent(some, n => n.x), [top = 0, bottom = 0] = d3.extent(some, n => n.y);
    const k = Math.min(1.15, (width - 48) / (right - left + CARD.width), (height - 16) / (bottom - top + CARD.height));
    return d3.zoomIdentity.translate(width / 2, height / 2).scale(k)
      .translate(-(left + right + CARD.width) / 2, -(top + bottom + CARD.height) / 2);
  }

  // reveal moves the view only if the node cannot be read where it is. It then
  // shows the node's whole block, or else the block's width, if that is readable.
  function reveal(node) {
    const { width, height } = frame(), view = d3.zoomTransform(svg.node());
    const [x, y] = view.apply([node.x, node.y]);
    if (view.k >= READABLE && x >= 0 && y >= 0 && x + CARD.width * view.k <= width && y + CARD.height * view.k <= height) return;
    const block = framing(node.block);
    const row = framing(d3.extent(node.block, n => n.x).map(x => ({ x, y: node.y })));
    const alone = d3.zoomIdentity.translate(width / 2, height / 2).scale(0.85).translate(-node.x - CARD.width / 2, -node.y - CARD.height / 2);
    svg.call(zoom.transform, [block, row].find(framed => framed.k >= READABLE) ?? alone);
  }

  return {
    reveal,
    fit: () => svg.call(zoom.transform, framing(nodes)),
    scale: factor => svg.call(zoom.scaleBy, factor),
    focus: () => svg.node().focus({ preventScroll: true }),
    highlight(node) {
      scene.select("[aria-selected]").attr("aria-selected", null);
      cardOf(node).attr("aria-selected", true);
      svg.attr("aria-activedescendant", "node-" + node.index);
      // Hundreds of links from one hub would bury the graph; the panel lists them.
      const crowded = node.inbound.length + node.outbound.length > 60;
      lines.filter(".near").classed("near", false).filter(".distant").attr("d", stubPath);
      lines.filter(l => !crowded && (l.source === node || l.target === node)).classed("near", true).attr("d", linkPath).raise();
    },
    dim: matches => cards.classed("unmatched", n => !matches(n)),
    stamp(node) {
      cardOf(node).selectAll(".choice").data(node.choice ? [node.choice] : []).join("text")
        .attr("class", choice => "choice " + (node.finding ? "ruled" : choice)).attr("x", CARD.width - 4).attr("y", -5)
        .text(choice => choiceWord(node, choice));
    },
  };
}
