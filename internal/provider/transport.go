package provider

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/internal/tasks"
)

const (
	// MaxReplyBytes is the most that is read of one reply.
	MaxReplyBytes = 512_000

	maxAttempts        = 3
	maxLimitedAttempts = 6 // a rate limit usually lasts up to a minute
)

// Client posts JSON to one endpoint. Every protocol shares its retries, limits
// and explanations of failure.
type Client struct {
	Endpoint
	gate
	http *http.Client
	// sign adds the key, and any header that the protocol needs.
	sign func(http.Header)
}

// NewClient returns a client that sends the endpoint's key as a bearer token.
func NewClient(e Endpoint) *Client {
	// A redirect would take the key and the code to a place that nobody chose.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	e.FirstWait = cmp.Or(e.FirstWait, 500*time.Millisecond)
	return &Client{
		Endpoint: e,
		gate:     gate{slots: make(chan struct{}, e.Concurrency)},
		http:     &http.Client{CheckRedirect: stay},
		sign: func(h http.Header) {
			if e.Key != "" {
				h.Set("Authorization", "Bearer "+e.Key)
			}
		},
	}
}

// Post sends a JSON body that has been screened.
func (c *Client) Post(ctx context.Context, body secrets.Text) ([]byte, error) {
	return c.post(ctx, []byte(body.String()))
}

// post sends body to the endpoint's route, and returns that of a successful
// reply. The attempts share the timeout. The waits between them may take twice
// as long again, so that a default timeout outlasts a limit of a minute.
func (c *Client) post(ctx context.Context, body []byte) (data []byte, err error) {
	defer func(began time.Time) { c.settle(began, err) }(time.Now())
	waits := &backoff.ExponentialBackOff{InitialInterval: c.FirstWait, RandomizationFactor: 0.15, Multiplier: 2, MaxInterval: time.Minute}
	left, patience := c.Timeout, 2*c.Timeout
	for attempts := 1; ; attempts++ {
		if err := c.pass(ctx); err != nil {
			return nil, err
		}
		start := time.Now()
		data, header, err := c.attempt(ctx, body, attempts-1, left)
		left -= time.Since(start)
		if err == nil {
			return data, nil
		}
		limited := errors.Is(err, errLimited)
		wait, asked := retryAfter(header)
		if !asked {
			if wait = waits.NextBackOff(); limited {
				wait *= 4
			}
		}
		patience -= wait
		most := c.attemptsAt(err)
		switch {
		case most > 1 && asked && patience < 0:
			return nil, fmt.Errorf("%w (it asks for a wait of %s)", err, wait.Round(time.Second))
		case attempts >= most || patience < 0:
			if attempts > 1 {
				err = fmt.Errorf("%w (after %d attempts)", err, attempts)
			}
			return nil, err
		case limited || asked:
			c.pause(wait)
		default:
			if err := tasks.Sleep(ctx, wait); err != nil {
				return nil, err
			}
		}
	}
}

// attempt sends once.
func (c *Client) attempt(ctx context.Context, body []byte, retries int, timeout time.Duration) ([]byte, http.Header, error) {
	late := fmt.Errorf("%s did not answer within %s; raise %s to wait longer", c.URL, c.Timeout, c.Variables.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, late)
	defer cancel()

	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL+c.Route, bytes.NewReader(body))
	if err != nil {
		return nil, nil, fmt.Errorf("%s is not a usable URL", c.Variables.URL)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", "tracecheck") // Jev's firewall refuses some libraries' defaults
	c.sign(req.Header)
	if retries > 0 {
		req.Header.Set("X-TypeSafe-Retry-Count", strconv.Itoa(retries))
	}
	var data []byte
	resp, err := c.http.Do(req)
	if err == nil {
		defer resp.Body.Close()
		data, err = io.ReadAll(io.LimitReader(resp.Body, MaxReplyBytes+1))
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, nil, context.Cause(ctx)
	case err != nil:
		return nil, nil, fail(errDown, "cannot reach %s: %s; check that it is up and that %s is right", c.URL, networkCause(err), c.Variables.URL)
	}
	status := resp.StatusCode
	if status/100 == 2 {
		if len(data) > MaxReplyBytes {
			return nil, nil, c.Invalid(fmt.Sprintf("it is over %d bytes", MaxReplyBytes))
		}
		if status, data = embeddedFailure(data); status == 0 {
			return data, nil, nil
		}
	}
	said := complaint(data)
	return nil, resp.Header, &rejection{c.explain(status, resp.Header, said), status, said}
}

func retryAfter(h http.Header) (wait time.Duration, asked bool) {
	const day = 24 * 60 * 60 // keeps an absurd value from overflowing
	if ms, err := strconv.ParseFloat(h.Get("Retry-After-Ms"), 64); err == nil && ms >= 0 {
		return time.Duration(min(ms, day*1000) * float64(time.Millisecond)), true
	}
	if s, err := strconv.ParseFloat(h.Get("Retry-After"), 64); err == nil && s >= 0 {
		return time.Duration(min(s, day) * float64(time.Second)), true
	}
	if date, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return max(time.Until(date), 0), true
	}
	return 0, false
}

// networkCause words a failure itself, as net/http quotes malformed replies.
func networkCause(err error) string {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "its name does not resolve"
	}
	if cert, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return cert.Err.Error()
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Err != nil {
		return op.Err.Error()
	}
	return "the connection ended without a whole HTTP reply"
}
