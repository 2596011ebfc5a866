package share

import (
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"strconv"

	"perch/agents"
	"perch/agents/auth"
	"perch/node/access"
)

// addRoutes is all that the internet can reach.
func (d *door) addRoutes() {
	d.router.Handle("GET /{$}", auth.Public, d.s.Page)
	d.router.Handle("GET /assets/", auth.Public, d.s.Page)
	d.handle("GET /guest/socket", auth.Watch, d.socket)
	d.handle("GET /guest/events", auth.Watch, d.events)
	d.handle("GET /guest/files/{name}", auth.Watch, d.file)
	d.handle("GET /guest/picture", auth.Watch, d.picture)
	d.handle("POST /guest/pair", auth.Watch, d.pair)
	d.handle("POST /guest/prompts", auth.Prompt, d.prompt)
	d.handle("POST /guest/uploads", auth.Prompt, d.upload)
}

// Routes lists the guest door's table.
func (s *Service) Routes() []access.Route { return s.door.router.Routes() }

func (d *door) handle(
	pattern string, permission auth.Permission, serve func(http.ResponseWriter, *http.Request, visitor) error,
) {
	d.router.Handle(pattern, permission, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		// The link or the pairing may have ended since the door looked.
		if v := d.visitor(r); v.link == nil || permission == auth.Prompt && !v.mayPrompt() {
			errEnded().ServeHTTP(w, r)
		} else if err := serve(w, r, v); err != nil {
			refusalOf(err).ServeHTTP(w, r)
		}
	}))
}

// internal is a failure whose words are for the owner, since they may name a path.
type internal struct{ cause error }

func (e internal) Error() string { return e.cause.Error() }

// hidden marks an error from outside this package. Guests read only the problems that were written for them.
func hidden(err error) error {
	if err == nil {
		return nil
	}
	return internal{err}
}

func refusalOf(err error) *access.Refusal {
	if refusal, ok := errors.AsType[*access.Refusal](err); ok {
		return refusal
	}
	p, ok := errors.AsType[*agents.Problem](err)
	if !ok {
		slog.Debug("a guest's request failed", "err", err)
		return &access.Refusal{Status: http.StatusServiceUnavailable, Code: agents.CodeUnavailable,
			Detail: "The session cannot take that now.", Remedy: "Try again, or tell its owner."}
	}
	status := http.StatusUnprocessableEntity
	switch p.Code {
	case agents.CodeNotFound:
		status = http.StatusNotFound
	case agents.CodeBusy:
		status = http.StatusConflict
	case agents.CodeTooLarge:
		status = http.StatusRequestEntityTooLarge
	case codeTooMany:
		status = http.StatusTooManyRequests
	}
	return &access.Refusal{Status: status, Code: p.Code, Detail: p.Detail, Remedy: p.Remedy}
}

func readJSON(w http.ResponseWriter, r *http.Request, into any) error {
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 8*maxPromptBytes)).Decode(into)
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return agents.Problemf(agents.CodeTooLarge, "A prompt may have 32 KiB of text.").
			WithRemedy("Send less at once.")
	} else if err != nil {
		return agents.Problemf(agents.CodeInvalid, "The request is not valid JSON.").WithRemedy("Reload the page.")
	}
	return nil
}

func writeJSON(w http.ResponseWriter, v any) error {
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(encode(v)) // A guest who has left needs no answer.
	return nil
}

// events pages backwards.
func (d *door) events(w http.ResponseWriter, r *http.Request, v visitor) error {
	before, _ := strconv.ParseInt(r.URL.Query().Get("before"), 10, 64) // Without one it is the last page.
	state, err := d.s.Sessions.Get(r.Context(), v.link.Session)
	if err != nil {
		return hidden(err)
	}
	page, err := d.s.Sessions.EventsBefore(r.Context(), v.link.Session, "", max(before, 0))
	if err != nil {
		return hidden(err)
	}
	return writeJSON(w, GuestFrame{Events: d.s.viewOf(v.link, state.Spec).page(page.Events)})
}
