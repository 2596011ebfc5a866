package policy

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"perch/agents"
)

func shell(line string) agents.ToolCall {
	return agents.ToolCall{Name: "Bash", Kind: agents.ToolExecute, Command: &agents.Text{Text: line}}
}

// project is a session whose folder has src/a.go, and the link out to another folder.
func project(t testing.TB) agents.Spec {
	t.Helper()
	spec := agents.Spec{Dir: resolved(t.TempDir()), Mode: agents.ModeAsk}
	put(t, spec.Dir+"/src/a.go", "")
	link(t, t.TempDir(), spec.Dir+"/out")
	return spec
}

func put(t testing.TB, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func link(t testing.TB, target, path string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.Symlink(target, path)); err != nil {
		t.Fatal(err)
	}
}

func runGit(t *testing.T, dir string, args ...string) {
	t.Helper()
	if out, err := exec.Command("git", append([]string{"-C", dir}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("git %v: %s", args, out)
	}
}

func runs(spec agents.Spec, call agents.ToolCall) bool {
	return Judge(For(spec, BuiltIn), call).Effect == agents.EffectAllow
}

func checkLines(t *testing.T, spec agents.Spec, covered, asked []string) {
	t.Helper()
	for _, line := range slices.Concat(covered, asked) {
		if got := runs(spec, shell(line)); got != slices.Contains(covered, line) {
			t.Errorf("with %+v, that %.60q runs unasked is %v", spec.Allowlist, line, got)
		}
	}
}

func TestPrefixMatchesOnlyPlainCommands(t *testing.T) {
	spec := project(t)
	spec.Allowlist = []agents.Allowance{{Prefix: "git status"}, {Prefix: "ls"}}
	checkLines(t, spec, []string{
		"git status", "  git   status -s ", "git 'status'", "git status && ls -l", "git status | ls", "ls 2>&1",
		"ls >/dev/null", "ls\nls",
	}, []string{
		"git status; rm x", "git status && rm x", "git status\nrm x", "ls | sh", "git statusx", "git", "lsof",
		"ls $(rm x)", "ls `rm x`", `ls "$(rm x)"`, "ls <(rm x)", "ls > x", "ls >> x", "ls >& x", "ls &", "PATH=. ls",
		"ls $X", "(ls)", "ls\rrm x", "ls '", "", "# ls", "ls() { rm x; }; ls", "ls <<E\n$(rm x)\nE", "X=1",
		"ls " + strings.Repeat("a", maxParsed),
	})
}

func TestAlwaysCoversWhatWasMeant(t *testing.T) {
	spec := project(t)
	for first, c := range map[string]struct{ covered, asked []string }{
		"rm -rf build": {
			[]string{`rm  -rf "build"`, "cd . && rm -rf build"},
			[]string{"rm -rf build src", "rm -rf src", "cd src && rm -rf build", "cd out && rm -rf build"},
		},
		"git push": {nil, []string{"git push origin --delete keep", "git push -f", "git push other"}},
		"git checkout -b topic": {
			[]string{"git checkout -b other"},
			[]string{"git checkout -- .", "git checkout src", "git checkout -b x -f", `git checkout -b x \-\-force`},
		},
		"npm test -- x": {
			[]string{"npm test -- y", "npm test", "npm test -- --grep a", "cd src && npm test", "npm test -- src/*.go"},
			[]string{
				"npm test --prefix src", "npm test --script-shell=x", "npm test -- ../y", "npm test -- --config=/etc/x",
				"cd .. && npm test", "cd out; npm test", "cd; npm test", "cd - && npm test", "cd gone; npm test",
				"npm test; cd ..; npm test", "npm test -- ~/x", "npm test -- {/,a}", "npm test -- o*", "npm publish",
			},
		},
		"go test ./...": {
			[]string{"go test -run 'A|B' -count=1 ./src"},
			[]string{"go test -exec rm", "go test -toolexec=x", "go test -o src/a.go", "go test ../..."},
		},
		"git diff": {
			[]string{"git diff --stat HEAD~1 -- src"}, []string{"git diff --output=a", "git diff /etc/x a"},
		},
		"git commit -m one": {[]string{`git commit -am "/two"`}, []string{"git commit --amend", "git commit -n"}},
		"cat src/a.go":      {[]string{"cat b"}, []string{"cat /etc/passwd", "cat out/x", "cat ~/.ssh/id", "cat .*/x"}},
		"rg a":              {[]string{"rg -ni -A3 b src"}, []string{"rg --pre=sh a", "rg a /"}},
		"git branch":        {nil, []string{"git branch -D main"}},
		"git stash":         {nil, []string{"git stash clear"}},
		"make test":         {nil, []string{"make test deploy"}},
		"npm install a":     {nil, []string{"npm install b", "npm install a b"}},
		"npm run deploy":    {nil, []string{"npm run deploy -- prod"}},
		"touch a":           {nil, []string{"touch b", "touch a b"}},
		"rm '*'":            {[]string{`rm \*`}, []string{"rm *"}},
		"rm *.o":            {nil, []string{"rm '*.o'"}},
		"cat /etc/hosts":    {nil, []string{"cat /etc/shadow", "cat b"}},
		"cd src && rm a.go": {nil, []string{"rm a.go"}},
		"ls src | xargs rm": {nil, []string{"ls | xargs rm", "xargs rm"}},
		"make 2>&1 | tail":  {[]string{"make | tail -5", "make"}, []string{"make | sh"}},
	} {
		spec.Allowlist = nil
		spec.Allowlist = Add(nil, Offer(For(spec, BuiltIn), shell(first)))
		checkLines(t, spec, append(c.covered, first), c.asked)
	}
}

func TestCommandsHoldInTheSessionsFoldersOnly(t *testing.T) {
	spec := project(t)
	spec.ExtraDirs = []string{t.TempDir()}
	for _, entry := range []agents.Allowance{{Prefix: "npm test"}, {Prefix: "npm", Typed: true}, {Tool: "Bash"}} {
		spec.Allowlist = []agents.Allowance{entry}
		for dir, want := range map[string]bool{
			"": true, spec.ExtraDirs[0]: true, "/": false, spec.Dir + "/out": false,
		} {
			call := shell("npm test")
			call.Dir = dir
			if runs(spec, call) != want || !want && Offer(For(spec, BuiltIn), call) != nil {
				t.Errorf("%+v in %q: want %v, and it offers %v", entry, dir, want, Offer(For(spec, BuiltIn), call))
			}
		}
	}
}

func TestPlanningRunsOnlyListedCommandsThatChangeNothing(t *testing.T) {
	spec := project(t)
	spec.Mode = agents.ModePlan
	spec.Allowlist = []agents.Allowance{{Command: "rm -rf build"}, {Prefix: "git", Typed: true}, {Prefix: "npm test"}}
	checkLines(t, spec, []string{"git log", "npm test"}, []string{"rm -rf build", "git commit -m a", "git push", "ls"})
	if offer := Offer(For(spec, BuiltIn), shell("rm a")); offer != nil {
		t.Errorf("it offers %+v", offer)
	}
}

func TestNothingIsOfferedForACommandThatMayMeanSomethingElseNextTime(t *testing.T) {
	spec := project(t)
	for _, line := range []string{"echo $(date)", "rm $X", "cd / && ls", "pushd /; ls", "cd src", "a > b"} {
		if offer := Offer(For(spec, BuiltIn), shell(line)); offer != nil {
			t.Errorf("%q offers %+v", line, offer)
		}
	}
}

func FuzzAlwaysAllowsTheCommandThatOfferedIt(f *testing.F) {
	for _, seed := range []string{"git status -s", "a && b 'c d' | e", `x "y\"z"`, `a\ b`, "! ls", "ls *", "'if' a=b"} {
		f.Add(seed)
	}
	empty := project(f)
	f.Fuzz(func(t *testing.T, line string) {
		spec := empty
		spec.Allowlist = Add(nil, Offer(For(spec, BuiltIn), shell(line)))
		if len(spec.Allowlist) > 0 && !strings.Contains(line, "unlisted") {
			checkLines(t, spec, []string{line}, []string{line + "\n\nunlisted-program"})
		}
	})
}

func TestStoredEntriesAreReviewed(t *testing.T) {
	spec := project(t)
	for _, prefix := range []string{"rm -rf build", "git push", "git checkout", "npm test", "npm install", "touch a"} {
		spec.Allowlist = append(spec.Allowlist, agents.Allowance{Prefix: prefix})
	}
	want := []agents.Allowance{
		{Command: "rm -rf build"}, {Command: "git push"}, {Prefix: "git checkout"}, {Prefix: "npm test"},
		{Command: "npm install"}, {Command: "touch a"},
	}
	asked := []string{"rm -rf build src", "git push origin --delete keep", "git checkout -- .", "npm install x"}
	checkLines(t, spec, nil, asked)
	spec.Allowlist = Review(spec.Allowlist)
	if !slices.Equal(spec.Allowlist, want) || !slices.Equal(Review(want), want) {
		t.Errorf("got %+v", spec.Allowlist)
	}
	checkLines(t, spec, []string{"rm -rf build", "git push", "git checkout -b x", "npm test -- y"}, asked)
	if sent, err := Clean(want, want); err != nil || !slices.Equal(sent, want) {
		t.Errorf("sending the list back gives %+v, %v", sent, err)
	}
}

func TestTypedPrefixCoversMoreButNothingDestructive(t *testing.T) {
	spec := project(t)
	typed := []agents.Allowance{
		{Prefix: "git"}, {Prefix: "rm"}, {Prefix: "./tool"}, {Prefix: "find"}, {Prefix: "touch"},
	}
	list, err := Clean(nil, typed)
	spec.Allowlist = Review(list)
	if err != nil || !slices.Equal(spec.Allowlist, list) {
		t.Fatalf("%+v, %v", list, err)
	}
	checkLines(t, spec, []string{
		"git", "git tag v1", "git push origin main", "git checkout main", "git log -3", "rm a", "./tool --any x",
		"find . -name a", "touch a b",
	}, []string{
		"git push origin --delete keep", "git push origin :keep", "git push -uf",
		"git checkout -- .", "git checkout src", "git reset --hard", "git clean -fd", "git -C / status",
		"git -c a=b status", "git config a b", "git branch -D a", "git diff --output=a", "git {push,-f}", "rm -rf a",
		"rm ../a", "rm .git/HEAD", "./tool --force", "./tool -o/etc/x", "find . -delete",
		"touch .git/hooks/a", "touch out/a",
	})
}

func TestTypedAllowlistIsCleaned(t *testing.T) {
	got, err := Clean(nil, []agents.Allowance{
		{Prefix: " git status:* "}, {Prefix: "git status *"}, {Tool: " Read\r\n"}, {Command: `rm  "a"`},
	})
	want := []agents.Allowance{{Prefix: "git status"}, {Tool: "Read"}, {Command: "rm a"}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, bad := range []agents.Allowance{
		{}, {Tool: "a", Prefix: "b"}, {Prefix: "a; b"}, {Prefix: "$(x)"}, {Command: "a; b"}, {Prefix: "a", Path: "/b"},
	} {
		_, err := Clean(nil, []agents.Allowance{bad})
		if problem, ok := errors.AsType[*agents.Problem](err); !ok || problem.Code != agents.CodeInvalid {
			t.Errorf("%+v: %v", bad, err)
		}
	}
}

func TestAlwaysOnAReadCoversThatPathAlone(t *testing.T) {
	spec := project(t)
	read := func(path string) agents.ToolCall {
		return agents.ToolCall{Name: "Read", Kind: agents.ToolRead, Paths: []string{path}}
	}
	spec.Allowlist = append(Offer(For(spec, BuiltIn), read("/etc/hosts")), agents.Allowance{Tool: "Read"})
	if !runs(spec, read("/etc/hosts")) || runs(spec, read("/etc/passwd")) || runs(spec, read(spec.Dir+"/.env")) {
		t.Errorf("%+v", spec.Allowlist)
	}
}

func TestMayRunLooksAtEveryCommandOfALine(t *testing.T) {
	for line, want := range map[string]bool{
		"a && git tag": true, "a | timeout 5 git 'tag' v": true, "echo $(git tag v)": true, "a '": true,
		"git tags; a": false, "echo 'git' && tag": false,
	} {
		if MayRun(line, "git tag *") != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}
