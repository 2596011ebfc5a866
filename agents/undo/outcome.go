package undo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/snapshot"
	"perch/agents/undo/activity"
	"perch/store"
)

const (
	listedFiles = 200
	inlineBytes = 24 << 10
)

// outcome is what a finished record says.
type outcome struct {
	Changes []snapshot.Change
	// Lost is the turn's own work that no undo can take back.
	Lost []agents.FileRemark
}

// finish closes the journal of a turn that is over, and tells the session. The caller holds the session's lock.
func (s *Service) finish(ctx context.Context, t *turn) error {
	id := t.record.Session
	missed := s.leave(t, true)
	maps.Copy(missed, t.Missed)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if len(t.scanResults) == 0 && !t.acted.Load() {
		return t.record.Remove()
	}
	var recorded string
	began, err := s.Store.FirstEvent(ctx, store.EventQuery{Session: id, FromTurn: t.Number, NoData: true})
	if err == nil {
		err = s.Store.QueryRow(ctx, `SELECT coalesce((SELECT record FROM changes WHERE session = ? AND turn = ?), '')`,
			id, t.Number).Scan(&recorded)
	}
	var out outcome
	if err == nil && recorded == t.record.Name {
		// A crash came between the commit and the trimming.
		if err = t.record.Load(outcomePart, &out); err == nil {
			return t.record.Trim(outcomePart, out.Changes)
		}
	}
	j := attributor{record: t.record}
	if err == nil {
		j.own, err = activity.Of(ctx, s.Store, id, t.Number, t.Number)
		j.own.Roots = t.Roots
	}
	if err == nil && len(t.scanResults) > 0 {
		j.others, err = s.othersSince(ctx, id, t.Roots, began.At)
	}
	if err == nil && len(t.scanResults) > 0 {
		j.yours, err = s.commandsSince(ctx, id, t.Roots, began.ID)
	}
	if err == nil && len(t.scanResults) > 0 {
		j.saved, err = s.savedSince(ctx, began.ID)
	}
	if err != nil {
		return err
	}
	out = sortOut(t.record, j.changes(t.scanResults))
	out.Lost = append(out.Lost, s.uncovered(j.own, out, missed)...)
	if len(items(out.Changes))+len(out.Lost) == 0 {
		return t.record.Remove()
	}
	if err := t.record.Save(outcomePart, out); err != nil {
		return err
	}
	if err := s.announce(ctx, t, out); err != nil {
		return err
	}
	return errors.Join(t.record.Trim(outcomePart, out.Changes), s.keepNewest(ctx, id))
}

// sortOut takes out the changes whose content is not held. Those of them that are the turn's own are lost.
func sortOut(record snapshot.Record, changes []snapshot.Change) (out outcome) {
	for _, c := range changes {
		var reason string
		switch {
		case c.From.LeftOut != "" && c.To.Kind == snapshot.Absent:
			reason = "deleted, and not in the snapshot: " + c.From.LeftOut
		case c.From.LeftOut != "":
			reason = "changed, and not in the snapshot: " + c.From.LeftOut
		case c.From.Kind == snapshot.Absent && c.To.LeftOut != "":
			reason = "new, and stays: " + c.To.LeftOut
		case !record.Has(c.From):
			reason = "changed too often to keep"
		default:
			out.Changes = append(out.Changes, c)
			continue
		}
		// A loss that may be the turn's is named too, since nothing else would tell of it.
		doubtful := !slices.Contains([]string{apartBetween, apartOther, apartYours}, c.Apart) &&
			c.To.Kind == snapshot.Absent
		if c.Apart == "" || c.Apart == apartMixed {
			out.Lost = append(out.Lost, agents.FileRemark{Path: c.Path(), Reason: reason})
		} else if doubtful {
			out.Lost = append(out.Lost, agents.FileRemark{Path: c.Path(), Reason: reason + "; " + c.Apart})
		}
	}
	return out
}

