package update

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"tailscale.com/atomicfile"

	"perch/store"
)

// A trial cannot run what would touch a session, so a binary may pass it and still crash in service. Until it has run
// for probationTime or stopped in good order, the binary before it is kept.
const (
	probationTime   = time.Minute
	probationStarts = 3
)

// Probation is the time after a swap. It concerns one program and its database.
type Probation struct{ Program, Database string }

// probationRecord passes between versions, so fields are only added.
type probationRecord struct {
	Sum    string `json:"sum"`    // of the new binary
	Schema int64  `json:"schema"` // of the database before the swap
	Starts int    `json:"starts"`
}

func (p Probation) recordPath() string {
	return filepath.Join(filepath.Dir(p.Database), "probation.json")
}

func (p Probation) previous() string {
	return filepath.Join(filepath.Dir(p.Program), "."+filepath.Base(p.Program)+".previous")
}

// begin comes just before the swap. It does nothing for a first install, or where a file cannot have two names.
func (p Probation) begin(ctx context.Context, staged, snapshot string) {
	p.end()
	sum, sumErr := checksum(staged)
	schema, schemaErr := store.Schema(ctx, snapshot)
	if sumErr != nil || schemaErr != nil || os.Link(p.Program, p.previous()) != nil ||
		p.save(probationRecord{Sum: sum, Schema: schema}) != nil {
		p.end()
	}
}

func (p Probation) end() {
	os.Remove(p.recordPath())
	os.Remove(p.previous())
}

func (p Probation) save(r probationRecord) error {
	content, _ := json.Marshal(r) // It has only plain fields.
	return atomicfile.WriteFile(p.recordPath(), content, 0o600)
}

func (p Probation) load() (r probationRecord, ok bool) {
	content, err := os.ReadFile(p.recordPath())
	if err != nil || json.Unmarshal(content, &r) != nil {
		return r, false
	}
	sum, _ := checksum(p.Program)
	return r, sum == r.Sum
}

// Start counts a start of the server. After too many it puts the earlier binary back, and returns an entry for the
// environment with which the caller must execute that. Call it with the data folder locked and the database closed.
func (p Probation) Start(ctx context.Context, version string) (outcome string) {
	r, ok := p.load()
	if !ok {
		return ""
	} else if r.Starts < probationStarts {
		r.Starts++
		_ = p.save(r) // A start that is not counted only delays the retreat.
		return ""
	} else if p.Retreat(ctx) != nil {
		return ""
	}
	return fmt.Sprintf("%s=The update to %s was rolled back: it crashed %d times as it started.",
		failureVar, version, r.Starts)
}

// Retreat puts the earlier binary back. The database stays, since it may have taken commands; so after a migration
// there is no way back.
func (p Probation) Retreat(ctx context.Context) error {
	r, ok := p.load()
	if !ok {
		return errors.New("no earlier binary is kept")
	}
	defer p.end()
	if schema, err := store.Schema(ctx, p.Database); err != nil || schema != r.Schema {
		return errors.Join(errors.New("the earlier binary cannot read the database"), err)
	}
	return Replace(p.previous(), p.Program)
}

// Watch runs with the server, and ends the probation when that has lasted or is stopped.
func (p Probation) Watch(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(probationTime):
	}
	if _, err := os.Stat(p.recordPath()); err == nil {
		p.end()
	}
}

// RemoveProgram deletes a program, and what a swap keeps beside it.
func RemoveProgram(program string) error {
	return errors.Join(os.RemoveAll(Probation{Program: program}.previous()), os.RemoveAll(program))
}
