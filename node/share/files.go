package share

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"perch/agents"
	"perch/agents/folder"
	"perch/store"
)

// file serves a whole text that a guest was shown the start of, or a guest's own picture.
func (d *door) file(w http.ResponseWriter, r *http.Request, v visitor) error {
	kind, blob, err := v.link.unseal(r.PathValue("name"))
	if err != nil {
		return err
	}
	state, err := d.s.Sessions.Get(r.Context(), v.link.Session)
	if err != nil {
		return hidden(err)
	}
	data, err := d.s.Sessions.Blob(r.Context(), v.link.Session, blob)
	if err != nil {
		return hidden(err)
	}
	if kind == sealedText {
		data = []byte(d.s.viewOf(v.link, state.Spec).paths.whole(string(data)))
	}
	return writeFile(w, data)
}

// madeAndNamed reports whether a visible reply names a file that was last written earlier in that reply's own turn.
func (s *Service) madeAndNamed(ctx context.Context, l *link, name string, written time.Time) (named bool, err error) {
	written = written.Truncate(time.Millisecond)
	start, err := s.Store.FirstEvent(ctx, store.EventQuery{
		Session: l.Session, Kinds: store.Kinds(&agents.TurnStarted{}), Until: written, Backwards: true, NoData: true,
	})
	if err != nil || start.ID == 0 {
		return false, err
	}
	replies := store.EventQuery{
		Session: l.Session, Kinds: store.Kinds(&agents.Message{}), AfterSeq: max(start.Seq, l.After),
		ThroughTurn: start.Turn,
	}
	err = s.Store.EachEvent(ctx, replies, func(e store.Event) bool {
		var reply agents.Message
		named = json.Unmarshal(e.Data, &reply) == nil && !reply.Thinking && !e.At.Before(written) &&
			strings.Contains(reply.Text.Text, name)
		return !named
	})
	return named, err
}

// picture serves a picture that the session made, and none that was merely in its folder.
func (d *door) picture(w http.ResponseWriter, r *http.Request, v visitor) error {
	state, err := d.s.Sessions.Get(r.Context(), v.link.Session)
	if err != nil {
		return hidden(err)
	}
	// A path that leaves the folder and comes back would tell which folders exist outside it.
	given := r.URL.Query().Get("path")
	root, rel, ok := folder.Locate([]string{state.Spec.Dir}, filepath.Clean(given))
	if !ok || !filepath.IsLocal(given) {
		return errNoFile()
	}
	info, err := os.Stat(filepath.Join(root, rel))
	if err != nil || info.ModTime().Before(v.link.Since) {
		return errNoFile()
	}
	if made, err := d.s.madeAndNamed(r.Context(), v.link, rel, info.ModTime()); err != nil {
		return hidden(err)
	} else if !made {
		return errNoFile()
	}
	data, err := folder.Image([]string{root}, rel)
	if err != nil {
		return errNoFile()
	}
	return writeFile(w, data)
}

// writeFile sends nothing that a browser would run as a page.
func writeFile(w http.ResponseWriter, data []byte) error {
	mediaType, raster := folder.RasterType(data)
	if !raster {
		mediaType = "application/octet-stream"
		w.Header().Set("Content-Disposition", "attachment")
	}
	w.Header().Set("Content-Type", mediaType)
	_, _ = w.Write(data) // A guest who has left needs no answer.
	return nil
}
