package provider

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"perch/agents"
)

// failure is an error as the Messages API gives it.
type failure struct {
	status     int
	kind       string
	message    string
	retryAfter string
	overflow   bool
	last       bool // it is not to be tried again
}

// shortestHidden keeps a stand-in for a key, such as "x", from garbling what a provider says.
const shortestHidden = 6

func (f *failure) Error() string { return f.message }

// passing is a failure that the agent tries again.
func passing(format string, args ...any) *failure {
	return &failure{status: http.StatusBadGateway, kind: "api_error", message: fmt.Sprintf(format, args...)}
}

// refused is not a 401, which Claude Code would retry for minutes.
func refused(message string) *failure {
	return &failure{status: http.StatusForbidden, kind: "permission_error", message: message}
}

func badRequest(message string) *failure {
	return &failure{status: http.StatusBadRequest, kind: "invalid_request_error", message: message}
}

// tooLong has the words that make Claude Code compact. The provider may have less room than the window says.
func tooLong(tokens, window int64) *failure {
	f := badRequest(fmt.Sprintf("prompt is too long: %d tokens > %d maximum", tokens, min(window, tokens*9/10)))
	f.overflow = true
	return f
}

func failureOf(err error) *failure {
	if problem, ok := errors.AsType[*agents.Problem](err); ok && problem.Code == agents.CodeNotFound {
		return refused(problem.Detail)
	}
	return passing("perch could not read its database: %v", err)
}

func (f *failure) passes() bool {
	return f.status >= http.StatusInternalServerError || f.status == http.StatusTooManyRequests
}

func (f *failure) body() object {
	return object{"type": "error", "error": object{"type": f.kind, "message": f.message}}
}

func (f *failure) write(w http.ResponseWriter) {
	w.Header().Set("X-Should-Retry", fmt.Sprint(f.passes() && !f.last))
	if f.retryAfter != "" {
		w.Header().Set("Retry-After", f.retryAfter)
	}
	writeJSON(w, f.status, f.body())
}

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(encode(body))
}

// providerError is a provider's account of an error. Some give an object, and some a string.
type providerError struct {
	Code          any
	Type, Message string
	Param         string
}

func (c *providerError) UnmarshalJSON(data []byte) error {
	type fields providerError
	if json.Unmarshal(data, &c.Message) != nil {
		_ = json.Unmarshal(data, (*fields)(c)) // The fields that fit are enough.
	}
	return nil
}

// classify turns what a provider said into what makes Claude Code do the right thing. status is 0 inside a stream.
func (e endpoint) classify(status int, c providerError) *failure {
	words := strings.ToLower(fmt.Sprintln(c.Code, c.Type, c.Message))
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(words, phrase) })
	}
	said := cmp.Or(c.Message, http.StatusText(status), "no reason given")
	if len(e.key) >= shortestHidden {
		said = strings.ReplaceAll(said, e.key, "[key]")
	}
	if c.Param != "" && !strings.Contains(said, c.Param) {
		said += " (" + c.Param + ")"
	}
	said = fmt.Sprintf("%.600s", said)
	switch {
	case status == http.StatusRequestEntityTooLarge,
		says("context_length", "context length", "context window", "context size", "maximum prompt length",
			"prompt is too long"):
		f := badRequest(said)
		f.overflow = true
		return f
	case status == http.StatusPaymentRequired, says("insufficient_quota", "usage_limit_reached", "hard_limit",
		"insufficient balance", "available credits", "spending limit"):
		return &failure{
			status: http.StatusPaymentRequired, kind: "billing_error",
			message: fmt.Sprintf("The quota at %q is spent: %s", e.name, said),
		}
	case status == http.StatusUnauthorized, status == http.StatusForbidden,
		says("invalid_api_key", "incorrect api key"):
		return refused(fmt.Sprintf("%q refused the key: %s", e.name, said))
	case status == http.StatusTooManyRequests, says("rate_limit"):
		return &failure{status: http.StatusTooManyRequests, kind: "rate_limit_error", message: said}
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout, status == http.StatusConflict,
		status == 0 && !says("invalid", "policy"):
		return passing("%q failed: %s", e.name, said)
	}
	return badRequest(fmt.Sprintf("%q refused the request: %s", e.name, said))
}
