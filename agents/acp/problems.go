package acp

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"perch/agents"
	"perch/agents/acp/relay"
	"perch/agents/jsonrpc"
)

// authRequired is the protocol's error code for an agent that is signed out.
const authRequired = -32000

// said is an error's message, with the details that some agents keep apart from it.
func said(failure *jsonrpc.Error) string {
	data := jsonrpc.Decode[struct{ Details, Message string }](failure.Data)
	message := strings.TrimPrefix(failure.Message, "Internal error: ")
	if more := cmp.Or(data.Details, data.Message); !strings.Contains(message, more) {
		return message + ": " + more
	}
	return message
}

func (c *conversation) startProblem(method string, failure *jsonrpc.Error) *agents.Problem {
	switch {
	case failure.Code == authRequired:
		return c.promptProblem(failure)
	case method == "session/resume" || method == "session/load" || method == relay.Fork:
		return &agents.Problem{Code: agents.CodeResumeFailed,
			Detail: c.info.Title + " could not resume the conversation: " + said(failure),
			Remedy: "Try again, or start afresh."}
	}
	return &agents.Problem{Code: agents.CodeAgentFailed, Detail: c.info.Title + " could not start: " + said(failure),
		Remedy: "Run it at the machine to check its config."}
}

// promptProblem reads an error's code as an HTTP status too, as Gemini CLI means it.
func (c *conversation) promptProblem(failure *jsonrpc.Error) *agents.Problem {
	if failure.Code == authRequired {
		return c.modelProblem(http.StatusUnauthorized, said(failure))
	}
	return c.modelProblem(failure.Code, said(failure))
}

func (c *conversation) modelProblem(status int, message string) *agents.Problem {
	switch status {
	case http.StatusUnauthorized:
		return &agents.Problem{
			Code: agents.CodeSignedOut, Detail: c.info.Title + " is not signed in: " + message, Remedy: c.info.SignIn,
		}
	case http.StatusTooManyRequests:
		return &agents.Problem{Code: agents.CodeRateLimited, Detail: message, Remedy: "Wait a little, then try again."}
	}
	return &agents.Problem{Code: agents.CodeModelFailed, Detail: message, Remedy: "Try again."}
}

func (*conversation) warn(out agents.Output, code, format string, args ...any) {
	out.Emit(&agents.Notice{
		Level: agents.LevelWarning, Problem: agents.Problem{Code: code, Detail: fmt.Sprintf(format, args...)},
	})
}
