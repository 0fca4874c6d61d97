package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/tracecheck/tracecheck/internal/eval"
)

// maxListed bounds a list of case ids for people. JSON has them all.
const maxListed = 10

// Eval shows a judge's figures.
func Eval(r eval.Report) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s · %d of %s answered · gate %.2f\n\n", Line(strings.Join(r.Models, ", ")), r.Answered, Count(r.Cases, "case"), r.Gate)
	rows := []figureRow{{"all", r.Figures}}
	for _, tag := range slices.Sorted(maps.Keys(r.ByTag)) {
		rows = append(rows, figureRow{"  " + Line(tag), r.ByTag[tag]})
	}
	if r.Callers != nil {
		rows = append(rows, figureRow{"with callers", r.Callers.With}, figureRow{"without callers", r.Callers.Without})
	}
	if r.Code != nil {
		rows = append(rows, figureRow{"with code", r.Code.With}, figureRow{"without code", r.Code.Without})
	}
	out.WriteString(figureTable(rows, true))
	if r.Callers != nil {
		out.WriteString("\n" + effectLines("Showing the callers", r.Callers.Effect))
	}
	if r.Code != nil {
		out.WriteString("\n" + effectLines("Showing the code", r.Code.Effect))
	}
	cost := "no known cost"
	if r.Usage.Cost > 0 {
		cost = dollars(r.Usage.Cost)
	}
	fmt.Fprintf(&out, "\n%s · %d input tokens · %s · latency median %d ms, 95th percentile %d ms\n",
		Count(r.Usage.Requests, "request"), r.Usage.InputTokens, cost, r.Latency.Median, r.Latency.P95)
	if n := len(r.Unanswered); n > 0 {
		fmt.Fprintf(&out, "\nLeft out of the figures, with no answer: %d\n", n)
	}
	for _, u := range r.Unanswered[:min(len(r.Unanswered), maxListed)] {
		fmt.Fprintf(&out, "  %s: %s\n", Line(u.ID), Line(u.Reason))
	}
	return out.String()
}

// EvalPaired shows where help helped an agent and where it hurt.
func EvalPaired(r eval.PairedReport) string {
	return figureTable([]figureRow{{"alone", r.Alone}, {"alone, equal time", r.AloneEqualTime}, {"assisted", r.Assisted}}, false) + "\n" +
		effectLines("Against working alone, assistance", r.VersusAlone) +
		effectLines("Against equal time alone, assistance", r.VersusEqualTime)
}

type figureRow struct {
	name string
	eval.Figures
}

func figureTable(rows []figureRow, probabilities bool) string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	heading := "\trecall\tfalse alarms\tclean refuted\tabstentions"
	if probabilities {
		heading += "\tBrier\tECE\tAUC"
	}
	fmt.Fprintln(table, heading)
	for _, r := range rows {
		cells := []string{r.name, rateCell(r.Recall), rateCell(r.FalseAlarms), rateCell(r.Refuted), rateCell(r.Abstentions)}
		if probabilities {
			cells = append(cells, figureCell(r.Brier), figureCell(r.ECE), figureCell(r.AUC))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush() // a Builder cannot fail
	return out.String() + "Ranges are 95% Wilson intervals.\n"
}

func rateCell(r eval.Rate) string {
	if r.Value == nil {
		return "-"
	}
	return fmt.Sprintf("%d/%d %.0f%% (%.0f-%.0f)", r.Count, r.Of, 100**r.Value, 100*r.Low, 100*r.High)
}

func figureCell(x *float64) string {
	if x == nil {
		return "-"
	}
	return fmt.Sprintf("%.3f", *x)
}

func effectLines(subject string, e eval.Effect) string {
	list := func(verb string, ids []string) string {
		if len(ids) > maxListed {
			ids = append(ids[:maxListed:maxListed], fmt.Sprintf("and %d more", len(ids)-maxListed))
		}
		if len(ids) == 0 {
			return ""
		}
		return fmt.Sprintf("  %-6s  %s\n", verb, Line(strings.Join(ids, ", ")))
	}
	return fmt.Sprintf("%s helped in %s and hurt in %d (sign test, p = %.3f).\n", subject, Count(len(e.Helped), "case"), len(e.Hurt), e.P) +
		list("helped", e.Helped) + list("hurt", e.Hurt)
}
