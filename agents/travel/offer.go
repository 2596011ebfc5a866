package travel

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"perch/agents"
	"perch/agents/bundle"
	"perch/agents/folder"
	"perch/agents/git"
	"perch/agents/memory"
	"perch/agents/snapshot"
)

// Offer is what another machine must know in order to say whether it can take a session.
type Offer struct {
	Format     int              `json:"format" doc:"Of the bundle."`
	Session    string           `json:"session" format:"uuid"`
	Agent      string           `json:"agent" maxLength:"200"`
	Contained  bool             `json:"contained,omitempty"`
	Bytes      int64            `json:"bytes" minimum:"0" doc:"Without the repository's history."`
	Repository *Lineage         `json:"repository,omitempty"`
	Behind     []agents.Problem `json:"behind,omitempty" doc:"What does not go along."`
}

// Lineage describes a repository so that another machine can find its own copy.
type Lineage struct {
	Name    string   `json:"name" maxLength:"300"`
	Path    string   `json:"path,omitempty" maxLength:"4096" doc:"From the home folder, if it lies in that."`
	Remote  string   `json:"remote,omitempty" maxLength:"4096"`
	Commits []string `json:"commits" maxItems:"200" doc:"The latest of the session's branch, then ever fewer."`
	Bytes   int64    `json:"bytes" minimum:"0"`
}

// Readiness is a machine's answer to an offer.
type Readiness struct {
	Lacks      []Lack   `json:"lacks"`
	Repository string   `json:"repository,omitempty" doc:"Its own copy. Without one it is sent the whole."`
	Has        []string `json:"has,omitempty" doc:"Those of the offer's commits that this has."`
}

// Lack is something that a session would miss.
type Lack struct {
	agents.Problem
	Blocks bool `json:"blocks,omitempty" doc:"The session cannot go there at all. Otherwise it could not run there yet."`
}

// Offer describes a session, or says why it cannot leave.
func (s *Service) Offer(ctx context.Context, id string) (o Offer, err error) {
	state, err := s.Sessions.Get(ctx, id)
	if err != nil {
		return o, err
	} else if sealed := state.PauseOf(agents.PauseSealed); sealed != nil {
		return o, sealed
	}
	o = Offer{Format: bundle.Format, Session: id, Agent: state.Spec.Agent, Contained: state.Spec.IsContained()}
	behind := func(text string) { o.Behind = append(o.Behind, *agents.Problemf("left_behind", "%s", text)) }
	if spec := state.Spec; narrowed(spec).Mode != spec.Mode || len(spec.Allowlist) > 0 || spec.AutoApproveWrites ||
		spec.AutoApproveCommands {
		behind("What you have allowed stays here, so it asks again there.")
	}
	if state.Spec.Account != "" || len(state.Spec.ExtraDirs) > 0 {
		behind("Its account and any added folders stay here.")
	}
	if len(state.Tasks) > 0 || s.HasCommands(id) {
		behind("Its background work and your running commands end.")
	}
	if o.Bytes, err = s.Store.SessionBytes(ctx, id); err != nil {
		return o, err
	}
	err = s.eachPart(ctx, state, func(_ string, part memory.Part) error {
		o.Bytes += int64(len(part.Data))
		if info, err := part.File.Stat(); err == nil {
			o.Bytes += info.Size()
		}
		return nil
	})
	if why := s.whyNoFiles(ctx, state); why != nil || err != nil {
		o.Behind = append(o.Behind, *cmp.Or(why, &agents.Problem{}))
		return o, err
	}
	top := topOf(state.Spec.Dir)
	below, _ := folder.Relative(snapshot.Resolved(state.Spec.Dir), top)
	names, _, err := s.uncommitted(ctx, state, top, below)
	_, noModules := os.Stat(filepath.Join(top, ".gitmodules"))
	nested := noModules == nil
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(top, name)); err == nil {
			o.Bytes, nested = o.Bytes+info.Size(), nested || info.IsDir()
		}
	}
	if nested {
		behind("Work in submodules, and in other repositories inside its folder, stays here.")
	}
	if err == nil && folder.CheckoutTop(top) != "" {
		o.Repository, err = s.describe(ctx, top)
	}
	return o, err
}

// CheckAtRest refuses a session in the middle of something that a bundle cannot hold.
func CheckAtRest(ctx context.Context, state agents.Session) error {
	top := folder.CheckoutTop(state.Spec.Dir)
	if held := state.PauseOf(agents.PauseTerminal); held != nil {
		return held
	} else if top == "" {
		return nil
	} else if unfinished := git.At(ctx, top).UnderWay(); unfinished != "" {
		return agents.Problemf(agents.CodeBusy, "A %s is unfinished in this session's folder.", unfinished).
			WithRemedy("Finish or abort it first.")
	}
	return nil
}

func (s *Service) describe(ctx context.Context, top string) (*Lineage, error) {
	g, checkout := git.At(ctx, top), folder.Checkout(top)
	r := &Lineage{Name: filepath.Base(checkout.Repository), Remote: remoteOf(g, checkout.Branch),
		Commits: []string{}}
	if path, inHome := folder.Relative(checkout.Repository, snapshot.Resolved(s.Home)); inHome {
		r.Path = path
	}
	if g.Resolve("HEAD") != "" {
		all := firstParents(g, "HEAD")
		for i := 0; i < len(all)-1; i += 1 + i/16 {
			r.Commits = append(r.Commits, all[i])
		}
		r.Commits = append(r.Commits, all[max(0, len(all)-1):]...)
	}
	for line := range strings.Lines(g.Run("count-objects", "-v")) {
		if name, value, _ := strings.Cut(strings.TrimSpace(line), ": "); name == "size" || name == "size-pack" {
			kibibytes, _ := strconv.ParseInt(value, 10, 64)
			r.Bytes += kibibytes << 10
		}
	}
	return r, g.Err
}

