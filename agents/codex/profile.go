package codex

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/jsonrpc"
)

const (
	workspaceRoots = ":workspace_roots"
	// The profiles that perch derives from the person's.
	heldProfile = "perch-held"
	planProfile = "perch-plan"
)

// profile is the permission profile that the person's config selects. It takes the place of perch's sandbox.
type profile struct {
	Name string `json:"name"`
	// Access is read, write or deny, by the name that the config gives a place and then by the path below it.
	Access map[string]map[string]string `json:"access,omitempty"`
}

// profileOf reads the reply to config/read. It is nil if the config selects none that closes more than perch does.
func profileOf(reply json.RawMessage) *profile {
	config := jsonrpc.Decode[struct {
		Config struct {
			Default     string `json:"default_permissions"`
			Permissions map[string]struct {
				Extends    string
				Filesystem map[string]json.RawMessage
			}
		}
	}](reply).Config
	if config.Default == "" || config.Default == ":workspace" || strings.HasPrefix(config.Default, ":danger") {
		return nil
	}
	p := &profile{Name: config.Default, Access: map[string]map[string]string{}}
	inherit := func(place string, access map[string]string) {
		maps.Copy(access, p.Access[place])
		p.Access[place] = access
	}
	for name := config.Default; name != ""; {
		if name == ":workspace" {
			inherit(workspaceRoots, map[string]string{".": "write"})
		}
		layer := config.Permissions[name]
		for place, value := range layer.Filesystem {
			if access := jsonrpc.Decode[string](value); access != "" {
				inherit(place, map[string]string{".": access})
			} else if below := jsonrpc.Decode[map[string]string](value); len(below) > 0 {
				inherit(place, below)
			}
		}
		delete(config.Permissions, name) // which ends a cycle
		name = layer.Extends
	}
	return p
}

// forMode names the profile that a turn runs under.
func (p *profile) forMode(mode agents.Mode) string {
	switch mode {
	case agents.ModeAuto:
		return p.Name
	case agents.ModePlan:
		return planProfile
	}
	return heldProfile
}

// derived defines perch's profiles for one thread. Where it asks about every command, Codex runs an allowed one again
// outside the sandbox without asking, unless the profile denies some path. So both deny one that does not exist.
func (p *profile) derived(filesDir string) object {
	closed := filepath.Join(filesDir, "closed")
	readOnly := object{closed: "deny"}
	for place, below := range p.Access {
		reads := object{}
		for path, access := range below {
			if access == "write" {
				reads[path] = "read"
			}
		}
		if len(below) == 1 && reads["."] != nil && place != workspaceRoots {
			readOnly[place] = "read"
		} else if len(reads) > 0 {
			readOnly[place] = reads
		}
	}
	return object{
		"permissions." + heldProfile: object{"extends": p.Name, "filesystem": object{closed: "deny"}},
		"permissions." + planProfile: object{"extends": p.Name, "filesystem": readOnly},
	}
}

// writes reports whether the profile lets a file be written. The longest path decides, and the stricter of two equals.
// An allowed edit may write what a command may not, so perch has to know.
func (p *profile) writes(file string, roots []string) bool {
	longest, writable := -1, false
	for place, below := range p.Access {
		bases := []string{place}
		switch {
		case place == workspaceRoots || place == ":project_roots":
			bases = roots
		case place == ":root":
			bases = []string{"/"}
		case strings.HasPrefix(place, "~"):
			bases = []string{filepath.Join(os.Getenv("HOME"), place[1:])}
		case !filepath.IsAbs(place):
			continue
		}
		for _, base := range bases {
			for path, access := range below {
				dir := realPath(filepath.Join(base, path))
				if !strings.HasPrefix(realPath(file)+"/", strings.TrimSuffix(dir, "/")+"/") || len(dir) < longest {
					continue
				}
				longest, writable = len(dir), access == "write" && (writable || len(dir) > longest)
			}
		}
	}
	// Codex keeps these read-only inside every writable folder.
	protected := func(name string) bool { return name == ".git" || name == ".codex" || name == ".agents" }
	_, rel, _ := folder.Locate(roots, file)
	return writable && !slices.ContainsFunc(strings.Split(rel, "/"), protected)
}

func realPath(path string) string {
	_, rel, _ := folder.Locate([]string{"/"}, path)
	return filepath.Join("/", cmp.Or(rel, path))
}
