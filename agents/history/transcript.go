package history

import (
	"cmp"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/archive"
	"perch/agents/history/storage"
)

const (
	// branchReach is how far back the start of an abandoned branch is looked for.
	branchReach = 32 << 20
)

// stored is a conversation and where it is.
type stored struct {
	Conversation
	archive.File
	titleRank int
}

// transcript is an open conversation.
type transcript struct {
	stored
	storage.Source
	format archive.Format
	// undone says that it ends where turns were taken back, and headless that the file with its beginning is missing.
	undone, headless bool
}

// record is an entry and its place.
type record struct {
	archive.Entry
	position int64
	size     int
}

func (s *Service) read(c stored) (*transcript, error) {
	t := &transcript{stored: c}
	_, t.format = s.driver(c.Agent)
	if t.format == nil {
		return nil, errNoConversation(c.ID)
	}
	if strings.HasSuffix(c.Path, ".jsonl") {
		chain, err := archive.OpenChain(c.Path, t.format)
		if err != nil {
			return nil, err
		}
		t.Source, t.headless, t.Dir = storage.File{Chain: chain}, chain.Headless, cmp.Or(t.Dir, chain.Dir)
		return t, nil
	}
	db, err := storage.OpenDatabase(c.Path, c.ID)
	t.Source, t.undone = db, db.Until < storage.End
	return t, err
}

func (t *transcript) record(position int64, data []byte) record {
	return record{archive.Read(t.Source, t.format, position, data, t.Dir), position, len(data)}
}

// speaks reports whether a record holds a prompt or a reply.
func (r record) speaks() bool {
	return slices.ContainsFunc(r.Events, func(e agents.Payload) bool {
		role, _ := said(e)
		return role != ""
	})
}

func (r record) compacts() bool { return slices.ContainsFunc(r.Events, is[*agents.Compacted]) }

func is[P agents.Payload](payload agents.Payload) bool {
	_, ok := payload.(P)
	return ok
}

// branchStart is where the turns begin that a record takes back. It is the record's own position if there are none.
func (t *transcript) branchStart(r record) int64 {
	start := r.position
	if r.Undone == 0 && r.Parent == "" && !r.Root {
		return start
	}
	left, spoken := r.Undone, false
	// What cannot be read takes nothing back.
	_ = t.Backward(r.position, func(position int64, data []byte) bool {
		earlier := t.record(position, data)
		if r.Undone > 0 {
			left += earlier.Undone
			if earlier.Prompt() != nil {
				start, left = position, left-1
			}
			return left > 0
		}
		if r.Root {
			if earlier.Prompt() != nil {
				start = 0
			}
			return start > 0
		}
		if earlier.ID == r.Parent {
			if spoken {
				start = position + 1
			}
			return false
		}
		// Calls that ran side by side branch too, but with neither a prompt nor prose.
		spoken = spoken || earlier.speaks()
		return r.position-position < branchReach
	})
	return start
}

// back calls each for the records before a position that are on the live branch, the latest first.
func (t *transcript) back(until int64, each func(record) bool) (err error) {
	if until < storage.End {
		_, err = t.Forward(until, func(position int64, data []byte) bool {
			until = min(until, t.branchStart(t.record(position, data)))
			return false
		})
	}
	if err != nil {
		return err
	}
	var child record // its parent has yet to be met
	return t.Backward(until, func(position int64, data []byte) bool {
		if position >= until {
			return true
		}
		r := t.record(position, data)
		if r.ID != "" {
			if child.Parent != "" && child.Parent != r.ID {
				until = t.branchStart(child)
			}
			child = record{}
		}
		if position >= until {
			return true
		}
		if r.Undone > 0 || r.Root {
			until = t.branchStart(r)
		} else if r.Parent != "" && child.Parent == "" {
			child = r
		}
		return each(r)
	})
}

// budget bounds a run of records. It ends with a whole turn once it has reached either, and anyway at four times that.
type budget struct{ events, bytes int }

// tail returns the records with events that lead up to a position, and whether they are the first.
func (t *transcript) tail(until int64, b budget) (records []record, whole bool, err error) {
	events, size := 0, 0
	whole = true
	err = t.back(until, func(r record) bool {
		if len(r.Events) == 0 {
			return true
		}
		scale := 4
		if len(records) > 0 && records[len(records)-1].Prompt() != nil {
			scale = 1
		}
		whole = events < scale*b.events && size < scale*b.bytes
		if whole {
			records, events, size = append(records, r), events+len(r.Events), size+r.size
		}
		return whole
	})
	slices.Reverse(records)
	return records, whole, err
}
