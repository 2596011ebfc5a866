package agents

import (
	"errors"
	"fmt"
	"strings"
)

// Problem is a failure that a person can act on. It is an error, and travels in events and API replies.
type Problem struct {
	Code   string `json:"code" doc:"A stable name for programs. New codes may appear."`
	Detail string `json:"detail" doc:"The cause."`
	Remedy string `json:"remedy,omitempty" doc:"What to do about it."`
}

func (p *Problem) Error() string { return strings.TrimSpace(p.Detail + " " + p.Remedy) }

// MaxProblem is how many bytes of a cause are stored.
const MaxProblem = 4 << 10

// Problemf words a cause.
func Problemf(code, format string, args ...any) *Problem {
	return &Problem{Code: code, Detail: fmt.Sprintf(format, args...)}
}

// WithRemedy returns the problem with what to do about it.
func (p Problem) WithRemedy(remedy string) *Problem {
	p.Remedy = remedy
	return &p
}

// LaunchProblem words any error of a launch.
func LaunchProblem(err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	return Problemf(CodeAgentFailed, "The agent could not be started: %v.", err).
		WithRemedy("Your prompt is kept. Fix the cause, then try again.")
}

// HasCode reports whether an error is a Problem with this code.
func HasCode(err error, code string) bool {
	p, ok := errors.AsType[*Problem](err)
	return ok && p.Code == code
}

// Codes of refused commands.
const (
	CodeInvalid      = "invalid"
	CodeNotFound     = "not_found"
	CodeTooLarge     = "too_large"
	CodeQueueFull    = "queue_full"
	CodeAnswered     = "answered"
	CodeBusy         = "busy"
	CodeKeyReused    = "key_reused"
	CodeEpochChanged = "epoch_changed"
	CodeDiskFull     = "disk_full"
	CodeUnavailable  = "unavailable"
	CodeUnsupported  = "unsupported"
	CodeUntrusted    = "untrusted"
	CodeDamaged      = "database_damaged"
	CodeBadFolder    = "bad_folder"
)

// Codes of failed launches and turns.
const (
	CodeAgentMissing = "agent_missing"
	CodeAgentExited  = "agent_exited"
	CodeAgentFailed  = "agent_failed"
	CodeResumeFailed = "resume_failed"
	CodeSignedOut    = "signed_out"
	CodeRateLimited  = "rate_limited"
	CodeQuotaSpent   = "quota_spent"
	CodeModelSpent   = "model_spent" // one model's quota, while the account has room for others
	CodeModelFailed  = "model_failed"
	CodeTooOld       = "too_old"
	CodeBrokenConfig = "broken_config"
	CodeServerFailed = "mcp_server_failed"
	// CodeSecretMissing is for what a restore has brought back without its key.
	CodeSecretMissing = "secret_missing"
	// CodeEditAbandoned is for a queued prompt whose editor has gone quiet.
	CodeEditAbandoned = "edit_abandoned"
)

// DiskFull is the refusal of a command that could not be stored.
func DiskFull() *Problem {
	return &Problem{
		CodeDiskFull, "The disk that holds perch's data is full, so nothing was changed.",
		"Free some space and try again.",
	}
}

// Damaged is the refusal of whatever needs a damaged part of the database.
func Damaged() *Problem {
	return Problemf(CodeDamaged, "perch's database is damaged, and part of it cannot be read.").
		WithRemedy("On that machine, `perch backups` lists its backups, and `perch restore FILE` brings one back.")
}

// NoSession is the refusal of a session that does not exist.
func NoSession() error {
	return Problemf(CodeNotFound, "There is no such session.").
		WithRemedy("It may have been deleted; check the session list.")
}
