package share

import (
	"net/http"
	"os"
	"path/filepath"

	"perch/agents/folder"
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

// madeAndNamed asks whether a visible reply names a file that was last written earlier in that reply's own turn.
const madeAndNamed = `SELECT EXISTS (
	SELECT 1 FROM (
		SELECT seq, turn, at FROM events WHERE session = ?1 AND kind = 'turn_started' AND at <= ?2
		ORDER BY seq DESC LIMIT 1
	) AS start JOIN events AS reply ON reply.session = ?1 AND reply.seq > max(start.seq, ?3) AND reply.turn = start.turn
	WHERE reply.kind = 'message' AND reply.at >= ?2 AND CAST(reply.data AS TEXT) ->> 'thinking' IS NULL
		AND instr(CAST(reply.data AS TEXT) ->> 'text', ?4))`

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
	var made bool
	row := d.s.Store.QueryRow(r.Context(), madeAndNamed, v.link.Session, info.ModTime().UnixMilli(), v.link.After, rel)
	if err := row.Scan(&made); err != nil {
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