// uncovered names what a turn may have changed where no snapshot looks.
func (s *Service) uncovered(own activity.Activity, out outcome, missed map[string]string) (lost []agents.FileRemark) {
	calls := slices.DeleteFunc(slices.Clone(own.Calls), func(c *activity.Call) bool { return c.Refused })
	if len(calls) == 0 {
		return nil
	}
	named := slices.Sorted(maps.Keys(missed))
	for _, root := range named {
		lost = append(lost, agents.FileRemark{Path: root, Reason: "no snapshot: " + missed[root]})
	}
	for _, remark := range out.Lost {
		named = append(named, remark.Path)
	}
	known := map[string]bool{}
	for _, c := range out.Changes {
		known[c.Path()] = true
	}
	for _, c := range calls {
		deletes := slices.ContainsFunc(c.Diffs, func(d agents.Diff) bool { return d.Change == "delete" })
		for _, path := range c.Paths {
			info, err := os.Lstat(path)
			changed := err != nil && deletes || err == nil &&
				snapshot.ChangedAt(info).After(c.From.Add(-activity.LateReport))
			if !changed || known[path] || inAny(path, named) || c.Draft {
				continue
			}
			if reason := s.unseen(own.Roots, path); reason != "" {
				lost, named = append(lost, agents.FileRemark{Path: path, Reason: reason}), append(named, path)
			}
		}
	}
	return lost
}

// unseen says why no scan looks at a path. It is empty if one does.
func (s *Service) unseen(roots []string, path string) string {
	switch root := rootOf(path, roots); {
	case root == "":
		return "edited outside the session's folders"
	case s.snapshots.Private(root, path) || strings.Contains(path[len(root):], "/.git/"):
		return "edited where no snapshot looks"
	case s.snapshots.InIgnored(root, path):
		return "changed, and not in the snapshot: " + snapshot.Ignored
	}
	return ""
}

// items are the changes that a person is shown. A folder that comes or goes with its files is not one of them.
func items(changes []snapshot.Change) []snapshot.Change {
	holds := map[string]bool{}
	for _, c := range changes {
		for dir := filepath.Dir(c.Path()); len(dir) > len(c.Root) && !holds[dir]; dir = filepath.Dir(dir) {
			holds[dir] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(changes), func(c snapshot.Change) bool {
		comes := c.From.Kind == snapshot.Absent && c.To.Kind == snapshot.Dir
		goes := c.From.Kind == snapshot.Dir && c.To.Kind == snapshot.Absent
		return (comes || goes) && holds[c.Path()]
	})
}

// announce commits a turn's change. What is set apart is only named: its content may be nobody's business in the log.
func (s *Service) announce(ctx context.Context, t *turn, out outcome) error {
	var own []snapshot.Change
	var apart []agents.FileRemark
	for _, c := range items(out.Changes) {
		if c.Apart == "" {
			own = append(own, c)
		} else {
			apart = append(apart, agents.FileRemark{Path: c.Path(), Reason: c.Apart})
		}
	}
	id, listed := t.record.Session, own[:min(len(own), listedFiles)]
	event := &agents.FilesChanged{Turn: t.Number, Diffs: t.record.Diffs(listed), More: len(own) - len(listed),
		Apart: firstRemarks(apart), Lost: firstRemarks(out.Lost)}
	blobs := clip(event.Diffs)
	defer s.Changed("changes")
	_, err := s.Sessions.Record(ctx, agents.Caller{}, id, event, func(tx *store.Tx) error {
		for name, data := range blobs {
			if err := tx.PutBlob(id, name, data, false); err != nil {
				return err
			}
		}
		return tx.Exec(`INSERT OR REPLACE INTO changes (session, turn, root, before, record) VALUES (?, ?, ?, '', ?)`,
			id, t.Number, t.Roots[0], t.record.Name)
	})
	return err
}

func firstRemarks(all []agents.FileRemark) []agents.FileRemark {
	if len(all) <= listedFiles {
		return all
	}
	rest := agents.FileRemark{Reason: fmt.Sprintf("and %d more", len(all)-listedFiles)}
	return append(slices.Clip(all[:listedFiles]), rest)
}

// clip keeps an event small by moving patches to blobs, which it returns.
func clip(diffs []agents.Diff) map[string][]byte {
	blobs, room := map[string][]byte{}, inlineBytes
	for i := range diffs {
		text := diffs[i].Patch.Text
		if len(text) <= max(room/2, 100) {
			room -= len(text)
			continue
		}
		head := text[:max(room/8, 100)]
		head = head[:strings.LastIndexByte(head, '\n')+1]
		diffs[i].Patch = agents.Text{Text: head, Blob: store.Hash([]byte(text)), Size: int64(len(text))}
		blobs[diffs[i].Patch.Blob], room = []byte(text), room-len(head)
	}
	return blobs
}
