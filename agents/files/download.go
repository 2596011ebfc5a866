package files

import (
	"context"
	"mime"
	"net/http"
	"path/filepath"
	"time"

	"perch/agents/feature"
)

// download gives every file the same type, so that no browser takes one for a page or a script.
func (s *Service) download(ctx context.Context, in *PathRequest) (feature.Stream, error) {
	_, at, err := s.locate(ctx, in.ID, in.Path)
	if err != nil {
		return nil, err
	}
	f, _, err := at.openFile()
	if err != nil {
		return nil, err
	}
	return func(w http.ResponseWriter, r *http.Request) {
		defer f.Close()
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Disposition",
			mime.FormatMediaType("attachment", map[string]string{"filename": filepath.Base(at.rel)}))
		http.ServeContent(w, r, "", time.Time{}, f)
	}, nil
}
