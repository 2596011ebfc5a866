package worktree

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"perch/agents"
	"perch/agents/feature"
	"perch/agents/folder"
	"perch/agents/session"
	"perch/agents/specs"
	"perch/store"
)

// RemovedKey is the setting of a session whose worktree has been removed. It holds that Worktree.
const RemovedKey = "worktree_removed"

// Feature plugs it into the server. Its gate must come before any that needs the session's folder.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Routes:   s.routes(),
		Work:     []func(context.Context){s.followTitles},
		Sessions: session.Hooks{Spec: s.place, Gate: s.prepare},
	}
}

// place moves a new session into a worktree of its own, if it asks for one.
func (s *Service) place(ctx context.Context, draft *specs.Draft) (err error) {
	if request := draft.New; request != nil && request.Worktree != nil {
		title := cmp.Or(agents.OneLine(request.Title), agents.Prompt{Text: agents.Text{Text: request.Prompt}}.Title())
		draft.Dir, err = s.create(ctx, Worktree{ID: draft.Session}, draft.Dir, title, *request.Worktree)
	}
	return err
}

func (s *Service) prepare(ctx context.Context, state agents.Session) error {
	id, err := s.renew(ctx, state)
	if err != nil || specs.Missing(state) != nil {
		return err
	}
	if state.TurnNumber() == 0 {
		warn(ctx, s.name(ctx, state))
	}
	if err := s.tellNotices(ctx, state, id); err != nil {
		return err
	}
	if err := s.setUp(ctx, state, id); err != nil {
		return err
	}
	return s.noteEmptySubmodules(ctx, state)
}

// renew gives a session whose worktree was removed a new one in the same place, where its agent finds its
// conversation. It returns the id that the session's worktree has, if it has one.
func (s *Service) renew(ctx context.Context, state agents.Session) (id string, err error) {
	release, err := s.holdPlace(ctx, state.Spec.Dir)
	if err != nil {
		return "", err
	}
	defer release()
	var old Worktree
	removed, err := s.Store.Setting(ctx, state.ID, RemovedKey, &old)
	below, within := folder.Relative(state.Spec.Dir, old.Path)
	if err != nil || !removed || !within || old.Stray || folder.CheckoutTop(old.Repository) == "" {
		return state.ID, err
	}
	// A gate is given up whenever the queue changes.
	ctx = context.WithoutCancel(ctx)
	if _, err := os.Stat(old.Path); err != nil {
		title := state.Queue[0].Title()
		fresh := Worktree{ID: old.ID, Path: old.Path, Branch: old.Branch}
		dir := filepath.Join(old.Repository, below)
		if _, err := s.create(ctx, fresh, dir, title, agents.NewWorktree{Base: old.Base}); err != nil {
			return "", err
		}
	}
	if folder.CheckoutTop(old.Path) == "" {
		return "", agents.Problemf(agents.CodeBadFolder, "This session's worktree was only partly removed.").
			WithRemedy("Delete " + old.Path + ", and discard it again from Worktrees.")
	}
	checkout := folder.Checkout(state.Spec.Dir)
	note := "Your earlier worktree was removed. This folder is a new one, on the new branch " + checkout.Branch +
		", which starts from " + old.Base + " as it is now."
	notice := agents.Problemf("new_worktree", "This goes on in a new worktree, on the branch %s.", checkout.Branch)
	_, err = s.Sessions.Tell(ctx, agents.Caller{}, state.ID, note,
		&agents.Notice{Level: agents.LevelInfo, Problem: *notice})
	if err == nil {
		_, err = s.Sessions.Record(ctx, agents.Caller{}, state.ID, &agents.CheckoutChanged{Checkout: checkout},
			func(tx *store.Tx) error { return tx.DeleteSetting(state.ID, RemovedKey) })
	}
	return old.ID, err
}

func (s *Service) tellNotices(ctx context.Context, state agents.Session, id string) error {
	var stored []byte
	var notices []agents.Problem
	err := s.Store.QueryRow(ctx, `SELECT notices FROM worktrees WHERE id = ?`, id).Scan(&stored)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err == nil {
		err = json.Unmarshal(stored, &notices)
	}
	for i := 0; i < len(notices) && err == nil; i++ {
		once := agents.Caller{Key: fmt.Sprint("worktree:", state.ID, ":", state.TurnNumber(), ":", i)}
		_, err = s.Sessions.Record(ctx, once, state.ID, &agents.Notice{Level: agents.LevelWarning, Problem: notices[i]},
			nil)
	}
	if err != nil || len(notices) == 0 {
		return err
	}
	return s.Store.Exec(ctx, `UPDATE worktrees SET notices = 'null' WHERE id = ?`, id)
}
