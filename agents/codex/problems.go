package codex

import (
	"cmp"
	"encoding/json"
	"hash/crc32"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/jsonrpc"
)

const signIn = "Run `codex login` on this machine."

type turnError struct {
	Message, AdditionalDetails string
	// CodexErrorInfo is a name, or an object whose one member holds a status.
	CodexErrorInfo json.RawMessage
}

func (e turnError) cause() string { return cmp.Or(e.AdditionalDetails, e.Message) }

func (c *conversation) turnProblem(e turnError, out agents.Output) *agents.Problem {
	name, status := jsonrpc.Decode[string](e.CodexErrorInfo), 0
	for _, detail := range jsonrpc.Decode[map[string]struct{ HTTPStatusCode int }](e.CodexErrorInfo) {
		status = detail.HTTPStatusCode
	}
	problem := &agents.Problem{
		Code: agents.CodeModelFailed, Detail: cmp.Or(e.Message, "The model call failed."), Remedy: "Try again.",
	}
	switch {
	case name == "usageLimitExceeded":
		out.Emit(c.spent())
		problem.Code, problem.Remedy = agents.CodeQuotaSpent, "Continue when the quota resets, or on another account."
	case name == "unauthorized" || status == http.StatusUnauthorized:
		problem.Code, problem.Remedy = agents.CodeSignedOut, signIn
	case name == "rateLimitExceeded" || status == http.StatusTooManyRequests:
		problem.Code, problem.Remedy = agents.CodeRateLimited, "Wait a little, then try again."
	case name == "contextWindowExceeded":
		problem.Remedy = "Send /compact, or start a new session."
	case name == "modelNotFound":
		problem.Remedy = "Choose another model."
	}
	return problem
}

func startProblem(method string, failure *jsonrpc.Error) *agents.Problem {
	if failure.Code == jsonrpc.MethodNotFound || unknownToCodex.MatchString(failure.Message) {
		return tooOld("it refused " + method)
	}
	if method == "config/read" {
		return brokenConfig(failure.Message)
	}
	if method == "thread/resume" && strings.Contains(failure.Message, "stale path") {
		return agents.Problemf(agents.CodeResumeFailed,
			"This conversation was rewound under another account, and Codex cannot follow that under this one.").
			WithRemedy("Go on with that account, or start afresh.")
	}
	if method == "thread/resume" || method == "thread/fork" {
		return &agents.Problem{Code: agents.CodeResumeFailed,
			Detail: "Codex could not resume the conversation: " + failure.Message,
			Remedy: "Close it wherever else it is open and try again, or start afresh."}
	}
	return &agents.Problem{
		Code: agents.CodeAgentFailed, Detail: "Codex could not start: " + failure.Message,
		Remedy: "Check its config.toml, or update it.",
	}
}

// unknownToCodex matches its refusal of a method or a value that a later version added.
var unknownToCodex = regexp.MustCompile(`^Invalid request: unknown variant`)

func tooOld(sign string) *agents.Problem {
	return agents.Problemf(agents.CodeTooOld, "This Codex is too old: %s.", sign).
		WithRemedy("Update it with `npm install -g @openai/codex`, or the way that you installed it.")
}

func brokenConfig(cause string) *agents.Problem {
	return agents.Problemf(agents.CodeBrokenConfig, "Codex cannot read its config: %s", agents.Shorten(cause, 500)).
		WithRemedy("Correct that file.")
}

// routine matches the warnings that come with every run of a working set-up, and those that perch words itself.
var routine = regexp.MustCompile(`could not find bubblewrap|^Model metadata for|^Project-local config|` +
	`sandbox uses bubblewrap|^Invalid configuration; using defaults`)

// warn shows a warning once in a run.
func (c *conversation) warn(text string, out agents.Output) {
	if sum := crc32.ChecksumIEEE([]byte(text)); text != "" && !routine.MatchString(text) &&
		!slices.Contains(c.Warned, sum) {
		c.Warned = append(c.Warned[max(0, len(c.Warned)-15):], sum)
		out.Emit(&agents.Notice{
			Level: agents.LevelWarning, Problem: agents.Problem{Code: "agent_warning", Detail: text},
		})
	}
}
