// Package all lists the built-in checks and runs them.
package all

import (
	"context"
	_ "embed" // for tested
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/addedsecret"
	"github.com/tracecheck/tracecheck/internal/checks/brokentie"
	"github.com/tracecheck/tracecheck/internal/checks/changedcontract"
	"github.com/tracecheck/tracecheck/internal/checks/changedinloop"
	"github.com/tracecheck/tracecheck/internal/checks/changedoperator"
	"github.com/tracecheck/tracecheck/internal/checks/changedsignature"
	"github.com/tracecheck/tracecheck/internal/checks/conflictmarker"
	"github.com/tracecheck/tracecheck/internal/checks/constantcondition"
	"github.com/tracecheck/tracecheck/internal/checks/copyslip"
	"github.com/tracecheck/tracecheck/internal/checks/disabledcheck"
	"github.com/tracecheck/tracecheck/internal/checks/droppedargument"
	"github.com/tracecheck/tracecheck/internal/checks/droppedauth"
	"github.com/tracecheck/tracecheck/internal/checks/droppedawait"
	"github.com/tracecheck/tracecheck/internal/checks/droppedcall"
	"github.com/tracecheck/tracecheck/internal/checks/droppedcleanup"
	"github.com/tracecheck/tracecheck/internal/checks/droppederrors"
	"github.com/tracecheck/tracecheck/internal/checks/droppedguard"
	"github.com/tracecheck/tracecheck/internal/checks/droppedlock"
	"github.com/tracecheck/tracecheck/internal/checks/falsyvalue"
	"github.com/tracecheck/tracecheck/internal/checks/floatingpromise"
	"github.com/tracecheck/tracecheck/internal/checks/injection"
	"github.com/tracecheck/tracecheck/internal/checks/loggedsecret"
	"github.com/tracecheck/tracecheck/internal/checks/missingcase"
	"github.com/tracecheck/tracecheck/internal/checks/missingmember"
	"github.com/tracecheck/tracecheck/internal/checks/missingreturn"
	"github.com/tracecheck/tracecheck/internal/checks/mixedunits"
	"github.com/tracecheck/tracecheck/internal/checks/offbyone"
	"github.com/tracecheck/tracecheck/internal/checks/sharedalias"
	"github.com/tracecheck/tracecheck/internal/checks/sharedwrite"
	"github.com/tracecheck/tracecheck/internal/checks/stalehook"
	"github.com/tracecheck/tracecheck/internal/checks/staleuse"
	"github.com/tracecheck/tracecheck/internal/checks/stalledwait"
	"github.com/tracecheck/tracecheck/internal/checks/stubbedbody"
	"github.com/tracecheck/tracecheck/internal/checks/swallowedfailure"
	"github.com/tracecheck/tracecheck/internal/checks/swappedarguments"
	"github.com/tracecheck/tracecheck/internal/checks/syntaxerror"
	"github.com/tracecheck/tracecheck/internal/checks/textslip"
	"github.com/tracecheck/tracecheck/internal/checks/uncheckedconversion"
	"github.com/tracecheck/tracecheck/internal/checks/uncheckedresponse"
	"github.com/tracecheck/tracecheck/internal/checks/undeclaredimport"
	"github.com/tracecheck/tracecheck/internal/checks/undefinedname"
	"github.com/tracecheck/tracecheck/internal/checks/unhandledjson"
	"github.com/tracecheck/tracecheck/internal/checks/unreleased"
	"github.com/tracecheck/tracecheck/internal/checks/unusedvalue"
	"github.com/tracecheck/tracecheck/internal/checks/weakenedtest"
	"github.com/tracecheck/tracecheck/internal/checks/wrongcall"
	"github.com/tracecheck/tracecheck/internal/checks/wrongerror"
	"github.com/tracecheck/tracecheck/internal/checks/zerodivisor"
	"github.com/tracecheck/tracecheck/internal/lang"
	_ "github.com/tracecheck/tracecheck/internal/lang/all" // the checks read every language
)

// Checks returns the built-in checks in the order of their documentation.
func Checks() []*checks.Check { return slices.Clone(withFamilies()) }

// tested has a line for each check: its id, and the families in which a fixture
// shows it to fire. The tests' -update flag writes it.
//
//go:embed tested.txt
var tested string

var withFamilies = sync.OnceValue(func() []*checks.Check {
	families := map[string][]lang.Family{}
	for line := range strings.Lines(tested) {
		id, names, _ := strings.Cut(line, ":")
		for name := range strings.FieldsSeq(names) {
			families[id] = append(families[id], lang.Family(name))
		}
	}
	list := declared()
	for _, check := range list {
		check.Families = families[check.ID]
	}
	return list
})

func declared() []*checks.Check {
	return []*checks.Check{
		// Proofs.
		syntaxerror.Check,
		staleuse.Check,
		changedsignature.Check,
		undefinedname.Check,
		undeclaredimport.Check,
		wrongcall.Check,
		missingmember.Check,
		conflictmarker.Check,
		addedsecret.Check,

		// Leads from comparing a function with its baseline.
		changedcontract.Check,
		droppedguard.Check,
		droppederrors.Check,
		droppedcleanup.Check,
		droppedlock.Check,
		droppedawait.Check,
		droppedcall.Check,
		droppedargument.Check,
		changedoperator.Check,

		// Leads on tampering.
		weakenedtest.Check,
		stubbedbody.Check,
		droppedauth.Check,
		disabledcheck.Check,

		// Leads on what ties files together.
		brokentie.Check,
		missingcase.Check,

		// Leads in new code.
		zerodivisor.Check,
		swallowedfailure.Check,
		unhandledjson.Check,
		offbyone.Check,
		uncheckedconversion.Check,
		uncheckedresponse.Check,
		missingreturn.Check,
		wrongerror.Check,
		floatingpromise.Check,
		stalledwait.Check,
		unreleased.Check,
		sharedwrite.Check,
		sharedalias.Check,
		changedinloop.Check,
		stalehook.Check,
		injection.Check,
		loggedsecret.Check,
		copyslip.Check,
		swappedarguments.Check,
		unusedvalue.Check,
		mixedunits.Check,
		falsyvalue.Check,
		constantcondition.Check,
		textslip.Check,

		checks.Screens,
	}
}

// Begin does the first part of [Run].
func Begin(ctx context.Context, in checks.Input) (*checks.Begun, error) {
	return checks.Begin(ctx, in, Checks())
}

// Run applies the built-in checks and the team's rules to a change.
func Run(ctx context.Context, in checks.Input) (checks.Result, error) {
	return checks.Run(ctx, in, Checks())
}
