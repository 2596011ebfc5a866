package history

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"perch/agents/archive"
)

const (
	theEnd = 1 << 50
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
	source
	format archive.Format
}

// record is an entry and its place.
type record struct {
	archive.Entry
	position int64
	size     int
}

func (s *Service) read(c stored) (*transcript, error) {
	t := &transcript{stored: c}
	if _, t.format = s.driver(c.Agent); t.format == nil {
		return nil, errNoConversation(c.ID)
	}
	if strings.HasSuffix(c.Path, ".jsonl") {
		file, err := os.Open(c.Path)
		t.source = fileSource{file}
		return t, err
	}
	db, err := archive.OpenDatabase(c.Path)
	t.source = databaseSource{db, c.ID}
	return t, err
}

func (t *transcript) record(position int64, data []byte) record {
	return record{t.format.Entry(data, t.Dir), position, len(data)}
}

// branchStart is where the turns begin that a record takes back. It is the record's own position if there are none.
func (t *transcript) branchStart(r record) int64 {
	start := r.position
	if r.Undone == 0 && (r.Parent == "" || r.Prompt() == nil) {
		return start
	}
	left, prompted := r.Undone, false
	// What cannot be read takes nothing back.
	_ = t.backward(r.position, func(position int64, data []byte) bool {
		earlier := t.record(position, data)
		if r.Undone > 0 {
			if left += earlier.Undone; earlier.Prompt() != nil {
				start, left = position, left-1
			}
			return left > 0
		}
		if bytes.Contains(data, []byte(r.Parent)) && earlier.ID == r.Parent {
			if prompted {
				start = position + 1
			}
			return false
		}
		prompted = prompted || earlier.Prompt() != nil
		return r.position-position < branchReach
	})
	return start
}

// back calls each for the records before a position that are on the live branch, the latest first.
func (t *transcript) back(until int64, each func(record) bool) (err error) {
	if until < theEnd {
		_, err = t.forward(until, func(position int64, data []byte) bool {
			until = min(until, t.branchStart(t.record(position, data)))
			return false
		})
	}
	if err != nil {
		return err
	}
	return t.backward(until, func(position int64, data []byte) bool {
		if position >= until {
			return true
		}
		r := t.record(position, data)
		until = t.branchStart(r)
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
		if whole = events < scale*b.events && size < scale*b.bytes; whole {
			records, events, size = append(records, r), events+len(r.Events), size+r.size
		}
		return whole
	})
	slices.Reverse(records)
	return records, whole, err
}
