package claude

import (
	"fmt"
	"net/http"

	"perch/agents"
)

// providerProblem is a refusal by a provider that no retry can cure, or nil.
func (c *conversation) providerProblem(status int, detail string) *agents.Problem {
	switch p := c.launch.Provider; {
	case p == nil:
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return &agents.Problem{Code: "provider_refused", Detail: detail,
			Remedy: fmt.Sprintf(
				"Check its key in Settings, Providers, or with `perch provider set %q --key`. Then retry.", p.Name)}
	case status == http.StatusPaymentRequired:
		return &agents.Problem{
			Code: agents.CodeQuotaSpent, Detail: detail,
			Remedy: "Add credit with the provider, or continue on another account.",
		}
	}
	return nil
}
