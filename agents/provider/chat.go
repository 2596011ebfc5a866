package provider

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/session"
	"perch/store"
)

const (
	picturesKey = "pictures" // the bytes that a session has drawn
	maxPictures = 256 << 20
)

// audience is the session behind a request, which is shown what the Messages API cannot carry.
type audience interface {
	name() string
	mayDraw(ctx context.Context) bool
	// show keeps a picture, and returns the words that stand for it in the conversation.
	show(ctx context.Context, picture outputItem) string
	// warn says a thing once in a turn.
	warn(ctx context.Context, code, detail, remedy string)
}

// chat is the audience of a real session.
type chat struct {
	store    *store.Store
	sessions *session.Manager
	id       string
}

func (c *chat) name() string { return c.id }

func (c *chat) warn(ctx context.Context, code, detail, remedy string) {
	if state, err := c.sessions.Get(ctx, c.id); err == nil && state.Turn != nil {
		notice := &agents.Notice{
			Level: agents.LevelWarning, Problem: agents.Problem{Code: code, Detail: detail, Remedy: remedy},
		}
		_, _ = c.sessions.Record(ctx, agents.Caller{Key: fmt.Sprint(code, ":", c.id, ":", state.Turn.Number)}, c.id,
			notice, nil) // A repeat is refused.
	}
}

func (c *chat) mayDraw(ctx context.Context) bool {
	var used int
	_, err := c.store.Setting(ctx, c.id, picturesKey, &used)
	return err == nil && used < maxPictures
}

func (c *chat) show(ctx context.Context, picture outputItem) string {
	path, err := c.keep(ctx, picture)
	if err != nil {
		return fmt.Sprintf("The picture could not be kept: %v.", err)
	}
	if !c.mayDraw(ctx) {
		c.warn(ctx, "pictures_full", "This session has reached its limit of 256 MiB of pictures, and draws no more.",
			"Go on in a new session.")
	}
	return fmt.Sprintf("The picture is saved as `%s`.", path)
}

// keep puts a picture into the chat as a tool's result, and into a file that the agent can copy or look at.
func (c *chat) keep(ctx context.Context, picture outputItem) (path string, err error) {
	data, err := base64.StdEncoding.DecodeString(picture.Result)
	mediaType, raster := folder.RasterType(data)
	if err != nil || !raster {
		return "", errors.New("the provider sent no image")
	} else if len(data) > agents.MaxUploadBytes || !c.mayDraw(ctx) {
		return "", errors.New("it is over 25 MiB, or the session has no room for more")
	}
	path = filepath.Join(c.sessions.FilesDir(c.id),
		"picture-"+store.Hash(data)[:12]+"."+strings.TrimPrefix(mediaType, "image/"))
	if err := os.WriteFile(path, data, 0o600); err != nil {
		return "", err
	}
	call := agents.ToolCall{ID: "picture-" + rand.Text(), Name: "image_generation", Kind: agents.ToolOther,
		Title: cmp.Or(picture.RevisedPrompt, "Draw a picture"),
		Input: agents.Text{Text: string(encode(object{"prompt": picture.RevisedPrompt}))}, Paths: []string{path}}
	if _, err := c.sessions.Record(ctx, agents.Caller{}, c.id, &agents.ToolCalled{Call: call}, nil); err != nil {
		return "", err
	}
	result := &agents.ToolFinished{ID: call.ID, Images: []agents.Image{{MediaType: mediaType, Data: data}}}
	_, err = c.sessions.Record(ctx, agents.Caller{}, c.id, result, func(tx *store.Tx) error {
		var used int
		_, err := tx.Setting(c.id, picturesKey, &used)
		return errors.Join(err, tx.SetSetting(c.id, picturesKey, used+len(data)))
	})
	return path, err
}
