package eventlog

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"perch/agents"
	"perch/agents/folder"
	"perch/store"
)

const (
	maxSessionUploads = 1 << 30
	// maxInlineImage fits the 5 MB of base64 that models take. A larger picture goes to the agent as a file.
	maxInlineImage = 3_700_000
)

// Upload stores a file for a later prompt. Storing the same bytes twice takes no more room.
func (l *Log) Upload(ctx context.Context, id, name string, data []byte) (agents.Attachment, error) {
	if err := agents.CheckUpload(data); err != nil {
		return agents.Attachment{}, err
	}
	file := agents.Attachment{
		Blob: store.Hash(data), Name: fileName(name), MediaType: http.DetectContentType(data), Size: int64(len(data)),
	}
	err := l.store.Write(ctx, func(tx *store.Tx) error {
		used, err := tx.UploadedBytes(id)
		if errors.Is(err, store.ErrNotFound) {
			return agents.NoSession()
		}
		if err != nil {
			return err
		}
		if used+file.Size > maxSessionUploads {
			return agents.Problemf(agents.CodeTooLarge, "This session has reached its limit of 1 GiB of uploads.").
				WithRemedy("Go on in a new session.")
		}
		return tx.PutBlob(id, file.Blob, data, true)
	})
	return file, err
}

// Blob returns a session's upload, picture or whole text.
func (l *Log) Blob(ctx context.Context, id, blob string) ([]byte, error) {
	data, err := l.store.Blob(ctx, id, blob)
	if errors.Is(err, store.ErrNotFound) {
		return nil, agents.Problemf(agents.CodeNotFound, "This session has no such file.").
			WithRemedy("If it was an upload, upload it again.")
	}
	return data, err
}

// fileName makes a name that is safe as one element of a path and as one line of a prompt.
func fileName(given string) string {
	name := strings.TrimSpace(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return -1
		}
		return r
	}, given[strings.LastIndexAny(given, `/\`)+1:]))
	if extension := filepath.Ext(name); len(name) > 200 {
		name = agents.Head(name, 180) + agents.Head(extension, 20)
	}
	if strings.Trim(name, ".") == "" {
		return "file"
	}
	return name
}

// Attachments takes only the name on trust, and reads the rest from the store.
func (l *Log) Attachments(
	ctx context.Context, id string, given []agents.Attachment,
) (files []agents.Attachment, err error) {
	for _, file := range given {
		data, err := l.Blob(ctx, id, file.Blob)
		if err != nil {
			return nil, err
		}
		files = append(files, agents.Attachment{
			Blob: file.Blob, Name: fileName(file.Name), MediaType: http.DetectContentType(data), Size: int64(len(data)),
		})
	}
	return files, nil
}

// Input is a prompt as the agent gets it: the whole text, pictures inline if it takes them, and other files by their
// paths. drafted are blobs that are not stored yet.
func (l *Log) Input(
	ctx context.Context, id string, prompt agents.Prompt, drafted Blobs, images bool,
) (agents.Input, error) {
	input := agents.Input{ID: prompt.ID, Text: prompt.Text.Text}
	if whole, found := drafted[prompt.Blob]; found {
		input.Text = string(whole)
	} else if prompt.Blob != "" {
		whole, err := l.Blob(ctx, id, prompt.Blob)
		if err != nil {
			return input, err
		}
		input.Text = string(whole)
	}
	for _, file := range prompt.Attachments {
		data, err := l.Blob(ctx, id, file.Blob)
		if err != nil {
			return input, err
		}
		if mediaType, raster := folder.RasterType(data); raster && images && len(data) <= maxInlineImage {
			input.Images = append(input.Images, agents.Image{MediaType: mediaType, Blob: file.Blob, Data: data})
			continue
		}
		path, err := l.writeFile(id, file, data)
		if err != nil {
			return input, err
		}
		input.Text += fmt.Sprintf("\n\nAttached file: %q", path)
	}
	return input, nil
}

func (l *Log) writeFile(id string, file agents.Attachment, data []byte) (path string, err error) {
	path = filepath.Join(l.FilesDir(id), file.Blob[:8], fileName(file.Name))
	return path, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600))
}
