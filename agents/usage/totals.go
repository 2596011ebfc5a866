package usage

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"perch/agents/archive"
)

// reconcile adds what the unchecked running totals have and no line does.
func (s *Service) reconcile(ctx context.Context, places []archive.Place) error {
	sharing := map[int64][]int64{}
	var unchecked []progress
	for _, p := range s.files {
		if p.RunningTotal != nil {
			sharing[p.RunningTotal.Start] = append(sharing[p.RunningTotal.Start], archive.Key(p.Conversation))
		}
		if p.Unchecked {
			unchecked = append(unchecked, p)
		}
	}
	slices.SortFunc(unchecked, func(a, b progress) int {
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Path, b.Path))
	})
	for _, p := range unchecked {
		agent, totaller := totallerOf(p.Path, places)
		if totaller == nil {
			continue
		}
		known, err := s.recorded(ctx, totaller, p.RunningTotal.Start, sharing[p.RunningTotal.Start])
		if err != nil {
			return err
		}
		p.Unchecked = false
		if err := s.save(ctx, agent, unrecorded(agent, p.Reading, known), &p); err != nil {
			return err
		}
	}
	return nil
}

// totallerOf finds the agent that wrote a file. One whose account has gone is put down to the first that keeps totals.
func totallerOf(path string, places []archive.Place) (agent string, found archive.Totaller) {
	for _, place := range places {
		totaller, ok := place.Driver.(archive.Totaller)
		if ok && (found == nil || strings.HasPrefix(path, place.Home.Dir+"/")) {
			agent, found = place.Agent, totaller
		}
	}
	return agent, found
}

// recorded sums, by model, the known calls of the conversations that share a running total.
func (s *Service) recorded(
	ctx context.Context, totaller archive.Totaller, since int64, conversations []int64,
) (map[string]archive.Tokens, error) {
	ids, _ := json.Marshal(conversations)
	known := map[string]archive.Tokens{}
	err := s.Store.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var model string
		var t archive.Tokens
		err := rows.Scan(&model, &t.Input, &t.Output, &t.CacheRead, &t.CacheWrite, &t.CacheWrite1h)
		model = totaller.TotalledAs(model)
		t.Add(known[model])
		known[model] = t
		return true, err
	}, `SELECT model, `+sums+` FROM model_calls WHERE at >= ? AND key IN
		(SELECT call FROM conversation_calls WHERE conversation IN (SELECT value FROM json_each(?))) GROUP BY 1`,
		since, string(ids))
	return known, err
}

// unrecorded is what a running total has beyond the known calls.
func unrecorded(agent string, r archive.Reading, known map[string]archive.Tokens) (calls []archive.Call) {
	var spare archive.Tokens
	for _, total := range r.RunningTotal.Models {
		spare.Add(total)
	}
	for _, model := range slices.Sorted(maps.Keys(known)) {
		spare = spare.Beyond(known[model])
	}
	for _, model := range slices.Sorted(maps.Keys(r.RunningTotal.Models)) {
		total := r.RunningTotal.Models[model]
		rest := total.Beyond(known[model])
		// A reply may name its model differently, so the rest is also held to that over all models.
		rest = rest.Beyond(rest.Beyond(spare))
		spare = spare.Beyond(rest)
		calls = append(calls, archive.Call{
			Key: archive.Key(agent, r.RunningTotal.Start, model, total),
			At:  r.At, Model: model, Dir: r.Dir, Conversation: r.Conversation, Lumped: true, Tokens: rest,
		})
	}
	return calls
}
