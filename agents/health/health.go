// Package health is the vocabulary of the doctor's checks.
package health

import (
	"context"
	"fmt"
)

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

// About gives a finding a subject of its own.
func (f Finding) About(subject string) Finding {
	f.Subject = subject
	return f
}

// Check examines one subject. It runs alongside the others, and must change nothing.
type Check struct {
	Subject string
	Run     func(context.Context) []Finding
}

// One is the list of one check with one finding.
func One(subject string, run func(context.Context) Finding) []Check {
	return []Check{{subject, func(ctx context.Context) []Finding { return []Finding{run(ctx)} }}}
}
