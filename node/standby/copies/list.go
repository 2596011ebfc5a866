package copies

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/bundle"
	"perch/agents/eventlog"
	"perch/agents/travel"
)

// Copy is another machine's session, as this one has it.
type Copy struct {
	ID       string      `json:"id" doc:"The session's, unless this is an earlier history of it."`
	Session  string      `json:"session"`
	Machine  agents.Node `json:"machine"`
	Title    string      `json:"title"`
	Agent    string      `json:"agent"`
	Dir      string      `json:"dir" doc:"On its machine."`
	Active   time.Time   `json:"active_at"`
	Turn     int64       `json:"turn" doc:"It has the files and the agent's memory as they were after this turn."`
	LastTurn int64       `json:"last_turn" doc:"The chat goes on into this one."`
	At       time.Time   `json:"at" doc:"When the files were copied."`
	NoFiles  bool        `json:"no_files,omitempty"`
	Queued   int         `json:"queued,omitempty"`
}

// SenderUse is a sender, and how much it has stored.
type SenderUse struct {
	Sender
	Used int64 `json:"used"`
}

// TakenCopy is a session that has been taken over, while its machine has yet to learn that.
type TakenCopy struct {
	Machine string `json:"machine" doc:"Its id."`
	Takeover
}

// CopyList is all that a standby holds.
type CopyList struct {
	Senders []SenderUse `json:"senders"`
	Copies  []Copy      `json:"copies" doc:"The most recently active first."`
	Taken   []TakenCopy `json:"taken"`
}

func (sh shelf) describe(id string) (c Copy, found bool) {
	m, err := bundle.ReadManifest(sh.bundle(id))
	c = Copy{
		ID: id, Session: m.ID, Title: m.Details.Title, Agent: m.Spec.Agent, Dir: m.Spec.Dir, Active: m.Active,
		Turn: m.Turn, LastTurn: m.LastTurn, At: m.At, NoFiles: m.Checkout == nil, Queued: len(m.Queue),
	}
	return c, err == nil && readJSON(sh.machineFile(), &c.Machine)
}

// list takes no lock, so that a large bundle does not hold it up.
func (s *Service) list() CopyList {
	list := CopyList{Senders: []SenderUse{}, Copies: []Copy{}, Taken: []TakenCopy{}}
	for _, sh := range s.shelves() {
		var machine agents.Node
		if !readJSON(sh.machineFile(), &machine) {
			continue
		}
		sender, _ := s.sender(machine.ID)
		if sender.Machine = machine; sender.Budget > 0 || len(namesIn(sh.copyDir(""))) > 0 {
			list.Senders = append(list.Senders, SenderUse{sender, sh.used()})
		}
		for _, id := range namesIn(sh.copyDir("")) {
			if c, found := sh.describe(id); found {
				list.Copies = append(list.Copies, c)
			}
		}
		for _, t := range sh.takeovers() {
			if t.As != "" {
				list.Taken = append(list.Taken, TakenCopy{machine.ID, t})
			}
		}
	}
	slices.SortFunc(list.Copies, func(a, b Copy) int { return b.Active.Compare(a.Active) })
	return list
}

// find returns the latest copy with an id.
func (s *Service) find(id string) (found shelf, c Copy, _ error) {
	for _, sh := range s.shelves() {
		if !isID(id) {
			break
		} else if one, has := sh.describe(id); has && (found == "" || one.Active.After(c.Active)) {
			found, c = sh, one
		}
	}
	if found == "" {
		return "", c, agents.Problemf(agents.CodeNotFound, "This machine has no copy of that session.").
			WithRemedy("`perch takeover` lists those that it has.")
	}
	return found, c, nil
}

func (s *Service) page(ctx context.Context, id string, before, after int64) (page eventlog.Page, err error) {
	sh, _, err := s.find(id)
	if err != nil {
		return page, err
	}
	err = s.locked(ctx, sh, func() error {
		m, err := sh.manifest(id)
		if err == nil {
			page, err = travel.Page(sh.bundle(id), before, after)
		}
		page.Epoch = m.Epoch
		return err
	})
	return page, err
}

func (s *Service) blob(id, name string) ([]byte, error) {
	sh, _, err := s.find(id)
	for _, folder := range []string{bundle.Blobs, bundle.Uploads} {
		if err == nil && bundle.Inside(name) {
			if data, missing := os.ReadFile(filepath.Join(sh.bundle(id), folder, name)); missing == nil {
				return data, nil
			}
		}
	}
	return nil, cmp.Or[error](err, agents.Problemf(agents.CodeNotFound, "This copy has no such file."))
}
