package doctor

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"perch/agents/health"
)

const (
	// folderLimit is how long a folder may take to open. macOS holds the call for as long as its question is on screen.
	folderLimit = 3 * time.Second

	grantRemedy = "On the Mac, allow perch under System Settings, Privacy & Security, Files & Folders, or keep " +
		"projects elsewhere. A build that is not signed loses the grant at each update."
)

// folderChecks has a check on macOS, which guards some folders of the home by program.
func folderChecks() []health.Check {
	home, err := os.UserHomeDir()
	if runtime.GOOS != "darwin" || err != nil {
		return nil
	}
	folders := &guardedFolders{home: home, read: readFolder, limit: folderLimit}
	return []health.Check{{Subject: "Folders", Run: folders.check}}
}

// guardedFolders probes each folder at most once at a time, since a held call keeps its thread.
type guardedFolders struct {
	home  string
	read  func(dir string) error
	limit time.Duration

	probes sync.Map // by folder, while one is under way
}

type probe struct {
	done chan struct{}
	err  error
}

func (g *guardedFolders) check(ctx context.Context) (findings []health.Finding) {
	for _, name := range []string{"Documents", "Desktop", "Downloads"} {
		dir := filepath.Join(g.home, name)
		switch err := g.await(ctx, dir); {
		case err == nil, errors.Is(err, fs.ErrNotExist):
		case errors.Is(err, context.DeadlineExceeded):
			findings = append(findings, health.Warn(dir+" does not open. macOS is probably asking on its screen "+
				"whether perch may read it, and sessions there wait for the answer.", grantRemedy))
		case errors.Is(err, fs.ErrPermission):
			findings = append(findings, health.Warn("macOS keeps perch and its agents out of "+dir+".", grantRemedy))
		default:
			findings = append(findings, health.Warn(err.Error()+".", "Check the folder and its disk."))
		}
	}
	if len(findings) == 0 {
		return []health.Finding{health.OK("Documents, Desktop and Downloads can be read.")}
	}
	return findings
}

func (g *guardedFolders) await(ctx context.Context, dir string) error {
	stored, underWay := g.probes.LoadOrStore(dir, &probe{done: make(chan struct{})})
	p := stored.(*probe)
	if !underWay {
		go func() {
			p.err = g.read(dir)
			g.probes.Delete(dir)
			close(p.done)
		}()
	}
	ctx, cancel := context.WithTimeout(ctx, g.limit)
	defer cancel()
	select {
	case <-p.done:
		return p.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func readFolder(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	if _, err := folder.Readdirnames(1); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}
