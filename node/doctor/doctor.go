// Package doctor examines the running server from inside, where its PATH, logins and
// network are those that the agents get. Features add their own checks.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"perch/agents/health"
)

// checkLimit is how long one check may take. It leaves room for a check with a limit of its own to name the cause.
const checkLimit = 40 * time.Second

// Checkup is every finding, in the order that the checks were added.
type Checkup struct {
	Healthy  bool             `json:"healthy" doc:"No finding is a failure."`
	Findings []health.Finding `json:"findings"`
}

// examine runs every check. One that hangs is a failure, and hides none of the others.
func examine(ctx context.Context, checks []health.Check) Checkup {
	ctx, cancel := context.WithTimeout(ctx, checkLimit)
	defer cancel()
	results := make([][]health.Finding, len(checks))
	var running sync.WaitGroup
	for i, c := range checks {
		running.Go(func() { results[i] = runWithin(ctx, c) })
	}
	running.Wait()
	findings := append([]health.Finding{}, slices.Concat(results...)...)
	return Checkup{!slices.ContainsFunc(findings, func(f health.Finding) bool {
		return f.Level == health.LevelFailure
	}), findings}
}

func runWithin(ctx context.Context, c health.Check) (findings []health.Finding) {
	done := make(chan []health.Finding, 1)
	go func() { done <- c.Run(ctx) }()
	select {
	case findings = <-done:
	case <-ctx.Done():
		findings = []health.Finding{health.Fail(fmt.Sprintf("The check did not finish within %.0f seconds.",
			checkLimit.Seconds()),
			"Try again when the machine is less busy, and read `perch logs`.")}
	}
	for i := range findings {
		findings[i].Subject = cmp.Or(findings[i].Subject, c.Subject)
	}
	return findings
}
