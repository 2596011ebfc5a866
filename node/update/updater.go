package update

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"

	"perch/agents"
	"perch/store"
)

// The values of UpdateStatus.Stage.
const (
	StageIdle        = "idle"
	StageDownloading = "downloading"
	StageRestarting  = "restarting"
)

// The server that follows a swap learns of its outcome from these. They pass between versions, so they never change.
const (
	fromVar    = "PERCH_UPDATED_FROM"
	failureVar = "PERCH_UPDATE_FAILURE"
)

// UpdateStatus is this machine's version, and how an update is going.
type UpdateStatus struct {
	Version     string          `json:"version"`
	Channel     string          `json:"channel"`
	Manual      *agents.Problem `json:"manual,omitempty" doc:"Why this build cannot update itself, and how to do it by hand."`
	Latest      string          `json:"latest,omitempty" doc:"The channel's version at the last check."`
	Available   bool            `json:"available" doc:"Latest is newer than this version."`
	Stage       string          `json:"stage" doc:"idle, downloading or restarting. The server is away for a moment after restarting."`
	Received    int64           `json:"received,omitempty" doc:"Bytes downloaded."`
	Total       int64           `json:"total,omitempty" doc:"The download's size, if it is known."`
	UpdatedFrom string          `json:"updated_from,omitempty" doc:"The version before, if this server was started by an update."`
	Problem     *agents.Problem `json:"problem,omitempty" doc:"Why the last update failed."`
}

// Updater fetches releases for a running server. It contacts nobody until it is asked.
type Updater struct {
	build   Build
	program string
	changed func()
	wanted  chan Release

	mu     sync.Mutex
	status UpdateStatus
	staged string
}

// New returns an updater that calls changed, which must not block, whenever its status has. It takes the outcome of a
// swap out of the environment.
func New(build Build, program string, changed func()) *Updater {
	u := &Updater{build: build, program: program, changed: changed, wanted: make(chan Release, 1)}
	u.status = UpdateStatus{
		Version: build.Version, Channel: build.Channel, Manual: build.manual(), Stage: StageIdle,
		UpdatedFrom: os.Getenv(fromVar),
	}
	if failure := os.Getenv(failureVar); failure != "" {
		u.status.Problem = rolledBack(failure)
	}
	os.Unsetenv(fromVar)
	os.Unsetenv(failureVar)
	return u
}

func rolledBack(detail string) *agents.Problem {
	return &agents.Problem{
		Code: codeFailed, Detail: detail,
		Remedy: "Nothing was lost. Remove the cause and try again, or wait for the next release.",
	}
}

// Status is the present status.
func (u *Updater) Status() UpdateStatus {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.status
}

func (u *Updater) change(edit func(*UpdateStatus)) UpdateStatus {
	u.mu.Lock()
	before := u.status
	edit(&u.status)
	after := u.status
	u.mu.Unlock()
	if after != before {
		u.changed()
	}
	return after
}

// Check asks the channel for its latest version.
func (u *Updater) Check(ctx context.Context) (UpdateStatus, error) { return u.look(ctx, false) }

// Start checks, and has Run fetch the release if it is newer. An update that is under way carries on.
func (u *Updater) Start(ctx context.Context) (UpdateStatus, error) { return u.look(ctx, true) }

func (u *Updater) look(ctx context.Context, take bool) (UpdateStatus, error) {
	if status := u.Status(); status.Stage != StageIdle {
		return status, nil
	}
	release, err := u.build.Latest(ctx)
	return u.change(func(s *UpdateStatus) {
		if err != nil || s.Stage != StageIdle {
			return
		}
		s.Latest, s.Available = release.Version, u.build.Newer(release.Version)
		if take {
			s.Problem = nil
		}
		if take && s.Available {
			s.Stage = StageDownloading
			u.wanted <- release
		}
	}), err
}

// Run downloads what Start asks for. It reports true once a release is staged: the caller then stops the server and
// calls Swap.
func (u *Updater) Run(ctx context.Context) (staged bool) {
	for {
		select {
		case <-ctx.Done():
			return false
		case release := <-u.wanted:
			if u.download(ctx, release) {
				return true
			}
		}
	}
}

func (u *Updater) download(ctx context.Context, release Release) bool {
	told := int64(-1)
	staged, err := u.build.Download(ctx, release, u.program, func(received, total int64) {
		// Every open app fetches the status at each change, so there are about fifty.
		if step := received / cmp.Or(total/50, 1<<20); step != told {
			told = step
			u.change(func(s *UpdateStatus) { s.Received, s.Total = received, total })
		}
	})
	u.change(func(s *UpdateStatus) {
		s.Stage, s.Received, s.Total, u.staged = StageRestarting, 0, 0, staged
		if err != nil {
			s.Stage, s.Problem = StageIdle, asProblem(err)
		}
	})
	if err != nil {
		slog.Warn("an update could not be fetched", "version", release.Version, "err", err)
	}
	return err == nil
}

func asProblem(err error) *agents.Problem {
	if problem, ok := errors.AsType[*agents.Problem](err); ok {
		return problem
	} else if store.IsFull(err) {
		return &agents.Problem{
			Code: agents.CodeDiskFull, Detail: "The disk has no room for the update.",
			Remedy: "Free some space and try again.",
		}
	}
	return &agents.Problem{
		Code: codeFailed, Detail: "The update failed: " + err.Error() + ".", Remedy: "Nothing was changed. Try again.",
	}
}

// Swap puts the staged release in place, or leaves everything as it was and says why. outcome is an entry for the
// environment of the next server.
func (u *Updater) Swap(ctx context.Context, database string, trial Trial) (outcome string, err error) {
	to := u.Status().Latest
	if err := (Swap{Program: u.program, Staged: u.staged, Database: database, Trial: trial}).Run(ctx); err != nil {
		detail := fmt.Sprintf("The update to %s was rolled back: %v.", to, err)
		return failureVar + "=" + detail, rolledBack(detail)
	}
	return fromVar + "=" + u.build.Version, nil
}
