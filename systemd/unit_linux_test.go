package systemd

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestUnitsPassSystemdAnalyze(t *testing.T) {
	for _, system := range []bool{false, true} {
		for _, folder := range []string{"plain", "a 100% hôme", `o'brien "$x" \`} {
			scratch := t.TempDir()
			s := &Service{name: "perch-nightly", dir: scratch, system: system}
			program := filepath.Join(scratch, folder, "perch")
			unit := s.unit([]string{program, "serve", "--data=" + filepath.Dir(program) + "\nExecStop=/missing"})
			if err := os.Mkdir(filepath.Dir(program), 0o700); err != nil {
				t.Fatal(err)
			}
			for path, content := range map[string]string{program: "#!/bin/sh\n", s.Path(): unit} {
				if err := os.WriteFile(path, []byte(content),
					map[bool]os.FileMode{true: 0o700, false: 0o644}[path == program]); err != nil {
					t.Fatal(err)
				}
			}
			scope := map[bool]string{true: "--system", false: "--user"}[system]
			verify := exec.Command("systemd-analyze", scope, "--man=no", "verify", s.Path())
			verify.Env = []string{"HOME=" + scratch, "XDG_RUNTIME_DIR=" + scratch}
			// A setting that systemd does not know is only a warning, which names the unit.
			if out, err := verify.CombinedOutput(); err != nil || strings.Contains(string(out), s.name) {
				t.Errorf("systemd-analyze %s: %v\n%s\n%s", scope, err, out, unit)
			}
			if !strings.Contains(unit, "\nKillMode=process\n") {
				t.Error("a restart would kill the agents")
			}
		}
	}
}
