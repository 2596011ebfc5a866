package api

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/validation"

	"perch/agents"
	"perch/agents/feature"
	"perch/node/access"
	"perch/store"
)

// Error is the body of every failed request.
type Error struct {
	Status int `json:"status"`
	agents.Problem
}

// GetStatus makes an Error a huma.StatusError.
func (e *Error) GetStatus() int { return e.Status }

func statusOf(code string) int {
	switch code {
	case agents.CodeNotFound:
		return http.StatusNotFound
	case agents.CodeTooLarge:
		return http.StatusRequestEntityTooLarge
	case agents.CodeQueueFull, agents.CodeAnswered, agents.CodeBusy, agents.CodeKeyReused, agents.CodeEpochChanged:
		return http.StatusConflict
	case agents.CodeDiskFull:
		return http.StatusInsufficientStorage
	case agents.CodeDamaged:
		return http.StatusInternalServerError
	case agents.CodeUnavailable:
		return http.StatusServiceUnavailable
	}
	return http.StatusUnprocessableEntity
}

func toError(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if r, ok := errors.AsType[*access.Refusal](err); ok {
		return &Error{r.Status, agents.Problem{Code: r.Code, Detail: r.Detail, Remedy: r.Remedy}}
	}
	if e, ok := errors.AsType[*feature.StatusError](err); ok {
		return &Error{e.Status, e.Problem}
	}
	p, ok := errors.AsType[*agents.Problem](err)
	switch {
	case ok:
	case store.IsDamaged(err):
		p = agents.Damaged()
	case store.IsFull(err):
		p = agents.DiskFull()
	case errors.Is(err, context.Canceled), errors.Is(err, store.ErrClosed):
		p = &agents.Problem{
			Code: agents.CodeUnavailable, Detail: "The request was cut short.", Remedy: "Send it again.",
		}
	default:
		slog.Error("request failed", "err", err)
		return &Error{http.StatusInternalServerError, agents.Problem{
			Code: "internal", Detail: err.Error(), Remedy: "Try again. The server's log has the details."}}
	}
	return &Error{statusOf(p.Code), *p}
}

// requestError words huma's own refusals. It leaves out the refused values, which may be huge.
func requestError(status int, message string, errs ...error) huma.StatusError {
	var causes, unknown []string
	for _, err := range errs {
		if d, ok := errors.AsType[*huma.ErrorDetail](err); ok {
			causes = append(causes, d.Location+": "+d.Message)
			if d.Message == validation.MsgUnexpectedProperty || d.Message == "unknown query parameter" {
				unknown = append(unknown, d.Location)
			}
		} else if err != nil {
			causes = append(causes, err.Error())
		}
	}
	if len(unknown) > 0 {
		return errUnknownFields(unknown)
	}
	p := agents.Problem{Code: agents.CodeInvalid, Detail: "The request is not valid: " + message + ".",
		Remedy: "Send JSON as described at " + prefix + "/openapi.json."}
	if len(causes) > 0 {
		p.Detail = "The request is not valid: " + strings.Join(causes[:min(len(causes), 5)], "; ") + "."
	}
	if message == "request body is required" {
		p.Detail, p.Remedy = "The file or request is empty.",
			"Choose a file that has content, or send the request's JSON."
	}
	if status == http.StatusRequestEntityTooLarge {
		p = agents.Problem{Code: agents.CodeTooLarge, Detail: "The request is too large.",
			Remedy: "A prompt may be 1 MiB and an upload 25 MiB. Put longer text in a file."}
	}
	return &Error{status, p}
}

func writeError(w http.ResponseWriter, err error) {
	e := toError(err)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(e.Status)
	_ = json.NewEncoder(w).Encode(e)
}
