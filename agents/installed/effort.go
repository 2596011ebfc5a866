package installed

import (
	"context"
	"slices"
	"strings"

	"perch/agents"
)

// usualEfforts pass even if the catalog lacks them, since it may be older than the agent.
var usualEfforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// CheckEffort refuses an effort that no model of the agent has. An agent that has named none may have any.
func (a *Agents) CheckEffort(ctx context.Context, spec agents.Spec) error {
	if spec.Effort == "" || slices.Contains(usualEfforts, spec.Effort) {
		return nil
	}
	catalog, err := a.Catalog(ctx, "", spec)
	var offered []string
	for _, model := range catalog.Models {
		for _, effort := range model.Efforts {
			effort = strings.ToLower(effort)
			if !slices.Contains(offered, effort) {
				offered = append(offered, effort)
			}
		}
	}
	if err != nil || len(offered) == 0 || slices.Contains(offered, spec.Effort) {
		return err
	}
	return agents.Problemf(agents.CodeInvalid, "There is no effort %q.", spec.Effort).
		WithRemedy("Choose one of: " + strings.Join(offered, ", ") + ".")
}
