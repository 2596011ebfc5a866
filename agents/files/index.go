package files

import (
	"context"
	"slices"
	"strings"
	"time"

	"perch/agents/folder"
)

const (
	// A list counts as current for restFactor times as long as it took to make, and at least for leastRest.
	leastRest   = 2 * time.Second
	restFactor  = 10
	forgetAfter = 10 * time.Minute
	// listPatience leaves a request time for its own work, before the app gives it up.
	listPatience = 3 * time.Second
)

// index keeps the names in one folder while someone looks for files there. Service.mu guards it.
type index struct {
	latest  *nameList
	took    time.Duration
	expires time.Time
	// renewed is closed when the list that is being made is done. It is nil if none is.
	renewed chan struct{}
	forget  *time.Timer
}

// nameList never changes.
type nameList struct {
	dir string
	// paths are sorted and relative to dir. lower has the same in lower case.
	paths, lower []string
	complete     bool
}

// Coverage says how far an answer can be relied on.
type Coverage struct {
	Stale   bool `json:"stale,omitempty" doc:"The folders are being read again. Ask again for what that finds."`
	Partial bool `json:"partial,omitempty" doc:"There are too many files to look at them all."`
}

// names returns a list for each folder. It waits a while for one that is missing, or with fresh for a new one.
func (s *Service) names(ctx context.Context, reach scope, fresh bool) (lists []*nameList, covered Coverage) {
	ctx, cancel := context.WithTimeout(ctx, listPatience)
	defer cancel()
	for i, dir := range reach.folders {
		if slices.ContainsFunc(reach.folders[:i], func(earlier string) bool { return folder.Within(dir, earlier) }) {
			continue
		}
		x, list, renewed := s.index(dir, fresh)
		if renewed != nil && (fresh || list == nil) {
			select {
			case <-renewed:
			case <-ctx.Done():
			}
			s.mu.Lock()
			list, renewed = x.latest, x.renewed
			s.mu.Unlock()
		}
		covered.Stale = covered.Stale || renewed != nil
		if list != nil {
			lists, covered.Partial = append(lists, list), covered.Partial || !list.complete
		}
	}
	return lists, covered
}

// index starts to list a folder if that is due.
func (s *Service) index(dir string, fresh bool) (x *index, latest *nameList, renewed chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	x = s.indexes[dir]
	if x == nil {
		x = &index{forget: time.AfterFunc(forgetAfter, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.indexes, dir)
		})}
		s.indexes[dir] = x
	}
	x.forget.Reset(forgetAfter)
	// A list that took longer than a request waits would never be fresh, and be made again without end.
	if x.renewed == nil && (fresh && x.took < listPatience || time.Now().After(x.expires)) {
		x.renewed = make(chan struct{})
		go s.renew(x, dir)
	}
	return x, x.latest, x.renewed
}

func (s *Service) renew(x *index, dir string) {
	began := time.Now()
	list := &nameList{dir: dir}
	list.paths, list.complete = listNames(dir)
	if data, inside := folder.Relative(s.data, dir); inside {
		list.paths = slices.DeleteFunc(list.paths, func(path string) bool {
			return data == "." || folder.Within(path, data)
		})
	}
	slices.Sort(list.paths)
	list.lower = make([]string, len(list.paths))
	for i, path := range list.paths {
		list.lower[i] = strings.ToLower(path)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	close(x.renewed)
	x.latest, x.renewed, x.took = list, nil, time.Since(began)
	x.expires = time.Now().Add(max(leastRest, restFactor*x.took))
}
