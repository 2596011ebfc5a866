package history

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/history/storage"
)

const (
	scanBatch  = 200
	sliceBytes = 4 << 20 // of transcripts in one transaction
	maxText    = 1 << 20
)

// scan brings the list of transcripts up to date. It opens only those that have changed.
func (s *Service) scan(ctx context.Context) error {
	found, unsure, err := s.find(ctx, "", "*")
	if err != nil {
		return err
	}
	var gone []string
	err = rows(s.db, func(r *sql.Rows) error {
		var was stored
		if err := r.Scan(&was.ID, &was.Agent, &was.Account, &was.Path, &was.Size, &was.Modified, &was.Title,
			&was.titleRank); err != nil {
			return err
		}
		switch now, exists := found[was.ID]; {
		case !exists && !unsure[was.Agent]:
			gone = append(gone, was.ID)
		case now.File == was.File && now.Account == was.Account:
			delete(found, was.ID)
		case exists && now.titleRank == 0 && was.titleRank >= titleGenerated && now.Size >= was.Size:
			now.Title, now.titleRank = was.Title, was.titleRank
			found[was.ID] = now
		}
		return nil
	}, `SELECT id, agent, account, path, size, modified, title, title_rank FROM transcripts`)
	if err == nil && len(gone) > 0 {
		defer s.Changed()
		err = s.write(func(b *batch) error {
			for _, id := range gone {
				b.forget(id)
				b.exec(`DELETE FROM transcripts WHERE id = ?`, id)
			}
			return nil
		})
	}
	changed := slices.SortedFunc(maps.Values(found), func(a, b stored) int {
		return cmp.Compare(b.Modified, a.Modified)
	})
	for chunk := range slices.Chunk(changed, scanBatch) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			break
		}
		err = s.write(func(b *batch) error {
			for _, c := range chunk {
				s.list(ctx, b, c)
			}
			return nil
		})
		s.Changed()
	}
	return err
}

// list leaves a transcript that cannot be read for the next scan.
func (s *Service) list(ctx context.Context, b *batch, c stored) {
	claim, claimed := s.claims[c.ID]
	if claimed && !claim.Deleted {
		if err := s.CatchUp(ctx, claim.Session); err != nil {
			slog.Debug("turns from a terminal were not added", "session", claim.Session, "err", err)
		}
	}
	spoken := false
	if !claimed || claim.From > 0 {
		t, err := s.read(c)
		if err == nil {
			spoken, err = t.describe()
			c, _ = t.stored, t.Close()
		}
		if err != nil {
			slog.Debug("a transcript could not be read", "path", c.Path, "err", err)
			return
		}
	}
	b.exec(
		`INSERT INTO transcripts
(id, agent, account, path, size, modified, title, title_rank, dir, repository, active, listed, pending)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13) ON CONFLICT DO UPDATE SET
(agent, account, path, size, modified, title, title_rank, dir, repository, active, listed, pending)
= (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)`,
		c.ID, c.Agent, c.Account, c.Path, c.Size, c.Modified, c.Title, c.titleRank, c.Dir, c.Repository,
		c.Active.UnixMilli(), spoken && !claimed, spoken)
	if !spoken {
		b.forget(c.ID)
		b.exec(`UPDATE transcripts SET position = 0, seal = 0 WHERE id = ?`, c.ID)
	}
}

// readPending indexes a slice of the text that is new, that of the latest transcripts first.
func (s *Service) readPending(ctx context.Context) (more bool, err error) {
	if err := s.db.QueryRow(`SELECT EXISTS (SELECT 1 FROM transcripts WHERE pending)`).Scan(&more); err != nil ||
		!more {
		return false, err
	}
	return true, s.write(func(b *batch) error {
		for left := sliceBytes; left > 0 && b.err == nil && ctx.Err() == nil; left -= 4 << 10 {
			var c stored
			var position, seal int64
			err := b.tx.QueryRow(
				`SELECT id, agent, path, dir, title, title_rank, position, seal FROM transcripts WHERE pending
				ORDER BY active DESC LIMIT 1`).
				Scan(&c.ID, &c.Agent, &c.Path, &c.Dir, &c.Title, &c.titleRank, &position, &seal)
			if errors.Is(err, sql.ErrNoRows) {
				return nil
			} else if err != nil {
				return err
			}
			t, err := s.read(c)
			if err != nil {
				b.exec(`UPDATE transcripts SET pending = 0, modified = 0 WHERE id = ?`, c.ID)
				continue
			}
			if t.Seal(position) != seal {
				b.forget(c.ID)
				position = 0
			}
			left = s.readText(b, t, position, left)
			_ = t.Close()
		}
		return nil
	})
}

