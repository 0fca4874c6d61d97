package verify_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/verify"
)

type brokenJudge struct{}

func (brokenJudge) Info() judge.Info { return judge.Info{Name: "jev", Concurrency: 2} }

func (brokenJudge) Ask(context.Context, judge.Request) (judge.Reply, error) { panic("broken judge") }

// There are more requests than turns, and a request that panics keeps its turn.
func TestPanicInARequestReachesTheCaller(t *testing.T) {
	for _, budget := range []int{0, 4, 50} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, "broken judge") {
					t.Errorf("with a budget of %d, recovered %s", budget, got)
				}
			}()
			_, _ = verify.Run(t.Context(), brokenJudge{}, spread(4, 3, lead), verify.Options{Budget: requests(budget), Partial: true})
		}()
	}
}
