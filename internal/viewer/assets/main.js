// Reads the page's data and joins the list, the graph, the panel, the search and the keys.
(() => {
  const page = JSON.parse(document.getElementById("data").textContent);
  const nodes = page.nodes ??= [];
  nodes.forEach((node, index) => Object.assign(node, { index, inbound: [], outbound: [] }));
  const byId = new Map(nodes.map(n => [n.id, n]));
  const links = (page.links ?? []).map(l => ({ kind: l.kind, source: byId.get(l.source), target: byId.get(l.target) }))
    .filter(l => l.source && l.target && l.source !== l.target);
  for (const link of links) {
    link.source.outbound.push(link);
    link.target.inbound.push(link);
  }

  document.title = visible(page.title) + " · Tracecheck";
  d3.select("#title").text(visible(page.title));
  d3.select("#summary").text(visible(page.summary) || `${nodes.length.toLocaleString("en")} node${nodes.length === 1 ? "" : "s"}`);
  const counts = d3.rollup(nodes, some => some.length, n => n.status);
  for (const status of Object.keys(SHAPES).filter(s => counts.has(s))) {
    d3.select("#legend").append("li").attr("class", status).call(icon, status).append("span").text(page.overview ? status : `${counts.get(status)} ${status}`);
  }

  layout(nodes);
  const graph = drawGraph(nodes, links, select), { overview } = page;
  const listed = overview ? [...(overview.findings ?? []).map(id => byId.get(id)), ...nodes.filter(n => n.vote && !n.finding)] : [];
  const list = listFindings(overview ?? {}, listed, select);
  const ballot = openBallot(page, node => { graph.stamp(node); list.stamp(node); });
  const narrow = matchMedia("(max-width: 760px)"), panel = document.getElementById("panel");
  let selected, inList = false;
  showGaps(overview?.gaps);

  const focus = () => inList ? document.getElementById("findings").focus({ preventScroll: true }) : graph.focus();

  // placePanel opens the panel under its row where there is no room beside the list.
  function placePanel() {
    const row = inList && narrow.matches && list.rowOf(selected);
    if (row) row.after(panel);
    else document.querySelector("main").append(panel);
  }

  function select(node) {
    if (!node) return;
    const first = !selected;
    selected = node;
    graph.highlight(node);
    list.highlight(node);
    placePanel();
    showDetail(node, !inList, other => { select(other); focus(); });
    ballot.show(node);
    if (!inList) graph.reveal(node);
    else if (!first || page.focus) list.rowOf(node)?.scrollIntoView({ block: narrow.matches ? "start" : "nearest" });
  }

  function setView(wantList) {
    inList = wantList && !!overview;
    document.body.className = inList ? "in-list" : "in-graph";
    d3.select("#show-findings").attr("aria-pressed", inList);
    d3.select("#show-graph").attr("aria-pressed", !inList);
    if (!inList) graph.fit();
    const wanted = selected ?? byId.get(page.focus);
    const node = inList ? (listed.includes(wanted) ? wanted : list.ordered[0]) : wanted ?? votable[0] ?? nodes[0];
    if (node) {
      select(node);
    } else {
      d3.select("#detail").text(overview ? "There is nothing to rule on." : "This session is empty.");
      ballot.show();
    }
    focus();
  }

  // cycle selects the next or previous of some nodes.
  function cycle(some, forward) {
    const at = some.indexOf(selected);
    select(at >= 0 ? some.at((at + (forward ? 1 : -1)) % some.length) : some.at(forward ? 0 : -1));
  }

  // step follows a link sideways if there is one, else takes the nearest node that way.
  function step(dx, dy) {
    const linked = dx > 0 ? selected.outbound.map(l => l.target) : dx < 0 ? selected.inbound.map(l => l.source) : [];
    const along = n => (n.x - selected.x) * dx + (n.y - selected.y) * dy;
    const across = n => Math.abs((n.x - selected.x) * dy + (n.y - selected.y) * dx);
    select(d3.least(linked.length ? linked : nodes.filter(n => along(n) > 1), n => Math.abs(along(n)) + 3 * across(n)));
  }

  // haystack is all that a search looks through in a node.
  function haystack({ id, text, label, type, status, outcome, removed, code, facts = [], finding = {} }) {
    const { place, check, badge, related = [], evidence = [], edits = [], fix } = finding;
    const diffs = [...edits, fix].flatMap(edit => [edit?.path, ...(edit?.lines ?? []).map(l => l.text)]);
    return [id, finding.id, text, label, type, status, outcome, removed, place, check, badge, ...related, ...diffs,
      ...facts.map(f => f.value), ...[code, ...evidence].flatMap(c => [c?.path, c?.text])].filter(Boolean).join("\n").toLowerCase();
  }

  const search = d3.select("#search"), query = () => search.property("value").trim().toLowerCase();
  const matches = node => (node.haystack ??= haystack(node)).includes(query());
  const found = () => query() ? (inList ? list.ordered : nodes).filter(matches) : [];
  function showMatches() {
    graph.dim(matches);
    list.filter(matches, !!query());
    d3.select("#matches").text(query() ? `${found().length} found · Enter for the next` : "");
    if (inList && selected && !matches(selected) && found().length) select(found()[0]);
  }
  search.on("input", showMatches).on("keydown", event => { if (event.key === "Enter") cycle(found(), !event.shiftKey); });

  const votable = nodes.filter(n => n.vote);
  const stops = () => listed.length ? list.shown() : votable.length ? votable : nodes;
  const switchView = wantList => { setView(wantList); showMatches(); };
  const keys = {
    ArrowLeft: () => inList || step(-1, 0), ArrowRight: () => inList || step(1, 0),
    ArrowUp: () => inList ? keys.p() : step(0, -1), ArrowDown: () => inList ? keys.n() : step(0, 1),
    n: () => cycle(stops(), true), p: () => cycle(stops(), false), g: () => switchView(!inList),
    a: () => ballot.toggle("approved"), r: () => ballot.toggle("rejected"),
    "+": () => graph.scale(1.4), "=": () => graph.scale(1.4), "-": () => graph.scale(1 / 1.4), 0: graph.fit,
    "/": () => search.node().focus(),
  };
  document.addEventListener("keydown", event => {
    if (event.key === "Escape") return focus();
    const typing = event.target.matches("input, textarea"), scrolling = event.key.startsWith("Arrow") && event.target.closest("aside");
    if (!selected && event.key !== "g" || !keys[event.key] || typing || scrolling || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
  d3.select("#zoom-in").on("click", keys["+"]);
  d3.select("#zoom-out").on("click", keys["-"]);
  d3.select("#zoom-fit").on("click", graph.fit);

  let dark = matchMedia("(prefers-color-scheme: dark)").matches;
  const theme = d3.select("#theme").text(dark ? "Light" : "Dark").on("click", () => {
    dark = !dark;
    document.documentElement.style.colorScheme = dark ? "dark" : "light";
    theme.text(dark ? "Light" : "Dark");
  });

  d3.selectAll("#views, #keys span").property("hidden", !overview);
  d3.select("#show-findings").on("click", () => switchView(true));
  d3.select("#show-graph").on("click", () => switchView(false));
  narrow.addEventListener("change", placePanel);
  setView(true);
})();
