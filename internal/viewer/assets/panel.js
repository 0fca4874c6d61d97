// Fills the panel with everything known about one node.
const MAX_NEIGHBOURS = 40;
const TONES = { "-": "removed", "+": "added" };

const pill = (parent, word) => parent.append("span").attr("class", "pill").attr("data-word", word).text(word.replaceAll("_", " "));

// prose sets text, with what stands between backticks as code.
function prose(parent, text) {
  visible(text).split(/`([^`\n]+)`/).forEach((part, i) => parent.append(i % 2 ? "code" : "span").text(part));
}

function showDetail(node, withLinks, onSelect) {
  const panel = d3.select("#detail").text("").property("scrollTop", 0), { finding } = node;
  const section = title => { panel.append("h3").text(title); return panel.append("div"); };

  const heading = panel.append("h2");
  if (finding) {
    pill(heading, finding.badge);
    heading.append("span").attr("class", "label place").text(visible(finding.place));
    heading.append("span").attr("class", "check").text(`${visible(finding.check)} · ${visible(finding.id).slice(0, 8)}`);
  } else {
    heading.append("span").text(node.type.replaceAll("_", " ").toUpperCase());
    if (node.label) heading.append("span").attr("class", "label").text(visible(node.label));
    heading.append("span").attr("class", "badge " + node.status).call(icon, node.status).append("span").text(node.status);
  }
  prose(panel.append("p").attr("class", "prose"), node.text);
  if (finding) panel.append("p").attr("class", "verdict").text(visible(finding.verdict));

  if (node.facts) {
    const facts = panel.append("dl").attr("class", "facts");
    for (const { name, value } of node.facts) {
      facts.append("dt").text(name);
      facts.append("dd").text(visible(value));
    }
  }
  if (node.outcome) section("Outcome").attr("class", "outcome").text(visible(node.outcome));
  const within = edit => node.code && placeIn(node.code, edit) !== undefined;
  const edits = finding?.edits ?? [], apart = edits.filter(edit => !within(edit));
  if (node.code) showCode(panel.append("div"), node.code, edits.filter(within));
  if (apart.length) {
    const list = section(finding.proof ? "The change that proves it" : "What changed").attr("class", "edits");
    for (const edit of apart) showEdit(list.append("div"), edit);
  } else if (node.removed && !edits.length) {
    showEdit(section("This change removed"), { lines: node.removed.split("\n").map(text => ({ mark: "-", text })) });
  }
  if (finding) showAdvice(section, finding);
  if (node.probabilities) showShares(section("Probabilities"), node.probabilities);
  else if (node.confidence !== undefined) showShares(section("Confidence"), [{ name: "confidence", value: node.confidence }]);
  if (withLinks) showNeighbours(section, node, onSelect);
}

function showAdvice(section, { id, group, fix, evidence, related, reproduce }) {
  if (fix) showEdit(section("Suggested fix, not tested").attr("id", "fix"), fix);
  if (related) section("Also at").attr("class", "related").text(visible(related.join("\n")));
  if (evidence) {
    const list = section("Evidence");
    evidence.forEach((code, i) => {
      const item = list.append("details").attr("class", "evidence").property("open", i === 0 && code.role === "caller");
      item.append("summary").text(code.role === "baseline" ? "before" : code.role).append("span").text(`${visible(code.path)}:${code.from ?? code.line}`);
      showCode(item.append("div"), { ...code, path: "" });
    });
  }
  if (group === "refused") return;
  const next = section("Reproduce it");
  prose(next.append("p"), reproduce);
  next.append("p").attr("class", "command").text(`tracecheck prove ${visible(id).slice(0, 8)} -- COMMAND`);
}

function showNeighbours(section, node, onSelect) {
  for (const [title, links, end] of [["Rests on", node.inbound, "source"], ["Leads to", node.outbound, "target"]]) {
    if (!links.length) continue;
    const list = section(title);
    for (const link of links.slice(0, MAX_NEIGHBOURS)) {
      const other = link[end];
      const row = list.append("button").attr("type", "button").attr("class", "neighbour " + other.status)
        .on("click", () => onSelect(other)).call(icon, other.status);
      row.append("span").text(visible(other.text.slice(0, 200)));
      row.append("small").text([other.type, link.kind].filter(Boolean).join(" · ").replaceAll("_", " "));
    }
    if (links.length > MAX_NEIGHBOURS) list.append("small").text(`and ${links.length - MAX_NEIGHBOURS} more`);
  }
}

function showShares(parent, shares) {
  for (const { name, value } of shares) {
    const row = parent.append("div").attr("class", "share");
    row.append("span").text(visible(name).replaceAll("_", " "));
    row.append("div").attr("class", "track").append("div").style("width", 100 * value + "%");
    row.append("span").text(value.toFixed(2));
  }
}

// showLines draws numbered code under a caption. Long lines wrap.
function showLines(parent, caption, lines) {
  parent.attr("class", "code");
  if (caption) parent.append("div").attr("class", "path").text(visible(caption));
  if (!lines.length) return;
  const box = parent.append("div").attr("class", "lines");
  box.selectAll("div").data(lines).join("div").attr("class", l => ["line", l.tone, TONES[l.mark]].join(" "))
    .attr("data-line", l => l.number ?? "").attr("data-mark", l => l.mark ?? "").append("span").text(l => visible(l.text));
  box.property("scrollTop", (box.select(".marked").node()?.offsetTop ?? 0) - 120);
}

const linesOf = text => text.replace(/\r?\n$/, "").split(/\r?\n/);

// placeIn returns the line of an excerpt above which an edit's removed lines
// stood, if the whole edit can be shown there.
function placeIn(code, { path, lines = [] }) {
  if (path !== code.path || lines.some(l => !l.number)) return;
  const start = lines.findIndex(l => l.mark), added = lines.filter(l => l.mark === "+");
  const at = added[0]?.number ?? (start > 0 ? lines[start - 1].number + 1 : 1);
  if (start >= 0 && at >= code.line && at + added.length <= code.line + linesOf(code.text).length) return at;
}

// showCode draws an excerpt, as a diff where it has edits.
function showCode(parent, code, edits = []) {
  const lines = linesOf(code.text).map((text, i) => ({ number: code.line + i, text }));
  for (const l of lines) l.tone = l.number >= code.from && l.number <= code.to ? "marked" : "";
  for (const edit of edits.toSorted((a, b) => placeIn(code, b) - placeIn(code, a))) {
    for (const { number } of edit.lines.filter(l => l.mark === "+")) lines[number - code.line].mark = "+";
    lines.splice(placeIn(code, edit) - code.line, 0, ...edit.lines.filter(l => l.mark === "-").map(({ mark, text }) => ({ mark, text })));
  }
  showLines(parent, code.path, lines);
}

function showEdit(parent, { path, previousPath, change, lines = [] }) {
  const matters = line => line.mark || line.text.trim();
  const caption = previousPath ? `${previousPath} → ${path}` : change === "deleted" ? `${path} (deleted)` : path;
  showLines(parent, caption, lines.slice(lines.findIndex(matters), lines.findLastIndex(matters) + 1));
}
