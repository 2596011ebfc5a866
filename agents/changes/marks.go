package changes

import (
	"context"
	"errors"
	"slices"

	"perch/agents"
	"perch/agents/feature"
	"perch/agents/snapshot"
	"perch/store"
)

const (
	// viewedKey holds the versions of files that are marked, the oldest first.
	viewedKey = "review:viewed"
	// looksKey holds the names of the records of the last two looks, the later first.
	looksKey = "review:looks"
	lookPart = "look"
)

func (s *Service) viewed(ctx context.Context, id string) (map[string]bool, error) {
	var versions []string
	_, err := s.Store.Setting(ctx, id, viewedKey, &versions)
	marked := make(map[string]bool, len(versions))
	for _, version := range versions {
		marked[version] = true
	}
	return marked, err
}

func (s *Service) markViewed(ctx context.Context, in *MarkRequest) (feature.Nothing, error) {
	if _, err := s.Sessions.Get(ctx, in.ID); err != nil {
		return nil, err
	}
	defer s.Changed()
	return nil, s.Store.Write(ctx, func(tx *store.Tx) error {
		var versions []string
		if _, err := tx.Setting(in.ID, viewedKey, &versions); err != nil {
			return err
		}
		versions = slices.DeleteFunc(versions, func(version string) bool { return version == in.Body.Version })
		if in.Body.Viewed {
			versions = append(versions, in.Body.Version)
		}
		return tx.SetSetting(in.ID, viewedKey, versions[max(0, len(versions)-maxFiles):])
	})
}

// look is the files as a person once saw them: each repository's commit, and in To what was uncommitted. With the zero
// value, the whole branch is unseen.
type look struct {
	Heads  map[string]string
	Files  []snapshot.Change
	record snapshot.Record
}

func (s *Service) lastLook(ctx context.Context, id string, previous bool) (l look, err error) {
	var names [2]string
	_, err = s.Store.Setting(ctx, id, looksKey, &names)
	name := names[0]
	if previous {
		name = names[1]
	}
	record := s.snapshots.Record(id, name)
	if name == "" || record.Load(lookPart, &l) != nil {
		return look{}, err
	}
	l.record = record
	return l, err
}

func (s *Service) noteLook(ctx context.Context, in *feature.InSession) (feature.Nothing, error) {
	release, err := s.locks.Take(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	defer release()
	if err := s.noteSeen(ctx, in.ID); err != nil {
		return nil, err
	}
	last, err := s.lastLook(ctx, in.ID, false)
	if err != nil {
		return nil, err
	}
	now, err := s.compare(ctx, InScope{InSession: *in, Scope: Uncommitted})
	if err != nil {
		return nil, err
	}
	record, err := s.snapshots.NewRecord(in.ID)
	if err != nil {
		return nil, err
	}
	var names [2]string
	err = keepLook(record, last.record, now)
	if err == nil {
		_, err = s.Store.Setting(ctx, in.ID, looksKey, &names)
	}
	if err == nil {
		err = s.Store.SetSetting(ctx, in.ID, looksKey, [2]string{record.Name, names[0]})
	}
	if err != nil {
		return nil, errors.Join(err, record.Remove())
	}
	if names[1] != "" {
		err = s.snapshots.Record(in.ID, names[1]).Remove()
	}
	return nil, err
}

// noteSeen adds an event only if a turn has changed files since the last.
func (s *Service) noteSeen(ctx context.Context, id string) error {
	last, err := s.Store.FirstEvent(ctx, store.EventQuery{
		Session: id, Kinds: store.Kinds(&agents.FilesChanged{}, &ChangesSeen{}), Backwards: true, NoData: true,
	})
	if err == nil && last.Kind == (*agents.FilesChanged)(nil).Kind() {
		_, err = s.Sessions.Record(ctx, agents.Caller{Actor: "owner"}, id, &ChangesSeen{}, nil)
	}
	return err
}

func keepLook(record, last snapshot.Record, now *comparison) error {
	l := look{Heads: now.heads}
	for _, p := range now.pairs {
		l.Files = append(l.Files, snapshot.Change{Root: p.root, Name: p.name, To: p.new.State})
		var err error
		switch {
		case !p.new.HasContent():
		case last.Name != "" && last.Has(p.new.State):
			err = record.Share(last, p.new.State)
		default:
			_, err = record.Put(p.new.content)
		}
		if err != nil {
			return err
		}
	}
	return record.Save(lookPart, l)
}
