package evidence

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/gob"
	"errors"
	"hash/fnv"
	"maps"
	"slices"

	"perch/agents/snapshot"
	"perch/store"
)

// The files of the last tree that a session's check ran on are stored, to say later which have changed.
const (
	manifestIDKey = "review:checked_tree"
	manifestKey   = "review:checked_files"
)

// manifest has a short hash of each file's version, by absolute path. It only ever counts files: whether any differs is
// told from the trees' ids.
type manifest map[string]uint32

func manifestOf(t *tree) manifest {
	m := make(manifest, t.size)
	t.files(func(path string, file snapshot.Listed) {
		sum := fnv.New32a()
		_, _ = sum.Write([]byte(file.Version))
		m[path] = sum.Sum32()
	})
	return m
}

func (s *Service) hasManifest(ctx context.Context, session, treeID string) bool {
	var stored string
	_, err := s.Store.Setting(ctx, session, manifestIDKey, &stored)
	return err == nil && stored == contentOf(treeID)
}

func (s *Service) keepManifest(ctx context.Context, session string, t *tree) error {
	if s.hasManifest(ctx, session, t.id) {
		return nil
	}
	var data bytes.Buffer
	packed := gzip.NewWriter(&data)
	// gob, unlike JSON, keeps names that are not UTF-8.
	if err := errors.Join(gob.NewEncoder(packed).Encode(manifestOf(t)), packed.Close()); err != nil {
		return err
	}
	return s.write(ctx, session, func(tx *store.Tx) error {
		return errors.Join(tx.SetSetting(session, manifestIDKey, contentOf(t.id)),
			tx.SetSetting(session, manifestKey, data.Bytes()))
	})
}

// changedSince lists the files that differ from an earlier tree's. It is empty if those were not kept.
func (s *Service) changedSince(ctx context.Context, session, treeID string, now *tree) (paths []string) {
	var data []byte
	if _, err := s.Store.Setting(ctx, session, manifestKey, &data); err != nil || !s.hasManifest(ctx, session, treeID) {
		return nil
	}
	var then manifest
	if packed, err := gzip.NewReader(bytes.NewReader(data)); err != nil || gob.NewDecoder(packed).Decode(&then) != nil {
		return nil
	}
	for path, version := range manifestOf(now) {
		if old, existed := then[path]; !existed || old != version {
			paths = append(paths, path)
		}
		delete(then, path)
	}
	return slices.AppendSeq(paths, maps.Keys(then))
}
