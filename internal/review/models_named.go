package review

import "github.com/tracecheck/tracecheck/internal/report"

// Proposer describes the proposer, and is nil if there is none.
func (m Models) Proposer() *report.Proposer {
	if m.proposer == nil {
		return nil
	}
	info := m.proposer.Info()
	return &report.Proposer{Name: info.Name, Endpoint: info.Endpoint, Model: info.Model, AlsoJudged: m.oneModel()}
}

// Destinations tells people where a review would send code.
func (m Models) Destinations() (places []string) {
	if m.proposer != nil {
		places = append(places, m.proposer.Info().Destination)
	}
	if m.Judge != nil && !m.oneModel() {
		places = append(places, m.Info.Model+" at "+m.Info.Endpoint)
	}
	return places
}
