// Keeps the person's choices, across a reload too, and sends or saves them.
function choiceWord({ vote }, choice) {
  return choice === "approved" ? vote.approve ?? "Approved" : vote.reject ?? "Rejected";
}

function openBallot(page, stamp) {
  const votable = page.nodes.filter(n => n.vote);
  const phases = d3.groups(votable, n => n.type);
  const together = nodes => nodes.filter(n => !n.vote.alone);
  // A choice for many nodes fills in the blanks, and never reverses one.
  const blank = nodes => together(nodes).filter(n => !n.choice);
  const kept = n => n.choice && n.choice === n.vote.earlier && (n.reason ?? "") === (n.vote.reason ?? "");
  const feedback = d3.select("#feedback"), draftKey = "tracecheck:" + location.pathname;
  let current, locked = false, sent = false;

  function phaseState(nodes) {
    if (nodes.some(n => n.choice === "rejected")) return "rejected";
    return !blank(nodes).length && (nodes.some(n => n.choice) || phases.length > 1) ? "approved" : "pending";
  }

  function approval() {
    const states = phases.map(([type, nodes]) => [type, phaseState(nodes)]);
    return {
      sessionId: page.sessionId,
      revision: page.revision,
      status: votable.some(n => n.choice) && states.every(([, state]) => state === "approved") ? "APPROVED" : "NEEDS_REVISION",
      timestamp: new Date().toISOString(),
      title: page.title,
      phases: Object.fromEntries(states),
      rejections: votable.filter(n => n.choice === "rejected").map(n => ({ nodeId: n.id, feedback: n.reason ?? "" })),
      approvedNodes: votable.filter(n => n.choice === "approved").map(n => n.id),
      kept: votable.filter(kept).map(n => n.id),
      feedback: feedback.property("value"),
    };
  }

  function remember() {
    const choices = votable.filter(n => n.choice).map(n => [n.id, { choice: n.choice, reason: n.reason }]);
    try {
      localStorage.setItem(draftKey, JSON.stringify({ choices, feedback: feedback.property("value"), sent }));
    } catch { /* the browser keeps nothing for files, or is full */ }
  }

  function recall() {
    let draft;
    try {
      draft = JSON.parse(localStorage.getItem(draftKey));
    } catch { /* as above */ }
    const choices = new Map(draft?.choices);
    for (const node of votable) {
      Object.assign(node, choices.get(node.id) ?? { choice: node.vote.earlier, reason: node.vote.reason });
      if (node.choice) stamp(node);
    }
    feedback.property("value", draft?.feedback ?? "");
    if (draft?.sent) finish();
  }

  function choose(nodes, choice) {
    if (locked) return;
    for (const node of nodes) {
      node.choice = choice ?? node.vote.earlier; // what is on record can be changed, but not blanked
      stamp(node);
    }
    remember();
    refresh();
  }

  // toggle makes a choice on the selected node, or takes it back.
  function toggle(choice) {
    if (!current?.vote) return;
    choose([current], current.choice === choice ? undefined : choice);
    if (current.choice === "rejected") d3.select("#reason").node().focus();
  }

  // Findings are never dismissed in bulk.
  const rows = d3.select("#phases").selectAll("div").data(phases.filter(([, nodes]) => !nodes[0].finding && together(nodes).length))
    .join("div").attr("class", "phase");
  rows.append("span").text(([type, nodes]) => `${type} (${nodes.length})`);
  for (const [choice, word] of [["approved", "Approve"], ["rejected", "Reject"]]) {
    rows.append("button").attr("type", "button").attr("class", choice).text(word + " the rest")
      .attr("aria-label", ([type]) => `${word} every ${type} that has no choice`).on("click", (_, [, nodes]) => choose(blank(nodes), choice));
  }

  function refresh() {
    const { status, rejections, approvedNodes, feedback } = approval();
    const chosen = approvedNodes.length + rejections.length, rest = blank(votable), findingsOnly = votable.every(n => n.finding);
    const fresh = votable.filter(n => n.choice && !kept(n)).length;
    d3.select("#tally").text(findingsOnly ? `${fresh} ruling${fresh === 1 ? "" : "s"} ${sent ? "sent" : "to send"}`
      : `${approvedNodes.length} approved, ${rejections.length} rejected, ${votable.length - chosen} left`);
    d3.select("#send").text(findingsOnly || !chosen ? "Send" : status === "APPROVED" ? "Send approval" : "Send: needs revision")
      .property("disabled", !chosen && !feedback.trim());
    d3.select("#approve-rest").property("hidden", !rest.length)
      .text(findingsOnly ? `Confirm ${rest.length} open finding${rest.length === 1 ? "" : "s"}` : chosen ? "Approve the rest" : "Approve all");
    rows.selectAll("button").property("disabled", function () { return !blank(d3.select(this.parentNode).datum()[1]).length; });
    d3.select("#vote").property("hidden", !current?.vote);
    if (!current?.vote) return;
    for (const [id, choice, word] of [["#approve", "approved", current.vote.approve ?? "Approve"], ["#reject", "rejected", current.vote.reject ?? "Reject"]]) {
      d3.select(id).attr("class", current.finding ? "" : choice).attr("aria-pressed", current.choice === choice).select("b").text(word);
    }
    d3.select("#reason").property("hidden", current.choice !== "rejected").property("value", current.reason ?? "");
  }

  const report = (tone, words) => d3.select("#result").attr("class", tone).text(words);
  const lock = on => { locked = on; d3.selectAll("fieldset").property("disabled", on); };

  function finish() {
    sent = true;
    lock(true);
    report("approved", "Sent. You can close this page.");
    refresh();
  }

  async function send() {
    const body = JSON.stringify(approval(), null, 2);
    lock(true);
    let reply;
    try {
      if (!page.callback.url) throw new Error("no listener");
      const response = await fetch(`${page.callback.url}?token=${page.callback.token}`, { method: "POST", body, signal: AbortSignal.timeout(15000) });
      reply = await response.json();
    } catch {
      lock(false);
      return save(body);
    }
    if (reply.status === "ok") {
      finish();
      return remember();
    }
    lock(false);
    report("rejected", `Not recorded: ${reply.error}.`);
  }

  function save(body) {
    const name = `aot-approval-${Date.now()}.json`;
    d3.create("a").attr("href", URL.createObjectURL(new Blob([body], { type: "application/json" }))).attr("download", name).node().click();
    report("contested", `Tracecheck is not listening, so your review was downloaded as ${name}. ` +
      "An agent's check_approval finds it there. For a trace, you can also run: tracecheck trace view --approval FILE");
  }

  d3.select("#ballot").property("hidden", !votable.length);
  d3.select("#approve").on("click", () => toggle("approved"));
  d3.select("#reject").on("click", () => toggle("rejected"));
  d3.select("#reason").on("input", event => { current.reason = event.target.value; remember(); refresh(); });
  feedback.on("input", () => { remember(); refresh(); });
  d3.select("#approve-rest").on("click", () => choose(blank(votable), "approved"));
  d3.select("#send").on("click", send);
  recall();
  return { toggle, show(node) { current = node; refresh(); } };
}
