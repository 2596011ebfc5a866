package contain

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/contain/box"
	"perch/agents/folder"
	"perch/agents/hosts"
	"perch/agents/session/run"
	"perch/agents/snapshot"
)

// standIns is the folder, in an agent's own, that holds each contained session's stand-in for it. A hard link cannot
// leave its disk.
const standIns = "perch-contained"

// What the person's own config names for the agent to use.
var (
	modelURL = regexp.MustCompile(`(?i)base_?url\\?["']?\s*[:=]\s*\\?["']?(https?://[^\s"'\\,]+)`)
	variable = regexp.MustCompile(`(?:(?:env_key|_env_var)\s*=\s*["']|\{env:|\$\{)([A-Za-z_]\w*)`)
	path     = regexp.MustCompile(`["' ]((?:~|\$HOME|)/[^\s"'\\]+)`)
	script   = regexp.MustCompile(`\.(sh|py|[cm]?js|ts|rb|jar)$`)
)

func (s *Service) wrapAgent(ctx context.Context, launch *run.Plan) error {
	driver, err := s.driver(launch.Spec.Agent)
	if !launch.Spec.IsContained() {
		return nil
	} else if err != nil {
		return err
	}
	state, err := s.Sessions.Get(ctx, launch.Session)
	if err != nil {
		return err
	}
	state.Spec = launch.Spec
	p, err := s.planFor(ctx, state, launch.Environ)
	if err != nil {
		return err
	}
	program, err := s.Sessions.Agents.Executable(driver.(agents.Driver).Info(), launch.Program)
	if err == nil {
		err = os.MkdirAll(launch.FilesDir, 0o700)
	}
	needs, home := driver.Needs(launch.Launch), driver.Home(launch.Environ)
	if err == nil {
		err = s.standIn(p, launch.Launch, home, needs)
	}
	if err != nil {
		return err
	}
	p.showProgram(program)
	p.showOwn(launch.FilesDir)
	p.Files = p.reach(filepath.Join(s.Dir, "runs", launch.Run))
	p.Mounts = append(p.Mounts, box.Mount{To: p.Files})
	p.meet(needs, s.Environ)
	// What an earlier run left where a mount goes could be a link, which bubblewrap would follow.
	var taken []string
	for _, path := range slices.Concat(needs.Config, agents.Under(p.Home.Real, p.mountsIn(p.Home.Real)...)) {
		if dir, _ := follow(filepath.Dir(path)); dir == p.Home.Real {
			taken = append(taken, filepath.Base(path))
		}
	}
	if launch.ForkAt == "" && launch.Resume != "" {
		if err := s.addBound(launch.Session, launch.Resume); err != nil {
			return err
		}
	}
	if err := p.Home.Fill(home.Transcripts, launch.Resume, taken, needs.Files); err != nil {
		return err
	}
	launch.Wrapper = append(p.Wrapper(s.Program), launch.Wrapper...)
	return nil
}

// standIn replaces the agent's folder by one of the session's own, in which the person's config can only be read.
func (s *Service) standIn(p *plan, launch agents.Launch, home agents.Home, needs agents.Needs) error {
	p.Home = &box.Home{
		Real: p.reach(home.Dir), Own: s.Home(launch.Session, launch.Spec.Agent, home).Dir,
		Transcripts: needs.Transcripts,
		Login:       needs.Login, Bound: s.boundFile(launch.Session),
	}
	if p.isExposed(home.Dir) {
		return errExposed("The agent's own folder", home.Dir)
	}
	p.Mounts = append(p.Mounts, box.Mount{From: p.Home.Own, To: p.Home.Real, Write: true})
	for _, file := range needs.Config {
		// Skills and commands are often links into a repository of dotfiles.
		var linked []string
		entries, _ := os.ReadDir(file)
		for _, entry := range entries {
			if entry.Type()&os.ModeSymlink != 0 {
				linked = append(linked, filepath.Join(file, entry.Name()))
			}
		}
		for _, path := range append(linked, file) {
			if p.isExposed(path) {
				return errExposed("The agent's config", path)
			}
		}
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			// A link in its place could be replaced.
			p.Mounts = append(p.Mounts, box.Mount{From: snapshot.Resolved(file),
				To: filepath.Join(p.reach(filepath.Dir(file)), filepath.Base(file))})
			continue
		}
		p.showOwn(file)
		p.show(linked...)
	}
	return nil
}

// mountsIn names the entries of a folder at or below which something is mounted.
func (p *plan) mountsIn(dir string) (names []string) {
	for _, m := range p.Mounts {
		if below, ok := strings.CutPrefix(m.To, dir+"/"); ok {
			name, _, _ := strings.Cut(below, "/")
			names = append(names, name)
		}
	}
	return names
}

// meet opens what an agent needs, and what the person's config and account name for it. A project's config opens
// nothing.
func (p *plan) meet(needs agents.Needs, serverEnviron []string) {
	p.Open, p.Keep, p.Env = slices.Concat(p.Open, needs.Hosts), append(p.Keep, needs.Vars...),
		append(p.Env, needs.Env...)
	var config, environ strings.Builder
	for _, file := range needs.Config {
		if text, _ := os.ReadFile(file); filepath.Ext(file) != ".md" {
			config.Write(text)
		}
	}
	for _, text := range needs.Files {
		config.Write(text)
	}
	for _, entry := range p.environ {
		name, value, _ := strings.Cut(entry, "=")
		if !slices.Contains(serverEnviron, entry) { // It is the account's.
			p.Keep = append(p.Keep, name)
		}
		if !p.Passes(name) || agents.Getenv(p.Env, name) != "" {
			continue
		}
		environ.WriteString(entry + "\n")
		if info, err := os.Stat(value); err == nil && info.Mode().IsRegular() && filepath.IsAbs(value) {
			p.showOwn(value)
		}
	}
	if needs.URLVar != "" && !strings.Contains(config.String(), needs.URLVar) {
		p.Front = &box.Front{Keys: needs.Keys, URLVar: needs.URLVar, URL: needs.URL}
	}
	named := config.String() + "\n" + environ.String()
	for _, found := range modelURL.FindAllStringSubmatch(named, -1) {
		if entry, ok := hosts.Clean(found[1]); ok {
			if p.Named = append(p.Named, entry); hosts.IsLoopback(entry) {
				p.Forward = append(p.Forward, entry)
			}
		}
	}
	for _, found := range variable.FindAllStringSubmatch(named, -1) {
		p.Keep = append(p.Keep, found[1])
	}
	// A hook or a server whose script is missing would be passed over in silence.
	for _, found := range path.FindAllStringSubmatch(named, -1) {
		file := folder.ExpandHome(strings.Replace(found[1], "$HOME", "~", 1), p.home)
		if info, err := os.Stat(file); err == nil && !info.IsDir() &&
			(info.Mode()&0o100 != 0 || script.MatchString(file)) {
			p.showProgram(file)
		}
	}
}
