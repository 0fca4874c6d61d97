// Lists a review's decisions by rank, under what the review left out.
const GROUPS = {
  finding: "Findings", undecided: "Undecided", lead: "Leads that no judge has seen", agent: "Added by an agent",
  preexisting: "There before the change", dismissed: "Dismissed", refused: "Claims that the judge refused",
  hint: "Hints for a model, mostly wrong",
};

function showGaps(gaps = []) {
  const banner = d3.select("#gaps").property("hidden", !gaps.length);
  banner.select("span").text(visible(gaps[0]) + (gaps.length > 1 ? ` And ${gaps.length - 1} more.` : ""));
  banner.classed("single", gaps.length === 1).select("ul").selectAll("li").data(gaps.slice(1)).join("li").text(visible);
}

function listFindings(overview, listed, onSelect) {
  const list = d3.select("#findings"), groupOf = node => node.finding?.group ?? "agent";
  const group = (title, count, open) => {
    const section = list.append("details").attr("class", "group").property("open", open);
    section.append("summary").text(title).append("span").text(count);
    return section;
  };
  const lines = (title, texts, open) => texts?.length && group(title, texts.length, open).selectAll("p").data(texts).join("p").text(visible);
  const byGroup = d3.group(listed, groupOf), ordered = [];
  if (!listed.length) list.append("p").attr("class", "empty").text("No claim was raised.");
  for (const [name, title] of Object.entries(GROUPS)) {
    if (name === "undecided") lines("Quality concerns", overview.concerns, true);
    if (!byGroup.has(name)) continue;
    ordered.push(...byGroup.get(name));
    group(title, byGroup.get(name).length, name !== "refused" && name !== "hint").selectAll("button").data(byGroup.get(name)).join("button")
      .attr("type", "button").attr("class", "row " + name).attr("id", n => "row-" + n.index).on("click", (_, n) => onSelect(n)).each(drawRow);
  }
  lines("Notes", overview.notes, false);
  const rows = list.selectAll(".row"), rowOf = node => d3.select("#row-" + node.index);

  return {
    ordered,
    // shown lists the rows that a person can see, which are those that keys stop at.
    shown: () => rows.filter(function () { return !this.hidden && this.parentNode.open; }).data(),
    rowOf: node => node && rowOf(node).node(),
    highlight(node) {
      rows.attr("aria-current", n => n === node || null);
      const row = rowOf(node).node();
      if (row) row.parentNode.open = true;
    },
    filter(matches, searching) {
      rows.property("hidden", n => !matches(n));
      for (const section of list.selectAll(".group")) {
        section.hidden = searching && !section.querySelector(".row:not([hidden])");
        section.open ||= searching && !section.hidden;
      }
    },
    stamp: node => rowOf(node).select(".ruling").text(node.choice ? choiceWord(node, node.choice) : ""),
  };
}

function drawRow(node) {
  const row = d3.select(this), { finding } = node, top = row.append("span").attr("class", "top");
  pill(top, finding?.badge ?? node.type);
  top.append("span").attr("class", "place").text(visible(finding?.place ?? node.label));
  top.append("span").attr("class", "ruling");
  prose(row.append("span").attr("class", "claim"), node.text.slice(0, 400));
}
