package ship

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"perch/agents/forge"
)

const (
	maxComments = 50
	// checksStart is how long a new commit is expected to get the checks that the last one had.
	checksStart = 5 * time.Minute
	// refreshTime is how long a reader waits for the forge.
	refreshTime = 6 * time.Second
)

// pushedTo is the repository that has the branch: the base's, or a fork of it.
func (s *Service) pushedTo(c *checkout) forge.Name {
	return cmp.Or(s.Forges.Locate(c.git.Addresses(c.Remote)...), c.forge).Name
}

func (s *Service) findPull(ctx context.Context, c *checkout) (*forge.Pull, error) {
	open, err := c.forge.Pulls(ctx, c.forge.Name)
	from := s.pushedTo(c)
	if i := slices.IndexFunc(open, func(p forge.Pull) bool { return p.Branch == c.Branch && from.Is(p.From) }); i >= 0 {
		return &open[i], nil
	}
	return nil, err
}

// discover also finds what somebody else has done, such as the agent: a pull request that is open, or a merge.
func (s *Service) discover(ctx context.Context, c *checkout) {
	ctx, cancel := context.WithTimeout(ctx, refreshTime)
	defer cancel()
	// A failure here is left to the step that needs the forge or the remote, which names it.
	var pull *forge.Pull
	switch {
	case c.record.openPull():
		s.poll(ctx, c.state.ID)
		s.watch(c.state.ID)
		return
	case c.forge == nil, c.merged:
	case c.foreign == 0:
		pull, _ = s.findPull(ctx, c)
	default:
		if found, err := c.forge.Pull(ctx, c.forge.Name, c.foreign); err == nil {
			pull = &found
		}
	}
	if pull != nil {
		warn(s.adopt(ctx, c, *pull))
	} else if !c.merged && c.remoteBase != "" && s.Git.Refresh(ctx, c.git.Dir, c.baseRemote, c.Base) == nil &&
		c.git.RemoteTip(c.baseRemote, c.Base) != c.remoteBase {
		s.Changed()
	}
}

func (s *Service) adopt(ctx context.Context, c *checkout, pull forge.Pull) error {
	_, err := s.update(ctx, c.state.ID, func(r *Record) {
		r.onBranch(c.Branch)
		r.Pull, r.Repository, r.Moved, r.Sent = &PullStatus{Pull: pull}, c.forge.URL, time.Now().UTC(), nil
	})
	s.poll(ctx, c.state.ID)
	s.watch(c.state.ID)
	return err
}

// openPull takes one that is open already for its own.
func (s *Service) openPull(ctx context.Context, c *checkout, request StepRequest) error {
	if c.forge == nil {
		return forge.NotConnected()
	}
	pull, err := s.findPull(ctx, c)
	if err == nil && pull == nil {
		pull = new(forge.Pull)
		*pull, err = c.forge.Open(ctx, c.forge.Name, forge.NewPull{
			Title: request.Title, Body: request.Body, Base: c.Base, Branch: c.Branch, From: s.pushedTo(c),
		})
	}
	if err != nil {
		return forge.ProblemOf(err)
	}
	return s.adopt(ctx, c, *pull)
}

// mergePull merges the commit that is here, and no later one.
func (s *Service) mergePull(ctx context.Context, c *checkout, method string) error {
	if c.forge == nil {
		return forge.NotConnected()
	}
	if method == "" {
		methods, err := c.forge.MergeMethods(ctx, c.forge.Name)
		if err != nil {
			return forge.ProblemOf(err)
		}
		method = cmp.Or(append(methods, "merge")...)
	}
	err := c.forge.Merge(ctx, c.forge.Name, c.Pull.Number, c.Head, method)
	// An earlier try may have got through, and a reply may have been lost.
	if r := s.poll(ctx, c.state.ID); r.Pull != nil && r.Pull.State == forge.Merged || err == nil {
		return nil
	}
	problem := forge.ProblemOf(err)
	return problem.WithRemedy(cmp.Or(problem.Remedy,
		"It may need an approval, passing checks or an update from its base. Its page says which."))
}

// poll asks the forge about a session's open pull request, stores what has changed, and tells the person.
func (s *Service) poll(ctx context.Context, id string) Record {
	release, err := s.asking.Take(ctx, id)
	if err != nil {
		return Record{}
	}
	defer release()
	was, err := s.record(ctx, id)
	if err != nil || !was.openPull() {
		return was
	}
	seen, err := s.fetch(ctx, was)
	if ctx.Err() != nil {
		return was
	}
	apply := func(r *Record) {
		if r.Pull == nil || r.Pull.Number != was.Pull.Number {
			return
		} else if r.Problem = forge.ProblemOf(err); err == nil {
			r.take(seen)
		}
	}
	now := was
	if apply(&now); reflect.DeepEqual(now, was) {
		return was
	}
	// News comes first, since it is told only once, and would be lost if the server ended in between.
	s.tell(ctx, id, was.Pull, now.Pull)
	now, failure := s.update(ctx, id, apply)
	warn(failure)
	return now
}

func (s *Service) fetch(ctx context.Context, r Record) (seen PullStatus, err error) {
	repo := s.Forges.Locate(r.Repository)
	if repo == nil {
		return seen, forge.NotConnected()
	}
	if seen.Pull, err = repo.Pull(ctx, repo.Name, r.Pull.Number); err != nil || seen.State != forge.Open {
		return seen, err
	}
	if seen.Checks, err = repo.Checks(ctx, repo.Name, seen.Commit); err == nil {
		seen.Comments, err = repo.Comments(ctx, repo.Name, seen.Number)
	}
	return seen, err
}

func (r *Record) take(seen PullStatus) {
	if seen.Commit != r.Pull.Commit {
		r.Moved = time.Now().UTC()
	}
	seen.Checks = append([]forge.PullCheck(nil), seen.Checks...)
	if len(seen.Checks) == 0 && seen.State == forge.Open && time.Since(r.Moved) < checksStart {
		for _, earlier := range r.Pull.Checks {
			seen.Checks = append(seen.Checks, forge.PullCheck{Name: earlier.Name, State: forge.Pending})
		}
	}
	var unsent []forge.PullComment
	for _, c := range seen.Comments {
		if !slices.Contains(r.Sent, c.ID) && len(unsent) < maxComments {
			unsent = append(unsent, c)
		}
	}
	seen.Comments, r.Pull = unsent, &seen
	if seen.State == forge.Merged {
		r.Stage = Merged
	}
}
