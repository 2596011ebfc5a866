package files_test

import (
	"fmt"
	"testing"

	"perch/agents/git/gittest"
	"perch/node/nodetest/perchtest"
)

func findingInCheckout(t *testing.T, server *perchtest.Server) {
	f := gittest.New(t, `mkdir -p cmd/flags pkg build; echo build > .gitignore; echo needle > build/flag.go
		printf 'one\n\tİİ Needle here\r\n' > pkg/flag.go
		touch cmd/flags/main.go pkg/main.go pkg/flag_test.go flag.old`)
	f.Sh(`rm flag.old; echo needle > 'new é.txt'; printf 'needle\0' > binary; yes needle | head -c 5000000 > big
		git init -q inner; echo needle > inner/deep.go; yes often | head -30 > many`)
	f.Watch()
	f.Dir = f.Sh("pwd -P")
	b := browse(t, server, f.Dir)
	for query, want := range map[string][]string{
		"FLAG": {"pkg/flag.go", "pkg/flag_test.go", "cmd/flags/main.go"}, "ftst": {"pkg/flag_test.go"},
		"main cmd": {"cmd/flags/main.go"}, "./pkg/main.go": {"pkg/main.go"}, "É": {"new é.txt"}, "zz": {},
	} {
		same(t, query, b.find(query).Paths, want)
	}
	lines, found := b.search("needle")
	same(t, "any case", lines,
		[]string{"inner/deep.go:1 [needle]", "new é.txt:1 [needle]", "pkg/flag.go:2 İİ [Needle] here"})
	same(t, "files too large to search", found.Skipped, 1)
	lines, _ = b.search("Needle")
	same(t, "matches of a capital", len(lines), 1)
	lines, found = b.search("often")
	same(t, "many matches", fmt.Sprint(len(lines), found.More), "20 true")

	for cited, want := range map[string]string{
		"flag.go": "text pkg/flag.go []", "b/pkg/main.go": "text pkg/main.go []", "pkg/": "folder pkg []",
		"../flags/main.go": "text cmd/flags/main.go []", "main.go": "choice main.go [pkg/main.go cmd/flags/main.go]",
		"other/flag.go": "choice other/flag.go [pkg/flag.go]", "build/flag.go": "text build/flag.go []",
	} {
		v := b.view(cited, "&guess=true")
		same(t, cited, fmt.Sprint(v.Kind, " ", v.Path, " ", v.Choices), want)
	}
	refused(t, b.Do("GET", b.at("/view", "flag.go"), nil), "not_found", "flag.go")
	same(t, "with the folder above added", browse(t, server, f.Dir+"/pkg", f.Dir).find("main").Paths,
		[]string{"main.go", f.Dir + "/cmd/flags/main.go"})
	same(t, "in a subfolder", browse(t, server, f.Dir+"/cmd").find("go").Paths, []string{"flags/main.go"})
	same(t, "in an ignored folder", browse(t, server, f.Dir+"/build").find("go").Paths, []string{"flag.go"})
}

func findingInPlainFolder(t *testing.T, server *perchtest.Server) {
	f := plain(t, `mkdir sub node_modules; printf '*.log\n!kept.log\n' > sub/.gitignore
		for name in sub/a.log sub/kept.log node_modules/x top.log; do echo needle > $name; done`)
	b := browse(t, server, f.Dir)
	lines, _ := b.search("needle")
	same(t, "the matches", lines, []string{"sub/kept.log:1 [needle]", "top.log:1 [needle]"})
	same(t, "the folder afterwards", f.Sh("ls -A"), "node_modules\nsub\ntop.log")
	b.put("later", "")
	perchtest.Await(t, "the finder to see a new file", func() bool { return len(b.find("later").Paths) == 1 })
}
