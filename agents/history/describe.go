package history

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"log/slog"
	"path/filepath"
	"strings"
	"time"

	"perch/agents"
	"perch/agents/archive"
	"perch/agents/folder"
	"perch/agents/history/storage"
)

const (
	headBytes = 16 << 20
	tailBytes = 256 << 10
)

// A title of a higher rank replaces one of a lower.
const (
	titleCommand = iota + 1
	titlePrompt
	titleGenerated
	titleChosen
)

// find returns the conversation with an id, or all with "*". Of the copies in several accounts, the latest counts.
// unsure names the agents that could not be asked.
func (s *Service) find(
	ctx context.Context, agent, id string,
) (found map[string]stored, unsure map[string]bool, err error) {
	places, err := s.Accounts.Places(ctx)
	found, unsure = map[string]stored{}, map[string]bool{}
	for _, place := range places {
		if agent != "" && place.Agent != agent {
			continue
		}
		add := func(c stored) {
			c.Agent, c.Account = place.Agent, place.Account
			if archive.PlainName(c.ID) && c.Modified >= found[c.ID].Modified+1 {
				found[c.ID] = c
			}
		}
		for name, file := range archive.Current(place.Transcripts(id)) {
			add(stored{Conversation: Conversation{ID: name}, File: file})
		}
		if err := inDatabase(place.Home.Database, id, add); err != nil && !errors.Is(err, fs.ErrNotExist) {
			slog.Debug("an agent's conversations could not be listed", "agent", place.Agent, "err", err)
			unsure[place.Agent] = true
		}
	}
	return found, unsure, err
}

func inDatabase(path, id string, add func(stored)) error {
	db, err := archive.OpenDatabase(path)
	if err != nil {
		return err
	}
	defer db.Close()
	return rows(db, func(r *sql.Rows) error {
		c := stored{File: archive.File{Path: path}, titleRank: titleGenerated}
		err := r.Scan(&c.ID, &c.Dir, &c.Title, &c.Modified)
		c.Modified *= int64(time.Millisecond)
		if strings.HasPrefix(c.Title, "New session - ") {
			c.Title, c.titleRank = "", 0
		}
		add(c)
		return err
	}, storage.SessionsQuery+` AND id GLOB ?`, id)
}

// locate opens a conversation as it is now, whether or not it has been indexed.
func (s *Service) locate(ctx context.Context, agent, id string) (*transcript, error) {
	if !archive.PlainName(id) {
		return nil, errNoConversation(id)
	}
	found, _, err := s.find(ctx, agent, id)
	if err != nil {
		return nil, err
	}
	t, err := s.read(found[id])
	if found[id].ID == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, errNoConversation(id)
	}
	return t, err
}

// described is locate and describe.
func (s *Service) described(ctx context.Context, id string) (*transcript, error) {
	t, err := s.locate(ctx, "", id)
	if err != nil {
		return nil, err
	}
	if db, err := s.index(ctx); err == nil && t.titleRank == 0 {
		// if it is there
		_ = db.QueryRow(`SELECT title, title_rank FROM transcripts WHERE id = ?`, id).Scan(&t.Title, &t.titleRank)
	}
	if _, err := t.describe(); err != nil {
		_ = t.Close()
		return nil, err
	}
	return t, nil
}

func (c *stored) entitle(title string, rank int) {
	if strings.TrimSpace(title) != "" && rank > c.titleRank {
		c.Title, c.titleRank = (agents.Prompt{Text: agents.Text{Text: title}}).Title(), rank
	}
}

func rankOf(e archive.Entry) int {
	if e.Named {
		return titleChosen
	}
	return titleGenerated
}

// describe reads the two ends of a transcript, and reports whether a person said anything in it.
func (t *transcript) describe() (spoken bool, err error) {
	child, read := false, 0
	_, err = t.Forward(0, func(position int64, data []byte) bool {
		r := t.record(position, data)
		t.Dir, child, read = cmp.Or(t.Dir, r.Dir), child || r.Child, read+r.size
		if prompt := r.Prompt(); prompt != nil && strings.HasPrefix(prompt.Text.Text, "/") {
			t.entitle(prompt.Text.Text, titleCommand)
		} else if prompt != nil {
			t.entitle(prompt.Text.Text, titlePrompt)
			spoken = true
		}
		return !spoken && !child && read < headBytes
	})
	if err != nil || child {
		return false, err
	}
	latest, worked := stored{}, map[string]int{}
	read = 0
	err = t.Backward(storage.End, func(position int64, data []byte) bool {
		r := t.record(position, data)
		latest.entitle(r.Title, rankOf(r.Entry))
		if len(r.Events) > 0 && t.Active.IsZero() {
			t.Active = r.At
		}
		worked[r.Dir]++
		for _, event := range r.Events {
			if called, ok := event.(*agents.ToolCalled); ok && len(called.Call.Paths) > 0 {
				worked[filepath.Dir(called.Call.Paths[0])]++
			} else if _, replied := event.(*agents.Message); replied {
				spoken = true
			}
		}
		read += r.size
		return read < tailBytes || t.Active.IsZero() && read < headBytes
	})
	if latest.titleRank >= t.titleRank && latest.Title != "" {
		t.Title, t.titleRank = latest.Title, latest.titleRank
	}
	if t.Active.IsZero() {
		t.Active = time.Unix(0, t.Modified)
	}
	t.Title, t.Active, t.Repository = cmp.Or(t.Title, "Untitled"), t.Active.UTC().Truncate(time.Millisecond),
		repository(t.Dir, worked)
	return spoken, err
}

// repository is that of the folder, or else the one in which clearly most of the work was done.
func repository(dir string, worked map[string]int) string {
	if !filepath.IsAbs(dir) {
		return ""
	}
	if own := folder.Checkout(dir).Repository; own != "" {
		return own
	}
	votes, total := map[string]int{}, 0
	for path, count := range worked {
		if !filepath.IsAbs(path) || path == dir {
			continue
		}
		if root := folder.Checkout(path).Repository; root != "" {
			votes[root], total = votes[root]+count, total+count
		}
	}
	for root, count := range votes {
		if 3*count >= 2*total {
			return root
		}
	}
	return ""
}
