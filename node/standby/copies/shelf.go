package copies

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/agents"
	"perch/agents/bundle"
	"perch/agents/travel"
)

// In a copy's folder, beside its bundle.
const (
	entryName = "copy.json"
	// checkedName is a bundle that is whole and good, until it is unpacked.
	checkedName = "checked"
)

// entry is what a shelf notes of a copy.
type entry struct {
	id string
	// History names the commits that it shares with the other copies of its repository.
	History string    `json:"history,omitempty"`
	Active  time.Time `json:"active"`
	Size    int64     `json:"size"`
}

func (sh shelf) entry(id string) entry {
	e := entry{id: id}
	readJSON(filepath.Join(sh.copyDir(id), entryName), &e)
	return e
}

func (sh shelf) note(e entry) error { return writeJSON(filepath.Join(sh.copyDir(e.id), entryName), e) }

// entries has the oldest first.
func (sh shelf) entries() (all []entry) {
	for _, id := range namesIn(sh.copyDir("")) {
		all = append(all, sh.entry(id))
	}
	slices.SortFunc(all, func(a, b entry) int { return a.Active.Compare(b.Active) })
	return all
}

func (sh shelf) used() int64 {
	size := sizeOf(sh.history(""))
	for _, e := range sh.entries() {
		size += e.Size
	}
	return size
}

// remove deletes a copy, and the commits that no other needs.
func (sh shelf) remove(id string) error {
	// Without its manifest, what a crash leaves is no copy.
	_ = bundle.Spoil(sh.bundle(id))
	err := os.RemoveAll(sh.copyDir(id))
	entries := sh.entries()
	for _, key := range namesIn(sh.history("")) {
		if !slices.ContainsFunc(entries, func(e entry) bool { return e.History == key }) {
			err = errors.Join(err, os.RemoveAll(sh.history(key)))
		}
	}
	return err
}

// fit drops the oldest copies until the rest are within a budget.
func (sh shelf) fit(budget int64) (err error) {
	for _, e := range sh.entries() {
		if err == nil && sh.used() > budget {
			err = sh.remove(e.id)
		}
	}
	return err
}

// makeRoom drops copies that are older than one, if that makes room for it to grow. It reports whether there is room.
func (sh shelf) makeRoom(own entry, more, budget int64) (bool, error) {
	older := slices.DeleteFunc(sh.entries(), func(e entry) bool {
		return e.id == own.id ||
			!e.Active.Before(own.Active)
	})
	freed, needed := sh.used()-sizeOf(sh.history("")), map[string]bool{}
	for _, e := range sh.entries() {
		if !slices.Contains(older, e) {
			freed, needed[e.History] = freed-e.Size, true
		}
	}
	for _, key := range namesIn(sh.history("")) {
		if !needed[key] {
			freed += sizeOf(sh.history(key))
		}
	}
	if sh.used()-freed+more > budget {
		return false, nil
	}
	for _, e := range older {
		if sh.used()+more <= budget {
			break
		} else if err := sh.remove(e.id); err != nil {
			return false, err
		}
	}
	return true, nil
}

// packs are a repository's, in the order in which they came.
func (sh shelf) packs(key string) (packs []travel.Pack) {
	if key == "" {
		return nil
	}
	for _, name := range namesIn(sh.history(key)) {
		_, tip, _ := strings.Cut(name, "-")
		packs = append(packs, travel.Pack{Path: filepath.Join(sh.history(key), name), Tip: tip})
	}
	return packs
}

// manifest is a copy's, once a bundle that a crash has left half unpacked is whole. It is empty if there is none.
func (sh shelf) manifest(id string) (bundle.Manifest, error) {
	if err := sh.unpack(id); err != nil {
		return bundle.Manifest{}, err
	}
	m, _ := bundle.ReadManifest(sh.bundle(id)) // What cannot be read is sent again.
	return m, nil
}

func (sh shelf) unpack(id string) error {
	path := filepath.Join(sh.copyDir(id), checkedName)
	file, err := os.Open(path)
	if os.IsNotExist(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	m, err := bundle.Unpack(file, sh.bundle(id), math.MaxInt64)
	if agents.HasCode(err, bundle.CodeBad) {
		return cmp.Or(sh.remove(id), err)
	} else if err != nil {
		return err
	}
	e, pack := sh.entry(id), filepath.Join(sh.bundle(id), bundle.History)
	if _, missing := os.Stat(pack); missing == nil && m.Checkout != nil && e.History != "" {
		name := fmt.Sprintf("%09d-%s", len(sh.packs(e.History)), filepath.Base(m.Checkout.Head))
		err = cmp.Or(os.MkdirAll(sh.history(e.History), 0o700),
			os.Rename(pack, filepath.Join(sh.history(e.History), name)))
	}
	e.Size = sizeOf(sh.bundle(id))
	if err = cmp.Or(err, sh.note(e)); err != nil {
		return err
	}
	return os.Remove(path)
}
