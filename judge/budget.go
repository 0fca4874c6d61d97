package judge

// Budget is what a run may still send. Its stages draw on one Budget in turn,
// so it needs no lock. Tokens are input tokens, by [Estimate]. A nil Budget has
// no bound.
type Budget struct{ Requests, Tokens int }

// Allows reports whether that much is left.
func (b *Budget) Allows(requests, tokens int) bool {
	return b == nil || requests <= b.Requests && tokens <= b.Tokens
}

// Spend takes that much away, down to nothing.
func (b *Budget) Spend(requests, tokens int) {
	if b != nil {
		b.Requests, b.Tokens = max(b.Requests-requests, 0), max(b.Tokens-tokens, 0)
	}
}
