package files

import (
	"context"
	"mime"
	"net/http"
	"path/filepath"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

// Download is a file's bytes, as a stream.
type Download struct{ Body func(huma.Context) }

func (Download) RawReply() {}

// download gives every file the same type, so that no browser takes one for a page or a script.
func (s *Service) download(ctx context.Context, in *PathRequest) (Download, error) {
	_, at, err := s.locate(ctx, in.ID, in.Path)
	if err != nil {
		return Download{}, err
	}
	f, _, err := at.openFile()
	if err != nil {
		return Download{}, err
	}
	return Download{func(reply huma.Context) {
		defer f.Close()
		r, w := humago.Unwrap(reply)
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Disposition",
			mime.FormatMediaType("attachment", map[string]string{"filename": filepath.Base(at.rel)}))
		http.ServeContent(w, r, "", time.Time{}, f)
	}}, nil
}
