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
)

// checkLimit is how long one check may take. It leaves room for a check with a limit of its own to name the cause.
const checkLimit = 40 * time.Second

// Level is how a check came out.
type Level string

const (
	LevelOK Level = "ok"
	// LevelInfo is something optional that is not set up.
	LevelInfo Level = "info"
	// LevelWarning works now, but less well than it could or not for long.
	LevelWarning Level = "warning"
	// LevelFailure makes the report unhealthy.
	LevelFailure Level = "failure"
)

// Finding is the outcome of one check.
type Finding struct {
	Subject string `json:"subject" doc:"What was checked, such as Certificate."`
	Level   Level  `json:"level" enum:"ok,info,warning,failure"`
	Detail  string `json:"detail"`
	Remedy  string `json:"remedy,omitempty"`
}

// OK is a finding of health.
func OK(format string, args ...any) Finding {
	return Finding{Level: LevelOK, Detail: fmt.Sprintf(format, args...)}
}

// Info is a finding that something optional is not set up.
func Info(detail, remedy string) Finding {
	return Finding{Level: LevelInfo, Detail: detail, Remedy: remedy}
}

// Warn is a finding of something that works, but deserves attention.
func Warn(detail, remedy string) Finding {
	return Finding{Level: LevelWarning, Detail: detail, Remedy: remedy}
}

// Fail is a finding of something broken.
func Fail(detail, remedy string) Finding {
	return Finding{Level: LevelFailure, Detail: detail, Remedy: remedy}
}

func (f Finding) about(subject string) Finding {
	f.Subject = subject
	return f
}

// Checkup is every finding, in the order that the checks were added.
type Checkup struct {
	Healthy  bool      `json:"healthy" doc:"No finding is a failure."`
	Findings []Finding `json:"findings"`
}

// Doctor holds the checks. The zero value has none. Add them all before the first Examine.
type Doctor struct{ checks []check }

type check struct {
	subject string
	run     func(context.Context) []Finding
}

// Add adds a check. It runs alongside the others, and must change nothing.
func (d *Doctor) Add(subject string, run func(context.Context) Finding) {
	d.AddMany(subject, func(ctx context.Context) []Finding { return []Finding{run(ctx)} })
}

// AddMany adds a check with any number of findings, which may name subjects of their own.
func (d *Doctor) AddMany(subject string, run func(context.Context) []Finding) {
	d.checks = append(d.checks, check{subject, run})
}

// Examine runs every check. One that hangs is a failure, and hides none of the others.
func (d *Doctor) Examine(ctx context.Context) Checkup {
	ctx, cancel := context.WithTimeout(ctx, checkLimit)
	defer cancel()
	results := make([][]Finding, len(d.checks))
	var running sync.WaitGroup
	for i, c := range d.checks {
		running.Go(func() { results[i] = c.within(ctx) })
	}
	running.Wait()
	findings := append([]Finding{}, slices.Concat(results...)...)
	return Checkup{!slices.ContainsFunc(findings, func(f Finding) bool { return f.Level == LevelFailure }), findings}
}

func (c check) within(ctx context.Context) (findings []Finding) {
	done := make(chan []Finding, 1)
	go func() { done <- c.run(ctx) }()
	select {
	case findings = <-done:
	case <-ctx.Done():
		findings = []Finding{Fail(fmt.Sprintf("The check did not finish within %.0f seconds.", checkLimit.Seconds()),
			"Try again when the machine is less busy, and read `perch logs`.")}
	}
	for i := range findings {
		findings[i].Subject = cmp.Or(findings[i].Subject, c.subject)
	}
	return findings
}