// Ready says what this machine lacks for a session. dir, if not empty, is the owner's choice of repository.
func (s *Service) Ready(ctx context.Context, o Offer, dir string) (r Readiness, err error) {
	r.Lacks = []Lack{}
	lack := func(p *agents.Problem, blocks bool) {
		if p != nil {
			r.Lacks = append(r.Lacks, Lack{*p, blocks})
		}
	}
	if o.Format > bundle.Format {
		lack(agents.Problemf(agents.CodeTooOld, "Its perch is too old for this session.").
			WithRemedy("Update perch there."), true)
	}
	if here, _ := s.Sessions.Get(ctx, o.Session); here.Sealed() != nil && here.MovedTo == nil {
		lack(agents.Problemf(agents.CodeBusy, "It has yet to finish this session's last move.").
			WithRemedy("Try again in a moment."), true)
	}
	lack(s.AgentProblem(ctx, o.Agent), false)
	if o.Contained {
		lack(s.Sessions.Agents.Uncontained(ctx), false)
	}
	// It is held as it was sent, as it is unpacked, and in its places.
	needed := 3 * o.Bytes
	if o.Repository != nil {
		if r.Repository, r.Has, err = s.find(ctx, *o.Repository, o.Session, dir); r.Repository == "" {
			needed += 4 * o.Repository.Bytes
		}
	}
	if room := s.Room(); needed > room || needed < 0 {
		lack(agents.Problemf(agents.CodeDiskFull, "It needs about %d MiB of disk space, and has %d.", needed>>20,
			room>>20).
			WithRemedy("Make room there."), true)
	}
	return r, err
}

// AgentProblem says why an agent could not take a prompt here, or is nil.
func (s *Service) AgentProblem(ctx context.Context, agent string) *agents.Problem {
	driver, err := s.Sessions.Agents.Driver(agent)
	if err == nil {
		_, err = s.Sessions.Agents.Executable(driver.Info(), "")
	}
	if err != nil {
		return agents.LaunchProblem(err)
	}
	if s.Accounts.SignedOut(ctx, agent) {
		return agents.Problemf(agents.CodeSignedOut, "%s is not signed in.", driver.Info().Title).
			WithRemedy("Sign in under that machine's Accounts.")
	}
	return nil
}

// find returns this machine's own copy of a repository, if it has one, and which of the commits that has.
func (s *Service) find(ctx context.Context, r Lineage, session, chosen string) (best string, has []string, _ error) {
	if chosen != "" {
		dir, err := folder.Existing(chosen)
		if best = folder.Checkout(dir).Repository; err == nil && best == "" {
			err = agents.Problemf(agents.CodeBadFolder, "%s is not in a git repository.", dir).
				WithRemedy("Name this machine's copy of the repository, or no folder.")
		}
		if err != nil {
			return "", nil, err
		}
		return best, present(git.At(ctx, best), r.Commits), nil
	}
	bestScore, tried := 0, map[string]bool{"": true}
	earlier, _ := s.Sessions.Get(ctx, session) // It may have been here before.
	for _, dir := range append([]string{earlier.Repository}, s.candidates(ctx, r)...) {
		if dir != "" {
			dir = folder.Checkout(dir).Repository
		}
		if tried[dir] {
			continue
		}
		tried[dir] = true
		g := git.At(ctx, dir)
		common := present(g, r.Commits)
		if len(common) == 0 {
			continue
		}
		score := len(common)
		if remote := remoteOf(g, ""); dir == earlier.Repository {
			return dir, common, nil
		} else if remote != "" && r.Remote != "" && repositoryName(remote) != repositoryName(r.Remote) {
			continue // Two projects can begin from one template.
		} else if remote != "" && r.Remote != "" || filepath.Base(dir) == r.Name {
			score += len(r.Commits)
		}
		if score > bestScore {
			best, has, bestScore = dir, common, score
		}
	}
	return best, has, nil
}

func repositoryName(remote string) string {
	return strings.ToLower(strings.TrimSuffix(filepath.Base(strings.ReplaceAll(remote, ":", "/")), ".git"))
}

// usualParents leave out the folders for which macOS would ask on the machine's own screen.
var usualParents = []string{
	projectsDir, "src", "code", "Code", "dev", "git", "repos", "work", "workspace", "projects", "Projects", "Developer",
}

// candidates are the projects, and the folders of the same name where people keep their code.
func (s *Service) candidates(ctx context.Context, r Lineage) (dirs []string) {
	projects, _ := s.Projects.List(ctx) // With none, the home folder is still looked through.
	for _, p := range projects {
		dirs = append(dirs, p.Repository)
	}
	names := []string{r.Path, r.Name}
	for _, above := range usualParents {
		names = append(names, filepath.Join(above, r.Name))
		deeper, _ := os.ReadDir(filepath.Join(s.Home, above))
		for _, entry := range deeper {
			names = append(names, filepath.Join(above, entry.Name(), r.Name))
		}
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return !bundle.Inside(name) }) {
		if _, err := os.Lstat(filepath.Join(s.Home, name, ".git")); err == nil {
			dirs = append(dirs, filepath.Join(s.Home, name))
		}
	}
	return dirs
}
