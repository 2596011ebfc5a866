package project

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/forge"
	"perch/agents/git"
	"perch/agents/shell"
)

// NewClone asks for a clone.
type NewClone struct {
	URL    string `json:"url" maxLength:"2000"`
	Dir    string `json:"dir,omitempty" maxLength:"4096" doc:"The folder to make. By default it is named after the repository."`
	Parent string `json:"parent,omitempty" maxLength:"4096" doc:"Where that default goes. By default, the home folder."`
}

// Clone is how one stands.
type Clone struct {
	Dir      string          `json:"dir" doc:"It names the clone, and exists once that has succeeded."`
	Progress string          `json:"progress,omitempty" doc:"The last line that git printed."`
	Done     bool            `json:"done"`
	Problem  *agents.Problem `json:"problem,omitempty"`
}

// clones are those of this server's life. One that a restart cuts short leaves no folder under its name.
type clones struct {
	life context.Context
	end  context.CancelFunc
	work sync.WaitGroup

	mu   sync.Mutex
	jobs map[string]*cloneJob // by folder
}

type cloneJob struct {
	url     string
	stop    context.CancelFunc
	changed func()

	mu        sync.Mutex
	state     Clone
	printed   shell.Tail
	announced time.Time
}

func newClones() *clones {
	c := &clones{jobs: map[string]*cloneJob{}}
	c.life, c.end = context.WithCancel(context.Background())
	return c
}

func (c *clones) run(ctx context.Context) {
	<-ctx.Done()
	c.mu.Lock()
	c.end()
	c.mu.Unlock()
	c.work.Wait()
}

func (c *clones) job(dir string) (*cloneJob, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if j := c.jobs[dir]; j != nil {
		return j, nil
	}
	return nil, agents.Problemf(agents.CodeNotFound, "perch is not cloning into %s. It may have restarted.", dir).
		WithRemedy("Clone it again.")
}

func (j *cloneJob) Write(data []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	_, _ = j.printed.Write(data) // It cannot fail.
	text := agents.PlainOutput(string(j.printed.Kept))
	j.state.Progress = text[strings.LastIndexByte(text, '\n')+1:]
	if time.Since(j.announced) > 200*time.Millisecond {
		j.announced = time.Now()
		j.changed()
	}
	return len(data), nil
}

func (j *cloneJob) now() Clone {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.state
}

var (
	cloneable = regexp.MustCompile(`^((https?|ssh|git|file)://[^-\s]\S*|(\w[\w.-]*@)?\w[\w.-]*:[^:\s]\S*|/.+)$`)
	bareHost  = regexp.MustCompile(`^\w[\w-]*(\.[\w-]+)+/\S+$`)
)

// cleanClone takes an address as a person pastes it.
func cleanClone(request NewClone) (url, dir string, err error) {
	home := os.Getenv("HOME")
	url = folder.ExpandHome(strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(request.URL), "git clone ")), home)
	if url = strings.TrimRight(url, "/"); bareHost.MatchString(url) {
		url = "https://" + url
	}
	if !cloneable.MatchString(url) {
		return "", "", agents.Problemf(agents.CodeInvalid, "That is not the address of a git repository.").
			WithRemedy("Give one that begins with https://, ssh:// or git@.")
	}
	name := path.Base(strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(url, "/.git"), ".git"), ":", "/"))
	dir = cmp.Or(strings.TrimSpace(request.Dir), cmp.Or(strings.TrimSpace(request.Parent), "~")+"/"+name)
	if dir = filepath.Clean(folder.ExpandHome(dir, home)); !filepath.IsAbs(dir) {
		return "", "", agents.Problemf(agents.CodeBadFolder, "%s is not a full path.", dir).
			WithRemedy("Begin it with / or ~.")
	}
	return url, dir, nil
}

// clone starts one. A repeat finds the one that runs, or the folder that it made.
func (s *Service) clone(ctx context.Context, request NewClone) (Clone, error) {
	url, dir, err := cleanClone(request)
	if err != nil {
		return Clone{}, err
	}
	c := s.clones
	c.mu.Lock()
	defer c.mu.Unlock()
	taken := agents.Problemf(agents.CodeBadFolder, "%s holds something else already.", dir).
		WithRemedy("Choose another folder.")
	if j := c.jobs[dir]; j != nil && !j.now().Done {
		if j.url != url {
			return Clone{}, taken
		}
		return j.now(), nil
	}
	if entries, err := os.ReadDir(dir); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		origin := git.At(ctx, dir).Setting("remote.origin.url")
		if cmp.Or(forge.WebPage(origin), origin) != cmp.Or(forge.WebPage(url), url) {
			return Clone{}, taken
		}
		return Clone{Dir: dir, Done: true}, nil
	} else if c.life.Err() != nil {
		return Clone{}, c.life.Err()
	}
	life, stop := context.WithCancel(c.life)
	j := &cloneJob{url: url, stop: stop, state: Clone{Dir: dir}, printed: shell.Tail{Size: 1000},
		changed: func() { s.Changed("clones") }}
	c.jobs[dir] = j
	c.work.Go(func() {
		defer stop()
		problem := cloneProblem(s.cloneInto(life, url, dir, j))
		j.mu.Lock()
		j.state.Done, j.state.Problem = true, problem
		j.mu.Unlock()
		j.changed()
	})
	return Clone{Dir: dir}, nil
}

func (s *Service) cloneInto(ctx context.Context, url, dir string, progress *cloneJob) error {
	parent := filepath.Dir(dir)
	partial := filepath.Join(parent, "."+filepath.Base(dir)+".perch-clone")
	if err := errors.Join(os.MkdirAll(parent, 0o777), os.RemoveAll(partial)); err != nil {
		return err
	}
	defer os.RemoveAll(partial)
	script := git.Script(git.Line("clone", "--progress", "--recurse-submodules", "--", url, partial))
	if err := s.Git.Run(ctx, parent, script, progress); err != nil {
		return err
	}
	// This takes the place of an empty folder, and of nothing else.
	if err := syscall.Rename(partial, dir); err != nil {
		return err
	}
	_, err := s.Change(ctx, dir, ProjectChanges{})
	return err
}

func cloneProblem(err error) *agents.Problem {
	if problem, worded := errors.AsType[*agents.Problem](err); worded || err == nil {
		return problem
	} else if errors.Is(err, context.Canceled) {
		return agents.Problemf("stopped", "The clone was stopped.")
	}
	return agents.Problemf(agents.CodeBadFolder, "The folder cannot be made: %v.", err).WithRemedy("Choose another.")
}
