package mirror

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"perch/agents/git"
)

// shared are the settings that git needs inside. Others may hold a credential, or name a program that is not there.
var shared = regexp.MustCompile(`^(user\.(name|email)|extensions\.objectformat|filter\.lfs\.[a-z]+|pull\.rebase|` +
	`merge\.conflictstyle|core\.(autocrlf|eol|filemode|ignorecase|symlinks|sparsecheckout.*|repositoryformatversion))$`)

var cleans = regexp.MustCompile(`^(filter\..+)\.(clean|process)$`)

// folder is the mirror's git folder. Contained programs write to it at any time, so no link in it is followed out.
type folder struct {
	*os.Root
	err error
}

func (m Mirror) open() (*folder, error) {
	root, err := os.OpenRoot(m.Own())
	return &folder{Root: root}, err
}

// put replaces a file under git's own lock. A lock of another's fails it, until the next try.
func (f *folder) put(name, content string) {
	if f.err != nil {
		return
	}
	_ = f.MkdirAll(filepath.Dir(name), 0o700) // Opening reports it.
	file, err := f.OpenFile(name+".lock", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if f.err = err; err != nil {
		return
	}
	_, err = file.WriteString(content)
	if f.err = errors.Join(err, file.Close()); f.err == nil {
		f.err = f.Rename(name+".lock", name)
	}
	if f.err != nil {
		_ = f.Remove(name + ".lock")
	}
}

// copy also removes a file that the real side lacks. It keeps the time, by which git tells what an index vouches for.
func (f *folder) copy(name, from string) {
	info, _ := os.Stat(from)
	content, err := os.ReadFile(from)
	if errors.Is(err, fs.ErrNotExist) {
		_ = f.Remove(name)
	} else if f.err = errors.Join(f.err, err); f.err == nil && info != nil {
		f.put(name, string(content))
		_ = f.Chtimes(name, info.ModTime(), info.ModTime())
	}
}

func (f *folder) read(name string) string {
	file, err := f.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	content, _ := io.ReadAll(io.LimitReader(file, 64<<20))
	return string(content)
}

func (m Mirror) carryIn(ctx context.Context, g *git.Repo, s *state) error {
	ref, _ := headOf(g)
	now := state{Ref: ref, RealStamp: m.realStamp(ref), OwnStamp: s.OwnStamp}
	if now.RealStamp == s.RealStamp || g.Err != nil {
		return g.Err
	}
	merging, _ := os.ReadFile(filepath.Join(m.GitDir, "MERGE_HEAD"))
	now.Commit, now.Merging, now.Tree = g.Resolve("HEAD"), string(merging),
		m.treeOf(g, filepath.Join(m.GitDir, "index"))
	refs := g.Run("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags")
	settings, err := git.Config(ctx, m.Top)
	if err = errors.Join(g.Err, err); err != nil {
		return err
	}
	f, err := m.open()
	if err != nil {
		return err
	}
	defer f.Close()
	fresh := s.Ref == ""
	moved := fresh || now.Ref != s.Ref || now.Commit != s.Commit || now.Merging != s.Merging
	// What has just been done inside must be carried out before it is replaced.
	if s.isMidway(ref, now.Commit) || moved && !fresh && m.ownStamp(s.Ref) != s.OwnStamp {
		return errMidway
	}
	_ = f.MkdirAll("refs/heads", 0o700)
	f.put("objects/info/alternates", m.Objects+"\n")
	f.put("config", configOf(settings, m.Hooks))
	f.put("packed-refs", mergeRefs(f.read("packed-refs"), refs, ref))
	for _, name := range []string{"shallow", "info/exclude", "info/attributes"} {
		f.copy(name, filepath.Join(m.Common, name))
	}
	if moved || now.Tree != s.Tree {
		parts, _ := fs.Glob(os.DirFS(m.GitDir), "sharedindex.*")
		for _, name := range append(parts, "index", "MERGE_HEAD", "MERGE_MSG", "info/sparse-checkout") {
			f.copy(name, filepath.Join(m.GitDir, name))
		}
	}
	if moved && ref != "HEAD" {
		f.put("HEAD", "ref: "+ref+"\n")
	}
	if moved && now.Commit != "" {
		f.put(ref, now.Commit+"\n")
	}
	if moved {
		now.OwnStamp = m.ownStamp(ref)
	}
	if f.err == nil {
		*s = now
	}
	return f.err
}

// treeOf works on a copy of an index, so that it never holds a lock that the owner's git wants.
func (m Mirror) treeOf(g *git.Repo, index string) string {
	scratch := filepath.Join(m.Dir, fmt.Sprint("index-", os.Getpid()))
	content, err := os.ReadFile(index)
	defer os.Remove(scratch)
	if err != nil || os.WriteFile(scratch, content, 0o600) != nil {
		return ""
	}
	return g.WithIndex(scratch).Run("write-tree")
}

// mergeRefs keeps the refs that were packed inside, and the branch as it is there.
func mergeRefs(packed, real, branch string) string {
	refs := map[string]string{}
	for i, list := range []string{packed, real} {
		for line := range strings.Lines(list) {
			object, name, ok := strings.Cut(strings.TrimSpace(line), " ")
			if ok && strings.HasPrefix(name, "refs/") && (i == 0 || name != branch) {
				refs[name] = object
			}
		}
	}
	var merged strings.Builder
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		fmt.Fprintln(&merged, refs[name], name)
	}
	return merged.String()
}

var quoting = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func configOf(settings []git.Setting, hooks string) string {
	config := "[gc]\nauto = 0\n[maintenance]\nauto = false\n"
	set := func(key, value string) {
		dot := strings.LastIndexByte(key, '.')
		section, name, named := strings.Cut(key[:dot], ".")
		if named {
			section += ` "` + quoting.Replace(name) + `"`
		}
		config += fmt.Sprintf("[%s]\n%s = \"%s\"\n", section, key[dot+1:], quoting.Replace(value))
	}
	set("core.hookspath", hooks)
	for _, s := range settings {
		if shared.MatchString(s.Key) || s.Key == "core.hookspath" && filepath.IsLocal(s.Value) && s.Value[0] != '~' {
			set(s.Key, s.Value)
		} else if found := cleans.FindStringSubmatch(s.Key); found != nil {
			// Without its filter, as git-crypt's, a file would be committed as it is on disk. So that fails.
			set(found[1]+".required", "true")
		}
	}
	return config
}