func (s *Service) readText(b *batch, t *transcript, from int64, left int) int {
	until, last, more := int64(storage.End), "", false
	if claim, claimed := s.claims[t.ID]; claimed {
		until = claim.From
	}
	next, err := t.Forward(from, func(position int64, data []byte) bool {
		more = left <= 0
		if more || position >= until {
			return false
		}
		r := t.record(position, data)
		left -= r.size
		if r.Parent != last || r.Undone > 0 || r.Root {
			if start := t.branchStart(r); start < position {
				b.exec(`INSERT OR REPLACE INTO abandoned VALUES (?, ?, ?)`, t.ID, start, position)
				b.remove(t.ID, `seq >= ? AND NOT in_session`, seqAt(start))
			}
		}
		last = cmp.Or(r.ID, last)
		t.entitle(r.Title, rankOf(r.Entry))
		for i, event := range r.shown() {
			if role, text := said(event); text.Text != "" {
				b.add(message{
					source: t.ID, seq: seqAt(position) + int64(i), unix: r.At.Unix(), role: role,
					text: text.Text[:min(len(text.Text), maxText)],
				})
			}
		}
		return true
	})
	b.exec(
		`UPDATE transcripts SET position = ?, seal = ?, pending = ?, title = ?, title_rank = ?,
		modified = iif(?, 0, modified) WHERE id = ?`,
		next, t.Seal(next), more && err == nil, t.Title, t.titleRank, err != nil, t.ID)
	return left
}

// said is the text of what the person wrote, or of the agent's reply to them.
func said(event agents.Payload) (role string, text agents.Text) {
	switch e := event.(type) {
	case *agents.TurnStarted:
		if e.Prompt != nil && e.Prompt.Author == "" {
			return "prompt", e.Prompt.Text
		}
	case *agents.PromptSteered:
		return "prompt", e.Prompt.Text
	case *agents.Message:
		if !e.Thinking && e.Parent == "" {
			return "reply", e.Text
		}
	}
	return "", text
}

// Recent returns a page of the index, and reads no transcript.
func (s *Service) Recent(ctx context.Context, after string, limit int) (_ Recent, err error) {
	defer func() { err = s.explain(err) }()
	page := Recent{Conversations: []Conversation{}, Listing: s.listed.Load() < s.asked.Load()}
	active, id := int64(1<<62), ""
	if _, err := fmt.Sscanf(after, "%d.%s", &active, &id); err != nil && after != "" {
		return page, agents.Problemf(agents.CodeInvalid, "%.80q is not a place in the list.", after).
			WithRemedy("Pass the next of an earlier page.")
	}
	db, err := s.index(ctx)
	if err != nil {
		return page, err
	}
	err = rows(db, func(r *sql.Rows) error {
		var c Conversation
		err := r.Scan(&c.ID, &c.Agent, &c.Account, &c.Title, &c.Dir, &c.Repository, &active)
		c.Active = time.UnixMilli(active).UTC()
		page.Conversations = append(page.Conversations, c)
		if len(page.Conversations) == limit {
			page.Next = fmt.Sprintf("%d.%s", active, c.ID)
		}
		return err
	},
		`SELECT id, agent, account, title, dir, repository, active FROM transcripts WHERE listed
		AND (active, id) < (?, ?) ORDER BY active DESC, id DESC LIMIT ?`, active, id, limit)
	return page, err
}
