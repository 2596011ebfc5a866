package monitor

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/VictoriaMetrics/metrics"

	"perch/agents"
	"perch/node/access"
	"perch/node/status"
)

// ServeHTTP answers a scrape in Prometheus's text format.
func (m *Monitor) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	now := gauges{metrics.NewSet()}
	if err := m.measureSessions(r.Context(), now); err != nil {
		(&access.Refusal{
			Status: http.StatusInternalServerError, Code: "internal", Detail: err.Error(),
			Remedy: "Run `perch doctor`.",
		}).ServeHTTP(w, r)
		return
	}
	now.add(labelled("perch_build_info", "version", m.config.Version), 1)
	measureTailnet(m.config.Tailnet(), now)

	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	now.set.WritePrometheus(w)
	m.counters.WritePrometheus(w)
	metrics.WriteProcessMetrics(w)
	metrics.WriteFDMetrics(w)
}

type gauges struct{ set *metrics.Set }

func (g gauges) add(name string, n int64) { g.set.GetOrCreateGauge(name, nil).Add(float64(n)) }

func (m *Monitor) measureSessions(ctx context.Context, now gauges) error {
	idle, bytes, err := m.config.Store.Size(ctx)
	if err != nil {
		return err
	}
	busy := map[agents.Status]int64{agents.StatusWorking: 0, agents.StatusAsking: 0, agents.StatusWaiting: 0}
	var processes, asks, queued int64
	// Every other session is idle and parked, so its state need not be read.
	states, err := m.config.Store.ProminentSessions(ctx)
	for _, data := range states {
		var s agents.Session
		err = errors.Join(err, json.Unmarshal(data, &s))
		asks, queued = asks+int64(len(s.Asks)), queued+int64(len(s.Queue))
		if s.Process != agents.ProcessParked {
			processes++
		}
		if s.Status != agents.StatusIdle {
			busy[s.Status]++
			idle--
		}
	}
	busy[agents.StatusIdle] = idle
	for status, n := range busy {
		now.add(labelled("perch_sessions", "status", string(status)), n)
	}
	now.add("perch_agent_processes", processes)
	now.add("perch_open_asks", asks)
	now.add("perch_queued_prompts", queued)
	now.add("perch_database_bytes", bytes)
	return err
}

func measureTailnet(s status.Tailnet, now gauges) {
	now.add("perch_tailnet_up", 0)
	if s.URL != "" {
		now.add("perch_tailnet_up", 1)
	}
	for _, problem := range s.Problems {
		now.add(labelled("perch_tailnet_problem", "code", problem.Code), 1)
	}
	if s.KeyExpiry != nil {
		now.add("perch_node_key_expiry_timestamp_seconds", s.KeyExpiry.Unix())
	}
	if s.CertificateExpiry != nil {
		now.add("perch_certificate_expiry_timestamp_seconds", s.CertificateExpiry.Unix())
	}
}
