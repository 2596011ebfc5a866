package box

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/google/uuid"
	"tailscale.com/atomicfile"
)

// Home is an agent's own folder, and the one that stands in for it in one session.
type Home struct {
	Real, Own string
	// Transcripts is as in agents.Needs. Each is one file under both folders, by a hard link, so that history and a
	// terminal find it as it grows.
	Transcripts string
	// Bound is a file outside that lists the session's conversations. No other transcript is carried out.
	Bound string
	// Login is the name of the file that holds the login.
	Login string

	replaced bool   // the login outside
	login    []byte // as both sides last had it
}

// tokens are the fields of a login that a refresh changes. Others could name a program or an address.
var tokens = []string{
	"access", "refresh", "expires", "accessToken", "refreshToken", "expiresAt", "id_token", "access_token",
	"refresh_token", "last_refresh",
}

// Fill readies the stand-in for a run that resumes a conversation, or none. Nothing contained may be using it.
func (h *Home) Fill(transcripts, conversation string, remove []string, files map[string][]byte) error {
	if err := errors.Join(os.MkdirAll(h.Real, 0o700), os.MkdirAll(h.Own, 0o700)); err != nil {
		return err
	}
	own, err := os.OpenRoot(h.Own)
	if err != nil {
		return err
	}
	defer own.Close()
	for _, name := range slices.Concat(remove, slices.Collect(maps.Keys(files)), []string{h.Login}) {
		err = errors.Join(err, own.RemoveAll(name))
	}
	for name, content := range files {
		err = errors.Join(err, own.WriteFile(name, content, 0o600))
	}
	if transcripts == "" || !isWholeID(conversation) {
		return err
	}
	return errors.Join(err, link(h.Real, h.Own, fmt.Sprintf(transcripts, conversation), true))
}

// isWholeID refuses a part of an id, which could match other conversations.
func isWholeID(id string) bool { return len(id) == 36 && uuid.Validate(id) == nil }

// link gives one folder the other's transcripts. It replaces a file only if that is asked for, and with a later one.
func link(fromDir, toDir, pattern string, replace bool) error {
	from, fromErr := os.OpenRoot(fromDir)
	to, toErr := os.OpenRoot(toDir)
	if err := errors.Join(fromErr, toErr); err != nil {
		return err
	}
	defer from.Close()
	defer to.Close()
	names, err := fs.Glob(from.FS(), pattern)
	for _, name := range names {
		// A subagent's transcript is in the folder beside it.
		stem := strings.TrimSuffix(name, ".jsonl")
		beside, _ := fs.Glob(from.FS(), stem+"/subagents/*.jsonl")
		for _, name := range append(beside, name) {
			source, missing := from.Lstat(name)
			if missing != nil || !source.Mode().IsRegular() {
				continue
			}
			if target, missing := to.Lstat(name); missing == nil {
				if !replace || !source.ModTime().After(target.ModTime()) {
					continue
				}
				_ = to.Remove(name)
			}
			err = errors.Join(err, linkFile(from, to, name))
		}
	}
	return err
}

// linkFile goes by the open file, which is known to be an ordinary one inside its folder.
func linkFile(from, to *os.Root, name string) error {
	source, err := openOrdinary(from, name)
	if err != nil {
		return err
	}
	defer source.Close()
	_ = to.MkdirAll(filepath.Dir(name), 0o700) // Opening reports it.
	dir, err := to.Open(filepath.Dir(name))
	if err != nil {
		return err
	}
	defer dir.Close()
	return linkOpen(source, dir, filepath.Base(name))
}

func openOrdinary(root *os.Root, name string) (*os.File, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, fmt.Errorf("%s is not an ordinary file", name)
	}
	return file, nil
}

func (h *Home) carry() (err error) {
	bound, _ := os.ReadFile(h.Bound) // There is none before the first prompt.
	for id := range strings.FieldsSeq(string(bound)) {
		if h.Transcripts != "" && isWholeID(id) {
			err = errors.Join(err, link(h.Own, h.Real, fmt.Sprintf(h.Transcripts, id), false))
		}
	}
	return errors.Join(err, h.carryLogin())
}

// carryLogin follows a refresh on either side, since the token that it replaces stops working.
func (h *Home) carryLogin() error {
	path, _ := filepath.EvalSymlinks(filepath.Join(h.Real, h.Login))
	outer, missing := os.ReadFile(path)
	own, err := os.OpenRoot(h.Own)
	if missing != nil || err != nil {
		return err
	}
	defer own.Close()
	if !bytes.Equal(outer, h.login) {
		h.login = outer
		_ = own.RemoveAll(h.Login)
		file, err := own.OpenFile(h.Login, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			_, err = file.Write(outer)
			err = errors.Join(err, file.Close())
		}
		return err
	}
	var was, now map[string]any
	if file, err := openOrdinary(own, h.Login); err == nil {
		defer file.Close()
		_ = json.NewDecoder(io.LimitReader(file, 1<<20)).Decode(&now) // It may be half written.
	}
	if json.Unmarshal(outer, &was) == nil && takeTokens(was, now) {
		h.login, _ = json.Marshal(was)
		if !h.replaced {
			// Nothing here can tell a refresh from junk.
			h.replaced, err = true, atomicfile.WriteFile(filepath.Join(h.Real, h.Login+".before-contained"), outer,
				0o600)
		}
		return errors.Join(err, atomicfile.WriteFile(path, h.login, 0o600))
	}
	return nil
}

func takeTokens(into, from map[string]any) (changed bool) {
	for key, old := range into {
		switch value := from[key].(type) {
		case map[string]any:
			inner, _ := old.(map[string]any)
			changed = takeTokens(inner, value) || changed
		case string, float64:
			if slices.Contains(tokens, key) && value != old && value != "" {
				into[key], changed = value, true
			}
		}
	}
	return changed
}
