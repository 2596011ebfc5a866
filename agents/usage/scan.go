package usage

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/agents/archive"
	"perch/agents/folder"
	"perch/store"
)

const (
	claude, codex = "claude-code", "codex"
	callsAtOnce   = 500
)

// progress is how far a file has been read, and what its next lines need of the earlier ones.
type progress struct {
	archive.File
	Offset, Seal int64

	Conversation, Dir, Model, Turn string    `json:",omitempty"`
	At                             time.Time `json:",omitzero"`
	Ledger                         *ledger   `json:",omitempty"`
	// the ledger has not been reconciled since the file grew
	Owed    bool        `json:",omitempty"`
	Records bool        `json:",omitempty"`
	Total   codexTokens `json:",omitzero"`
}

// scan reads what is new. It returns the files that could not be read, and goes on without them.
func (s *Service) scan(ctx context.Context) (troubles []error) {
	places, err := s.Places(ctx)
	if err == nil && s.files == nil {
		err = s.loadProgress(ctx)
	}
	if err != nil {
		return []error{err}
	}
	note := func(err error) {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			troubles = append(troubles, err)
		}
	}
	read := func(agent string, files []archive.File) {
		for _, file := range files {
			if ctx.Err() == nil && s.files[file.Path].File != file {
				note(s.readLines(ctx, agent, file))
			}
		}
	}
	for _, place := range places {
		switch {
		case place.Database() != "":
			note(s.readOpenCode(ctx, place.Agent, place.Database()))
		case place.Agent == claude:
			// Subagents come second, so that a ledger is never ahead of their calls.
			read(claude, place.Transcripts("*"))
			read(claude, place.Glob("projects/*/*/subagents/*.jsonl"))
			read(claude, place.Glob("projects/*/*/subagents/*/*/*.jsonl"))
		case place.Agent == codex:
			read(codex, append(place.Transcripts("*"), place.Glob("archived_sessions/*.jsonl")...))
		}
	}
	if ctx.Err() == nil {
		note(s.reconcile(ctx))
	}
	return troubles
}

func (s *Service) loadProgress(ctx context.Context) error {
	stored, err := store.Column[[]byte](ctx, s.Store, `SELECT progress FROM usage_files`)
	if err != nil {
		return err
	}
	s.files = map[string]progress{}
	var gone []string
	for _, data := range stored {
		var p progress
		if json.Unmarshal(data, &p) != nil {
			continue
		}
		// A ledger outlives its file, since a fork's goes on from it.
		if _, err := os.Stat(p.Path); errors.Is(err, fs.ErrNotExist) && p.Ledger == nil {
			gone = append(gone, p.Path)
		} else {
			s.files[p.Path] = p
		}
	}
	if len(gone) == 0 {
		return nil
	}
	list, _ := json.Marshal(gone)
	return s.Store.Exec(ctx, `DELETE FROM usage_files WHERE path IN (SELECT value FROM json_each(?))`, string(list))
}

func (s *Service) readLines(ctx context.Context, agent string, found archive.File) error {
	file, err := os.Open(found.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	p := s.files[found.Path]
	if p.Seal != archive.Seal(file, p.Offset) {
		p = progress{}
	}
	parse := p.codexLine
	if agent == claude {
		owner, _, _ := strings.Cut(found.Path, "/subagents/")
		parse, p.Conversation = p.claudeLine, strings.TrimSuffix(filepath.Base(owner), ".jsonl")
	}
	var calls []call
	p.Offset, err = archive.Forward(file, p.Offset, func(_ int64, line []byte) bool {
		if c := parse(line); c.plausible() {
			calls = append(calls, c)
		}
		return ctx.Err() == nil
	})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	p.File, p.Seal, p.Owed = found, archive.Seal(file, p.Offset), p.Ledger != nil
	return s.save(ctx, agent, calls, &p)
}

// reconcile adds what the owed ledgers have and no line does.
func (s *Service) reconcile(ctx context.Context) error {
	sharing := map[int64][]int64{}
	var owed []progress
	for _, p := range s.files {
		if p.Ledger != nil {
			sharing[p.Ledger.Start] = append(sharing[p.Ledger.Start], keyOf(p.Conversation))
		}
		if p.Owed {
			owed = append(owed, p)
		}
	}
	slices.SortFunc(owed, func(a, b progress) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Path, b.Path)) })
	for _, p := range owed {
		calls, err := s.unrecorded(ctx, &p, sharing[p.Ledger.Start])
		p.Owed = false
		if err == nil {
			err = s.save(ctx, claude, calls, &p)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// save writes in small commits, so that no session waits. A call that is saved twice still counts once.
func (s *Service) save(ctx context.Context, agent string, calls []call, p *progress) error {
	calls = slices.DeleteFunc(calls, func(c call) bool { return !c.plausible() })
	projects := map[string]string{}
	for _, c := range calls {
		if _, known := projects[c.dir]; !known && filepath.IsAbs(c.dir) {
			projects[c.dir] = cmp.Or(folder.Checkout(c.dir).Repository, c.dir)
		}
	}
	for some := range slices.Chunk(calls, callsAtOnce) {
		if err := s.Store.Write(ctx, func(tx *store.Tx) (err error) {
			for _, c := range some {
				if err = c.put(tx, agent, projects[c.dir]); err != nil {
					break
				}
			}
			return err
		}); err != nil {
			return err
		}
		s.writes.Add(1)
	}
	if p == nil {
		return nil
	}
	data, err := json.Marshal(p)
	if err == nil {
		err = s.Store.Exec(ctx, `INSERT OR REPLACE INTO usage_files VALUES (?, ?)`, p.Path, data)
	}
	if err == nil {
		s.files[p.Path] = *p
	}
	return err
}
