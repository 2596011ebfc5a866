package session

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"perch/agents"
)

func shell(line string) agents.ToolCall {
	return agents.ToolCall{Name: "Bash", Kind: agents.ToolExecute, Command: &agents.Text{Text: line}}
}

func TestPrefixMatchesOnlyPlainCommands(t *testing.T) {
	list := []agents.Allowance{{Prefix: "git status"}, {Prefix: "ls"}}
	for line, want := range map[string]bool{
		"git status": true, "  git   status -s ": true, "git 'status'": true, "git status && ls -l": true,
		"git status | ls": true, "ls 2>&1": true, "ls >/dev/null": true, "ls\nls": true,

		"git status; rm x": false, "git status && rm x": false, "git status\nrm x": false, "ls | sh": false,
		"git statusx": false, "git": false, "lsof": false, "ls $(rm x)": false, "ls `rm x`": false, `ls "$(rm x)"`: false,
		"ls <(rm x)": false, "ls > x": false, "ls >> x": false, "ls >& x": false, "ls &": false, "PATH=. ls": false,
		"ls $X": false, "(ls)": false, "ls\rrm x": false, "ls '": false, "": false, "# ls": false,
		"ls() { rm x; }; ls": false, "ls <<E\n$(rm x)\nE": false, "ls " + strings.Repeat("a", maxParsed): false,
	} {
		if got := commandListed(list, shell(line)); got != want {
			t.Errorf("%.40q: listed is %v", line, got)
		}
	}
}

func TestAlwaysOffersTheNarrowestUsefulEntry(t *testing.T) {
	for line, want := range map[string][]string{
		"go test ./...":          {"go test"},
		"npm run build":          {"npm run build"},
		"git push origin main":   {"git push origin main"},
		"rm -rf build":           {"rm -rf build"},
		"cd x && cargo build -q": {"cd x", "cargo build"},
		"touch 'a b'":            {"touch 'a b'"},
		"echo $(date)":           nil,
	} {
		var got []string
		for _, a := range allowancesFor(nil, shell(line)) {
			got = append(got, a.Prefix)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q offers %q, want %q", line, got, want)
		}
	}
}

func FuzzAlwaysAllowsTheCommandThatOfferedIt(f *testing.F) {
	for _, seed := range []string{"git status -s", "a && b 'c d' | e", `x "y\"z"`, `a\ b`, "! ls", "ls *"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		list := allowancesFor(nil, shell(line))
		if len(list) == 0 {
			return
		}
		if !commandListed(list, shell(line)) {
			t.Errorf("%q does not allow %q", list, line)
		}
		if more := line + "\n\nunlisted-program"; !strings.Contains(line, "unlisted") && commandListed(list, shell(more)) {
			t.Errorf("%q allows %q", list, more)
		}
	})
}

func TestTypedAllowlistIsCleaned(t *testing.T) {
	got, err := cleanAllowlist([]agents.Allowance{{Prefix: " git status:* "}, {Prefix: "git status *"}, {Tool: " Read\r\n"}})
	if want := []agents.Allowance{{Prefix: "git status"}, {Tool: "Read"}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, bad := range []agents.Allowance{{}, {Tool: "a", Prefix: "b"}, {Prefix: "a; b"}, {Prefix: "$(x)"}} {
		if _, err := cleanAllowlist([]agents.Allowance{bad}); !hasCode(err, agents.CodeInvalid) {
			t.Errorf("%q: %v", bad, err)
		}
	}
}

func TestRulesModesAndSwitches(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	if err := os.Symlink(outside, filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	edit := func(path string) agents.ToolCall {
		return agents.ToolCall{Name: "Write", Kind: agents.ToolEdit, Paths: []string{dir + "/" + path}}
	}
	accept, yolo := agents.Spec{Mode: agents.ModeAcceptEdits}, agents.ModeYolo
	rules := func(effects ...agents.Effect) (rules []agents.Rule) {
		for _, effect := range effects {
			rules = append(rules, agents.Rule{Effect: effect})
		}
		return rules
	}
	for name, c := range map[string]struct {
		spec agents.Spec
		call agents.ToolCall
		want agents.Effect
	}{
		"ask mode":                     {agents.Spec{Mode: agents.ModeAsk}, edit("a"), ""},
		"accepted edit":                {accept, edit("new/a.go"), agents.EffectAllow},
		"edit through a link":          {accept, edit("link/a"), ""},
		"edit above the folder":        {accept, edit("../a"), ""},
		"edit of a git hook":           {accept, edit(".git/hooks/pre-commit"), ""},
		"edit of the agent's config":   {accept, edit(".Claude/settings.json"), ""},
		"command while accepting":      {accept, shell("ls"), ""},
		"writes switch":                {agents.Spec{AutoApproveWrites: true}, edit("link/a"), agents.EffectAllow},
		"writes switch and a command":  {agents.Spec{AutoApproveWrites: true}, shell("ls"), ""},
		"commands switch":              {agents.Spec{AutoApproveCommands: true}, shell("rm x"), agents.EffectAllow},
		"commands switch in plan mode": {agents.Spec{Mode: agents.ModePlan, AutoApproveCommands: true}, shell("rm x"), ""},
		"listed tool":                  {agents.Spec{Allowlist: []agents.Allowance{{Tool: "write"}}}, edit("a"), agents.EffectAllow},
		"yolo":                         {agents.Spec{Mode: yolo}, shell("rm x"), agents.EffectAllow},
		"ask beats yolo":               {agents.Spec{Mode: yolo, Rules: rules("allow", "ask")}, shell("ls"), agents.EffectAsk},
		"deny beats ask":               {agents.Spec{Mode: yolo, Rules: rules("ask", "deny")}, shell("ls"), agents.EffectDeny},
	} {
		c.spec.Dir = dir
		if got := judge(c.spec, c.call).Effect; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
