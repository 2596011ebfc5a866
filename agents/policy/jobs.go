package policy

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// job is a command that stays the same harmless job whatever its operands, as long as it has only the listed flags.
type job struct {
	words command
	// flags matches a flag's name. A cluster such as -la is taken letter by letter if it does not match whole.
	flags   func() *regexp.Regexp
	script  bool // what follows -- goes to the project's own script, and may be any flag
	text    bool // its operands are not paths
	writes  bool // it makes the files that it names, so Always allow does not widen it
	records bool // it changes the repository
}

func jobsOf(names, flags string, kind job) (list []job) {
	// Every holder is this program too, and would pay for all of these as it starts.
	kind.flags = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(` + strings.Join(strings.Fields(flags), "|") + `)$`)
	})
	for name := range strings.SplitSeq(names, ", ") {
		kind.words = nil
		for text := range strings.FieldsSeq(name) {
			kind.words = append(kind.words, word{text: text})
		}
		list = append(list, kind)
	}
	return list
}

func scripts() string {
	var names []string
	for _, script := range []string{"test", "lint", "build", "check", "typecheck"} {
		names = append(names, "npm run "+script, "pnpm run "+script, "yarn run "+script, "bun run "+script,
			"pnpm "+script, "yarn "+script)
	}
	return strings.Join(names, ", ") + ", npm test, bun test"
}

// jobs are all the commands that Always allow widens. A flag that runs a program, writes or deletes a file, or moves
// the job to another project has no place here.
var jobs = slices.Concat(
	jobsOf(scripts(), `-[st] --(silent|run|coverage|verbose|if-present)`, job{script: true}),
	jobsOf("go test, go vet, go build, go list",
		`-(v|n|x|race|short|run|skip|count|timeout|tags|json|cover|bench|benchmem|benchtime|failfast|shuffle|p|parallel)
		-(cpu|list|m|f|deps|trimpath)`, job{}),
	jobsOf("cargo test, cargo check, cargo build, cargo clippy",
		`-[qvpjrDW] -- --(quiet|verbose|package|workspace|all|all-targets|all-features|features|no-default-features|lib)
		--(bins?|tests?|doc|examples?|release|locked|offline|no-run|no-fail-fast)
		--(nocapture|exact|ignored|test-threads)`, job{}),
	jobsOf("pytest, python -m pytest, python3 -m pytest, uv run pytest, poetry run pytest",
		`-[qvxskml] -r[a-zA-Z] --(quiet|verbose|exitfirst|tb|lf|ff|maxfail|durations|collect-only|no-header)`, job{}),
	jobsOf("git status", `-[sbvz] -u(no|all)? -- --(short|branch|porcelain|untracked-files|ignored)`, job{}),
	jobsOf("git diff, git log, git show, git blame, git ls-files, git rev-parse",
		`-[pnswbULSGMi] -- --(stat|shortstat|numstat|name-only|name-status|cached|staged|check|patch|no-patch|unified)
		--(oneline|graph|decorate|all|format|pretty|author|since|until|grep|follow|reverse|max-count|no-merges|date)
		--(color|no-color|word-diff|diff-filter|others|exclude-standard|abbrev-ref|short|show-toplevel|verify)`, job{}),
	jobsOf("git add", `-[Auvn] -- --(all|update|verbose|dry-run)`, job{records: true}),
	jobsOf("git commit", `-[amqsv] --(all|message|quiet|signoff)`, job{text: true, records: true}),
	jobsOf("git checkout -b, git switch -c", `-q`, job{text: true, records: true}),
	jobsOf("ls", `-[laAhtrSRdFi] --(all|color)`, job{}),
	jobsOf("cat, head, tail, wc", `-[nclwmq] --(lines|bytes)`, job{}),
	jobsOf("grep, rg",
		`-[rnilLcvwxoEFPeABCHhIsqmgtuS] -- --(include|exclude|exclude-dir|glob|type|files|hidden|color|line-number)
		--(ignore-case|fixed-strings|count|files-with-matches|no-heading|max-count|context)`, job{}),
	jobsOf("echo, pwd", `-[ne] ---+`, job{text: true}),
	jobsOf("mkdir, touch", `-[pv] --parents`, job{writes: true}),
)

// jobOf finds the job whose words begin a command.
func jobOf(c command) (job, bool) {
	i := slices.IndexFunc(jobs, func(j job) bool { return c.beginsWith(j.words) })
	if i < 0 {
		return job{}, false
	}
	return jobs[i], true
}

// takes reports whether a command is a harmless form of the job, on files in the session's folders.
func (j job) takes(c command, at place) bool {
	args, ok := at.expand(c[len(j.words):])
	if !ok {
		return false
	}
	for i, arg := range args {
		passedOn := j.script && slices.Contains(args[:i], "--")
		switch {
		case j.script && arg == "--":
		case passedOn && destructiveFlag.MatchString(arg), isFlag(arg) && !passedOn && !j.hasFlag(arg):
			return false
		case !j.text && !at.inside(arg):
			return false
		}
	}
	return !j.writes || at.ordinary(args)
}

// fitsPlanning reports whether a command only reads, builds or tests.
func (at place) fitsPlanning(c command) bool {
	j, known := jobOf(c)
	return known && !j.writes && !j.records && j.takes(c, at)
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

func (j job) hasFlag(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	if j.flags().MatchString(name) {
		return true
	}
	if j.words[0].text == "go" { // its flags are whole words
		return false
	}
	for _, letter := range strings.TrimRight(arg[1:], "0123456789") {
		if letter == '-' || !j.flags().MatchString("-"+string(letter)) {
			return false
		}
	}
	return true
}
