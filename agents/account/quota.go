package account

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"perch/agents"
	"perch/store"
)

// spentAtMost is how long an account counts as spent when its agent gave no time.
const spentAtMost = time.Hour

// follow keeps quotas, and acts when one stops a session. All of it is safe to repeat.
func (s *Service) follow(ctx context.Context, events []store.Event) (func(*store.Tx) error, error) {
	var saveCursor func(*store.Tx) error
	for _, e := range events {
		var err error
		var report agents.LimitsReported
		var ended agents.TurnEnded
		switch e.Kind {
		case report.Kind():
			if json.Unmarshal(e.Data, &report) == nil {
				err = s.update(ctx, id{report.Agent, report.Account}, func(r *record) { r.take(report, e.At) })
			}
		case ended.Kind():
			if json.Unmarshal(e.Data, &ended) == nil && ended.Problem != nil &&
				ended.Problem.Code == agents.CodeQuotaSpent {
				err, saveCursor = s.failOver(ctx, e), func(*store.Tx) error { return nil }
			}
		case (*agents.PausesChanged)(nil).Kind(), (*agents.SpecChanged)(nil).Kind(),
			(*agents.SessionDeleted)(nil).Kind():
			s.planAgain()
		}
		if err != nil {
			return nil, err
		}
	}
	return saveCursor, nil
}

// take keeps the windows that a report leaves out.
func (r *record) take(report agents.LimitsReported, at time.Time) {
	quota := AccountQuota{Spent: report.Spent, Resets: report.Resets, Windows: report.Windows, Reported: at}
	if r.Quota != nil {
		if r.Quota.Reported.After(at) {
			return
		}
		quota.Windows = slices.Concat(report.Windows, r.Quota.Windows)
		slices.SortStableFunc(quota.Windows, func(a, b agents.QuotaWindow) int {
			return cmp.Compare(a.Minutes, b.Minutes)
		})
		quota.Windows = slices.CompactFunc(quota.Windows, func(a, b agents.QuotaWindow) bool {
			return a.Minutes == b.Minutes
		})
	}
	r.Quota = &quota
	if r.signedOut() {
		r.SignedIn = nil
	}
}

// at is the quota once the resets before now have happened.
func (q AccountQuota) at(now time.Time) AccountQuota {
	if !cmp.Or(q.Resets, q.Reported.Add(spentAtMost)).After(now) {
		q.Spent, q.Resets = false, time.Time{}
	}
	q.Windows = slices.Clone(q.Windows)
	for i, window := range q.Windows {
		if !window.Resets.IsZero() && !window.Resets.After(now) {
			q.Windows[i] = agents.QuotaWindow{Minutes: window.Minutes}
		}
	}
	return q
}

func (r record) spent(now time.Time) bool {
	return !r.Metered && r.Quota != nil && r.Quota.at(now).Spent
}
