package ship

import (
	"context"
	"fmt"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/forge"
	"perch/store"
)

const (
	firstPause = 3 * time.Second
	// runningPause is the longest while checks run, for up to runningTime after a push.
	runningPause = 30 * time.Second
	runningTime  = time.Hour
	longestPause = 5 * time.Minute
)

// watch polls a session's pull request while that is open and the session is not archived: soon, then ever less often.
func (s *Service) watch(id string) {
	s.mu.Lock()
	soon, watching := s.watched[id]
	if !watching {
		soon = make(chan struct{}, 1)
		s.watched[id] = soon
	}
	select {
	case soon <- struct{}{}:
	default:
	}
	s.mu.Unlock()
	if !watching {
		s.spawn(func() { s.follow(id, soon) })
	}
}

func (s *Service) follow(id string, soon chan struct{}) {
	for pause := firstPause; ; {
		select {
		case <-soon:
			pause = firstPause
			continue
		case <-s.life.Done():
			return
		case <-time.After(pause):
		}
		var r Record
		state, err := s.Sessions.Get(s.life, id)
		if err == nil && !state.Archived {
			r = s.poll(s.life, id)
		}
		if !r.openPull() && s.leave(id, soon) {
			return
		}
		if pause = min(pause*3/2, longestPause); r.openPull() && r.Problem == nil &&
			forge.Overall(r.Pull.Checks) == forge.Pending && time.Since(r.Moved) < runningTime {
			pause = min(pause, runningPause)
		}
	}
}

// leave ends a watch, unless it has been asked for again.
func (s *Service) leave(id string, soon chan struct{}) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(soon) == 0 {
		delete(s.watched, id)
	}
	return len(soon) == 0
}

// tell notes news in the chat, and so on the phone. It repeats none of the forge's text.
func (s *Service) tell(ctx context.Context, id string, was, now *PullStatus) {
	say := func(about any, level agents.Level, notify, format string) {
		once := agents.Caller{Key: "ship:" + store.Hash(fmt.Append(nil, id, now.Number, notify, about))}
		notice := &agents.Notice{Level: level, Notify: "pull/" + notify,
			Problem: *agents.Problemf("pull_"+notify, format, now.Number)}
		_, err := s.Sessions.Record(ctx, once, id, notice, nil)
		warn(err)
	}
	checks := forge.Overall(now.Checks)
	switch news := checks != forge.Overall(was.Checks) || now.Commit != was.Commit; {
	case now.State == forge.Merged:
		say("", agents.LevelInfo, "merged", "Pull request #%d is merged.")
	case now.State == forge.Closed:
		say("", agents.LevelWarning, "closed", "Pull request #%d was closed without a merge.")
	case news && checks == forge.Failed:
		say(now.Commit, agents.LevelWarning, "failed", "A check of pull request #%d has failed.")
	case news && checks == forge.Passed:
		say(now.Commit, agents.LevelInfo, "passed", "The checks of pull request #%d have passed.")
	}
	unseen := func(c forge.PullComment) bool { return !slices.Contains(was.Comments, c) }
	if i := slices.IndexFunc(now.Comments, unseen); i >= 0 {
		say(now.Comments[i].ID, agents.LevelInfo, "comments", "Pull request #%d has new comments.")
	}
}
