package forge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"perch/agents"
	"perch/agents/shell"
)

// Codes of a forge's failures.
const (
	CodeUnreachable  = "forge_unreachable"
	CodeRateLimited  = "forge_rate_limited"
	CodeTokenRefused = "forge_token_refused"
	CodeRefused      = "forge_refused"
	CodeNoForge      = "no_forge"
)

const (
	requestTime = 20 * time.Second
	maxBody     = 16 << 20
	logTail     = 64 << 10
	maxCached   = 16 << 20
)

// transport is all traffic with one forge. It gives the token to that origin alone, makes reads conditional, keeps
// to the rate limit, and turns every failure into a Problem.
type transport struct {
	origin *url.URL
	token  func(context.Context) (string, error)

	mu      sync.Mutex
	cache   map[string]cached // by address
	size    int
	blocked time.Time
}

type cached struct {
	header http.Header
	body   []byte
}

type logKey struct{}

// forLog marks requests of whose reply only the end is wanted.
func forLog(ctx context.Context) context.Context { return context.WithValue(ctx, logKey{}, true) }

func (t *transport) RoundTrip(r *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(r.Context(), requestTime)
	defer cancel()
	r = r.Clone(ctx)
	t.mu.Lock()
	earlier, blocked := t.cache[r.URL.String()], t.blocked
	t.mu.Unlock()
	if time.Now().Before(blocked) {
		return nil, t.limited(blocked)
	}
	if r.URL.Scheme == t.origin.Scheme && strings.EqualFold(r.URL.Host, t.origin.Host) {
		token, err := t.token(ctx)
		if err != nil {
			return nil, err
		}
		r.Header.Set("Authorization", "token "+token)
	} else if r.Method != http.MethodGet || ctx.Value(logKey{}) == nil {
		return nil, agents.Problemf(CodeRefused, "%s sent perch on to another address, %s.", t.origin.Host, r.URL.Host).
			WithRemedy("If the forge has moved, connect it under its new address.")
	}
	if r.Method == http.MethodGet && earlier.header != nil {
		r.Header.Set("If-None-Match", earlier.header.Get("ETag"))
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return nil, t.unreachable(err)
	}
	body, err := readBody(ctx, response)
	switch {
	case err != nil:
		return nil, t.unreachable(err)
	case response.StatusCode >= 400:
		return nil, t.refusal(response, body)
	case response.StatusCode == http.StatusNotModified:
		response.StatusCode, response.Header, body = http.StatusOK, earlier.header.Clone(), earlier.body
	case r.Method == http.MethodGet && response.StatusCode == http.StatusOK && response.Header.Get("ETag") != "":
		t.keep(r.URL.String(), cached{response.Header.Clone(), body})
	}
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return response, nil
}

func readBody(ctx context.Context, response *http.Response) (body []byte, err error) {
	defer response.Body.Close()
	if ctx.Value(logKey{}) == nil {
		return io.ReadAll(http.MaxBytesReader(nil, response.Body, maxBody))
	}
	tail := &shell.Tail{Size: logTail}
	_, err = io.Copy(tail, response.Body)
	return tail.Kept, err
}

func (t *transport) keep(address string, reply cached) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.size += len(reply.body) - len(t.cache[address].body); t.cache == nil || t.size > maxCached {
		t.cache, t.size = map[string]cached{}, len(reply.body)
	}
	t.cache[address] = reply
}

func (t *transport) unreachable(cause error) error {
	if errors.Is(cause, context.Canceled) {
		return cause
	}
	return agents.Problemf(CodeUnreachable, "%s cannot be reached: %v.", t.origin.Host, cause).
		WithRemedy("Try again later.")
}

func (t *transport) limited(until time.Time) error {
	return agents.Problemf(CodeRateLimited, "%s takes no more requests until %s.", t.origin.Host,
		until.UTC().Format(time.RFC3339)).WithRemedy("Try again then.")
}

func (t *transport) refusal(response *http.Response, body []byte) error {
	var said struct {
		Message string
		Errors  []struct{ Message string }
	}
	_ = json.Unmarshal(body, &said) // A proxy answers with a page.
	for _, more := range said.Errors {
		said.Message += ". " + more.Message
	}
	message := cmp.Or(agents.Shorten(agents.OneLine(strings.TrimRight(said.Message, ". ")), 300), response.Status)
	until, limited := limitOf(response, message)
	switch host, status := t.origin.Host, response.StatusCode; {
	case limited:
		t.mu.Lock()
		defer t.mu.Unlock()
		t.blocked = until
		return t.limited(until)
	case status >= 500:
		return t.unreachable(errors.New(response.Status))
	case status == http.StatusUnauthorized:
		return agents.Problemf(CodeTokenRefused, "%s does not take the token.", host).
			WithRemedy("Connect it with a new one in Settings, under Forges.")
	case status == http.StatusNotFound:
		return agents.Problemf(agents.CodeNotFound, "%s does not have this, or hides it from the token.", host).
			WithRemedy("Check the address, and what the token may read.")
	case status == http.StatusForbidden:
		return agents.Problemf(CodeRefused, "%s refused: %s.", host, message).
			WithRemedy("The token needs to read and write code, issues and pull requests.")
	}
	return agents.Problemf(CodeRefused, "%s refused: %s.", t.origin.Host, message)
}

// limitOf reads when a rate limit ends. It is a minute away if the forge does not say, and an hour at most.
func limitOf(response *http.Response, message string) (until time.Time, limited bool) {
	header, wait := response.Header, time.Minute
	spent := header.Get("X-RateLimit-Remaining") == "0"
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		wait, spent = time.Duration(seconds)*time.Second, true
	} else if reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64); err == nil && spent {
		wait = time.Until(time.Unix(reset, 0))
	}
	limited = response.StatusCode == http.StatusTooManyRequests ||
		response.StatusCode == http.StatusForbidden && (spent || strings.Contains(message, "rate limit"))
	return time.Now().Add(min(max(wait, time.Second), time.Hour)), limited
}
