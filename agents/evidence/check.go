package evidence

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/snapshot"
)

const (
	maxPaths = 50
	// readPatience is how long a reader waits for the files to be listed.
	readPatience = 8 * time.Second
)

// Check lists the session's files, to compare them with those of the check's last run.
func (s *Service) Check(ctx context.Context, id string) (CheckStatus, error) {
	state, err := s.Sessions.Get(ctx, id)
	if err != nil {
		return CheckStatus{}, err
	}
	check := s.Projects.Of(state).Check
	if check == "" {
		return CheckStatus{State: Unset, Summary: "No check is set"}, nil
	}
	dir := snapshot.Resolved(state.Spec.Dir)
	runs, err := s.runsOf(ctx, state, func(run CommandRun) bool {
		same, inDir := matches(run.Command, check, state.Spec.Dir)
		return same && (inDir || run.Dir == "" || snapshot.Resolved(run.Dir) == dir)
	})
	if err != nil {
		return CheckStatus{}, err
	}
	status := CheckStatus{Command: check, State: NotRun, Summary: "Not run yet"}
	if len(runs) > 0 {
		status.Run = &runs[0]
	}
	if status.Run != nil && status.Run.Running {
		status.State, status.Summary = Running, "Running"
		return status, nil
	}
	waiting, cancel := context.WithTimeout(ctx, readPatience)
	defer cancel()
	// With no run yet, this makes the listing at the start of the first one quick.
	now, err := s.treeNow(waiting, state.Spec)
	if status.Run != nil {
		s.judge(ctx, &status, state, now, err)
	}
	return status, nil
}

// judge words a run that has ended. unlisted is why there is no tree now.
func (s *Service) judge(ctx context.Context, status *CheckStatus, state agents.Session, now *tree, unlisted error) {
	run := status.Run
	_, inDir := matches(run.Command, status.Command, state.Spec.Dir)
	unknown := func(summary, reason string) { status.State, status.Summary, status.Reason = Unknown, summary, reason }
	compare := func() string {
		paths := s.changedSince(ctx, state.ID, run.Before, now)
		status.Changed, status.Paths = len(paths), named(paths, state.Spec)
		if len(paths) == 1 {
			return "1 file changed since"
		} else if len(paths) > 1 {
			return fmt.Sprintf("%d files changed since", len(paths))
		}
		return "Files changed since"
	}
	switch {
	case run.Status == nil:
		unknown("No result", "It was stopped or refused, ran in the background, or its exit status was not reported.")
	case run.Dir == "" && !inDir:
		unknown("Not known", "The agent ran it, but may have been in another folder.")
	case *run.Status != 0:
		status.State, status.Summary = Failed, "Failed"
		if unlisted == nil && run.Before != "" && run.Before == run.After &&
			contentOf(run.Before) != contentOf(now.id) {
			status.Summary += "; " + strings.ToLower(compare())
		}
	case errors.Is(unlisted, context.DeadlineExceeded):
		unknown("Not known", "The files are still being read.")
	case unlisted != nil:
		unknown("Not known", "The files cannot be compared: "+strings.TrimSuffix(unlisted.Error(), ".")+".")
	case run.Before == "" || run.After == "":
		unknown("Not known", "It exited with 0, but perch could not tell which files it ran on. Run it again.")
	case run.Before != run.After:
		unknown("Files changed while it ran",
			"It exited with 0, but not on one state of the files. If it writes some itself, add them to .gitignore.")
		status.Paths = named(writtenDuring(run, now), state.Spec)
	case contentOf(run.Before) != contentOf(now.id):
		status.State, status.Summary = Stale, compare()
	default:
		status.State, status.Summary = Passed, "Passed on exactly this"
		// The command may have run before it was made the check.
		_ = s.keepManifest(ctx, state.ID, now)
	}
}

func writtenDuring(run *CommandRun, now *tree) (paths []string) {
	from, to := run.Started.Add(-snapshot.ClockLag).UnixNano(), run.Ended.Add(snapshot.ClockLag).UnixNano()
	now.files(func(path string, file snapshot.Listed) {
		if from <= file.Changed && file.Changed <= to {
			paths = append(paths, path)
		}
	})
	return paths
}

// named is the first few paths, from the working folder where they are in it.
func named(paths []string, spec agents.Spec) []string {
	slices.Sort(paths)
	paths, dir := paths[:min(len(paths), maxPaths)], snapshot.Resolved(spec.Dir)
	for i, path := range paths {
		if rel, within := folder.Relative(path, dir); within {
			paths[i] = rel
		}
	}
	return paths
}
