package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"perch/agents/acp"
	"perch/agents/session"
	"perch/node/install"
	"perch/store"
)

// Database is the path of the database.
func (g *Env) Database() string { return filepath.Join(string(g.Data), "perch.db") }

// ThisProgram is the binary's own file, not a link to it.
func ThisProgram() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(program)
}

// defaultData lets an installed binary find its own server with no flag.
func (g *Env) defaultData() string {
	program, _ := ThisProgram()
	if instance, ok := install.Of(program); ok {
		return instance.Data
	} else if channel := g.Build.Channel; channel != StableChannel {
		return "~/.perch-" + channel
	}
	return "~/.perch"
}

// StableChannel is the channel of ordinary releases.
const StableChannel = "stable"

func (g *Env) ExistingDatabase(ctx context.Context) (string, error) {
	path := g.Database()
	if err := store.Check(ctx, path); errors.Is(err, store.ErrLost) {
		return path, fmt.Errorf("database %s: %w", path, err)
	}
	_, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s holds no database; name perch's data folder with --data", g.Data)
	}
	return path, err
}

// WithoutServer opens the sessions of a data folder that the caller has claimed. No agent can be started.
func (g *Env) WithoutServer(ctx context.Context, use func(*session.Manager, *store.Store) error) error {
	db, err := store.Open(ctx, g.Database())
	if err != nil {
		return err
	}
	roster, err := acp.LoadRoster(ctx, db, g.Drivers...)
	if err == nil {
		sessions := session.NewManager(session.Config{Store: db, Dir: string(g.Data), Drivers: roster.Drivers})
		err = use(sessions, db)
		sessions.Close()
	}
	return errors.Join(err, db.Close())
}
