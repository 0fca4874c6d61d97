// Package addedsecret proves that a credential was written into the repository.
package addedsecret

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is added-secret.
var Check = &checks.Check{
	ID:      "added-secret",
	Kind:    packets.Proven,
	Summary: "The change adds a provider's token or a private key.",
	Doc: `The value is never shown, stored or sent.

It stays quiet in tests and fixtures, for a placeholder, for a line that the
change only moves, and for a value that merely looks like a password. Such values
are still redacted. A key of a sort that is often public by design, such as one for
analytics or maps, is only a lead.`,
	Rank:    0.3,
	AnyText: true,
	Run:     run,
}

// publishable names the rules for keys that a provider may mean to be shipped.
const publishable = "public publishable client dsn posthog gcp mapbox algolia"

func run(p *checks.Pass) {
	for _, file := range p.Files {
		if !nearSecret(file) {
			continue
		}
		reported := 0
		for _, secret := range file.New.Secrets() {
			if !secret.Certain || secret.Line == reported {
				continue
			}
			// A key's opening line is the same for every key, so its body counts too.
			lines := collect.Range{Start: secret.Line, End: secret.Line}
			if strings.HasSuffix(strings.TrimSpace(file.New.Line(secret.Line)), "-----") {
				lines.End += 3
			}
			if !file.New.Changed(lines) || moved(p.Change, file.New.Text(lines)) {
				continue
			}
			reported = secret.Line
			p.Report(file, checks.Finding{
				Range:      collect.Range{Start: secret.Line, End: secret.Line},
				Hypothesis: fmt.Sprintf("The change writes a credential (%s) that must stay private into the repository.", secret.Rule),
				Reproduce:  "Anyone who can read the repository can use it. Revoke it, and read its successor from the environment or a secret store.",
				Unproven:   code.HasWord(secret.Rule, publishable) && !code.HasWord(secret.Rule, "secret personal"),
			})
		}
	}
}

// nearSecret spares the search of a whole lockfile or bundle, unless the lines
// around the change hold a secret.
func nearSecret(file *checks.File) bool {
	const reach = 4
	var near strings.Builder
	done := 0
	for _, hunk := range file.Hunks {
		lines := collect.Range{Start: max(done+1, hunk.After.Start-reach), End: hunk.After.End + reach}
		near.WriteString(file.New.Text(lines) + "\n")
		done = lines.End
	}
	return near.Len() > len(file.After)/2 || secrets.Screen(near.String()).Redacted()
}

func moved(change *collect.Change, text string) bool {
	text = strings.TrimSpace(text)
	return slices.ContainsFunc(change.Files, func(f collect.File) bool { return strings.Contains(f.Before, text) && !lang.IsTest(f.BasePath()) })
}
