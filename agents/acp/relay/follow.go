package relay

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
)

// follow binds a session to the relay's folder if its own is gone. OpenCode runs a session where it began, and only
// an import changes that.
func (s *server) follow(session string) error {
	var known struct{ Directory string }
	if err := s.call("/session/"+url.PathEscape(session), nil, &known); err != nil {
		return err
	}
	if _, err := os.Stat(known.Directory); !os.IsNotExist(err) {
		return err
	}
	file, err := os.CreateTemp("", "perch-opencode-*.json")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	export := exec.Command(s.program, "export", session)
	export.Stdout, export.Stderr = file, os.Stderr
	if err := export.Run(); err != nil {
		return fmt.Errorf("export: %w", err)
	}
	if out, err := exec.Command(s.program, "import", file.Name()).CombinedOutput(); err != nil {
		return fmt.Errorf("import: %w: %s", err, out)
	}
	return nil
}
