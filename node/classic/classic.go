// Package classic serves the protocol of agent-ui-server over perch's own sessions, and imports its database.
package classic

import (
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"sync"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
	"perch/agents/session"
	"perch/store"
)

// openCode is the agent for which the protocol makes exceptions.
const openCode = "opencode"

type server struct {
	sessions *session.Manager
	// store holds the little that the protocol echoes and a session does not keep.
	store *store.Store
	// unsticking lets one prompt at a time replace those that could not be started.
	unsticking sync.Mutex
}

// Feature has the protocol's routes, which sit at the root, and the importer's.
func Feature(sessions *session.Manager, db *store.Store) feature.Feature {
	s := &server{sessions: sessions, store: db}
	routes := s.importRoutes()
	handle := func(pattern string, h http.Handler) { routes = append(routes, feature.Plain(pattern, auth.Owner, h)) }
	for _, route := range []struct {
		pattern string
		status  int
		serve   func(*http.Request) (any, error)
	}{
		{"GET /sessions", http.StatusOK, s.list},
		{"POST /sessions", http.StatusCreated, s.create},
		{"PATCH /sessions/{id}", http.StatusOK, s.change},
		{"DELETE /sessions/{id}", http.StatusOK, s.delete},
		{"POST /sessions/{id}/turn", http.StatusAccepted, s.turn},
		{"POST /sessions/{id}/stop", http.StatusOK, s.stop},
	} {
		handle(route.pattern, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			r.Body = http.MaxBytesReader(w, r.Body, maxMessage)
			if result, err := route.serve(r); err != nil {
				refusalOf(err).write(w)
			} else {
				writeJSON(w, route.status, result)
			}
		}))
	}
	// Without this route the app's page would answer.
	handle("GET /sessions/{id}", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Allow", "PATCH, DELETE")
		(&refusal{http.StatusMethodNotAllowed, "Method Not Allowed"}).write(w)
	}))
	handle("GET /ws/sessions/{id}", http.HandlerFunc(s.serveSocket))
	return feature.Feature{Routes: routes}
}

// refusal is an error in the protocol's own words. Its detail is a string, or a list of faults.
type refusal struct {
	status int
	detail any
}

func refuse(detail string) error { return &refusal{http.StatusBadRequest, detail} }

func (r *refusal) Error() string {
	if text, ok := r.detail.(string); ok {
		return text
	}
	return http.StatusText(r.status)
}

func (r *refusal) write(w http.ResponseWriter) {
	writeJSON(w, r.status, map[string]any{"detail": r.detail})
}

func refusalOf(err error) *refusal {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r
	}
	if store.IsFull(err) {
		err = agents.DiskFull()
	}
	status := http.StatusBadRequest
	code := ""
	if problem, ok := errors.AsType[*agents.Problem](err); ok {
		code = problem.Code
	}
	switch code {
	case agents.CodeNotFound:
		return &refusal{http.StatusNotFound, "Session not found"}
	case agents.CodeBusy:
		return &refusal{http.StatusConflict, "Session is already running"}
	case agents.CodeTooLarge:
		status = http.StatusRequestEntityTooLarge
	case agents.CodeDiskFull:
		status = http.StatusInsufficientStorage
	case agents.CodeUnavailable:
		status = http.StatusServiceUnavailable
	case "":
		slog.Error("a classic request failed", "err", err)
		status = http.StatusInternalServerError
	}
	return &refusal{status, err.Error()}
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}

func callerOf(r *http.Request) agents.Caller {
	return agents.Caller{Name: auth.PrincipalOf(r.Context()).Device, Actor: actor}
}

// orNull is a string, or JSON's null in place of an empty one.
func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
