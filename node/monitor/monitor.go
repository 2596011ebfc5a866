// Package monitor turns what sessions do into log lines and Prometheus metrics. It takes ids, codes and
// numbers from the events, and never their text.
package monitor

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
	"perch/node/status"
	"perch/store"
)

// pace is the least time between two reads of the log, so that a burst of commits costs one.
const pace = 250 * time.Millisecond

// Config is what a Monitor watches.
type Config struct {
	Store   *store.Store
	Tailnet func() status.Tailnet
	Version string
}

// Monitor counts from the start of this process.
type Monitor struct {
	config Config
	cursor int64

	counters  *metrics.Set
	events    *metrics.Counter
	cost      *metrics.FloatCounter
	durations *metrics.PrometheusHistogram
}

// New returns a monitor that starts at the end of the log as it is now.
func New(ctx context.Context, config Config) (_ *Monitor, err error) {
	metrics.ExposeMetadata(true)
	set := metrics.NewSet()
	m := &Monitor{config: config, counters: set,
		events: set.NewCounter("perch_events_total"), cost: set.NewFloatCounter("perch_cost_usd_total"),
		durations: set.NewPrometheusHistogramExt("perch_turn_duration_seconds",
			[]float64{1, 5, 15, 60, 300, 900, 3600}),
	}
	// A counter that first appears at one hides that step from rate().
	m.countTokens(agents.Usage{})
	for _, outcome := range []agents.Outcome{
		agents.OutcomeCompleted, agents.OutcomeStopped, agents.OutcomeFailed, agents.OutcomeInterrupted,
	} {
		m.counter("perch_turns_total", "outcome", string(outcome))
	}
	for _, decision := range []string{"allowed", "denied", "withdrawn"} {
		m.counter("perch_asks_total", "decision", decision)
	}
	m.cursor, err = config.Store.LastEventID(ctx)
	return m, err
}

// Run follows the log until ctx ends.
func (m *Monitor) Run(ctx context.Context) {
	for ctx.Err() == nil {
		appended := m.config.Store.Appended()
		if err := m.catchUp(ctx); err != nil {
			slog.Warn("the monitor could not read the log", "err", err)
		}
		select {
		case <-ctx.Done():
		case <-appended:
		}
		select {
		case <-ctx.Done():
		case <-time.After(pace):
		}
	}
}

func (m *Monitor) catchUp(ctx context.Context) error {
	last, err := m.config.Store.LastEventID(ctx)
	if err != nil || last <= m.cursor {
		return err
	}
	from := m.cursor
	m.cursor = last
	m.events.AddInt64(last - from)
	query := store.EventQuery{AfterID: from, ThroughID: last, Kinds: store.Kinds(&agents.SessionCreated{},
		&agents.SessionDeleted{}, &agents.ProcessChanged{}, &agents.TurnEnded{}, &agents.AskClosed{}, &agents.Notice{})}
	return m.config.Store.EachEvent(ctx, query, func(stored store.Event) bool {
		e := agents.Event(stored)
		payload, _ := e.Payload() // One that cannot be decoded is not counted.
		if _, created := payload.(*agents.SessionCreated); created || !e.Imported {
			m.observe(e, payload)
		}
		return true
	})
}

func (m *Monitor) observe(e agents.Event, payload agents.Payload) {
	switch p := payload.(type) {
	case *agents.SessionCreated:
		slog.Info("session created", "session", e.Session, "agent", p.Spec.Agent, "mode", p.Spec.Mode)
	case *agents.SessionDeleted:
		slog.Info("session deleted", "session", p.ID)
	case *agents.ProcessChanged:
		slog.Info("agent "+string(p.Process), "session", e.Session)
	case *agents.TurnEnded:
		m.turnEnded(e, p)
	case *agents.AskClosed:
		decision := "withdrawn"
		if p.Answer != nil && p.Answer.Allow {
			decision = "allowed"
		} else if p.Answer != nil {
			decision = "denied"
		}
		m.counter("perch_asks_total", "decision", decision).Inc()
		if !p.Auto {
			slog.Info("ask "+decision, "session", e.Session, "ask", p.ID, "by", p.By)
		}
	case *agents.Notice:
		slog.Info("notice", "session", e.Session, "severity", p.Level, "code", p.Code)
	}
}

func (m *Monitor) turnEnded(e agents.Event, turn *agents.TurnEnded) {
	m.counter("perch_turns_total", "outcome", string(turn.Outcome)).Inc()
	m.durations.Update(float64(turn.DurationMS) / 1000)
	for _, usage := range turn.Usage {
		m.countTokens(usage)
	}
	if turn.CostUSD != nil {
		m.cost.Add(max(*turn.CostUSD, 0))
	}
	facts := []any{"session", e.Session, "turn", e.Turn, "duration_ms", turn.DurationMS}
	if turn.Problem != nil {
		facts = append(facts, "code", turn.Problem.Code)
	}
	slog.Info("turn "+string(turn.Outcome), facts...)
}

func (m *Monitor) countTokens(u agents.Usage) {
	for kind, tokens := range map[string]int64{
		"input": u.Input, "output": u.Output, "cache_read": u.CacheRead, "cache_write": u.CacheWrite,
	} {
		m.counter("perch_tokens_total", "kind", kind).AddInt64(max(tokens, 0))
	}
}

func (m *Monitor) counter(name, label, value string) *metrics.Counter {
	return m.counters.GetOrCreateCounter(labelled(name, label, value))
}

func labelled(name, label, value string) string { return fmt.Sprintf("%s{%s=%q}", name, label, value) }

// Feature plugs it into the server.
func (m *Monitor) Feature() feature.Feature {
	return feature.Feature{
		Routes: []feature.Route{feature.Plain("GET /metrics", auth.Owner, m)}, Work: []func(context.Context){m.Run},
	}
}
