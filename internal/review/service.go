// Package review holds Tracecheck's use cases. The command line and the MCP
// server both call it, and it alone runs the sequence from collecting a change
// to writing the log.
package review

import (
	"github.com/tracecheck/tracecheck/internal/models"
	"github.com/tracecheck/tracecheck/judge"
)

// Service runs use cases in one environment.
type Service struct {
	// Getenv reads the variables that choose and configure the judge.
	Getenv func(string) string
	// Warn receives trouble that does not stop the work, such as an unusable log.
	Warn func(string)
	// BlankLog keeps the work from reading or writing the log.
	BlankLog bool
}

// Judging says who answers a request's questions and what is remembered.
type Judging struct {
	// Judge is auto, jev, chat or static. Empty leaves it to the environment.
	Judge string
	// Proposer is NAME[:MODEL], or none. Empty leaves it to the environment.
	Proposer string
	NoCache  bool
	NoLog    bool
}

// Models selects the proposer and the judge. It sends nothing.
func (s *Service) Models(j Judging, defaults judge.Defaults) (models.Set, error) {
	return models.Select(j.Judge, j.Proposer, s.Getenv, defaults)
}
