package changes_test

import (
	"slices"
	"strings"
	"testing"

	"perch/agents/agenttest/fake"
	"perch/agents/changes"
	"perch/agents/git/gittest"
	"perch/node/nodetest/perchtest"
)

func TestEveryRevertCanBeReversed(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t, `seq 40 > a; seq 101 140 > moved; mkdir -p deep/er; echo x > deep/er/gone
		chmod +x deep/er/gone; ln -s a link; printf 'a\nb\n' > dos; echo a > stored
		printf 'dos eol=crlf\nstored filter=lfs\n' > .gitattributes; printf 'a\r\nb\r\n' > dos`)
	original, agent := repo.Files(), fake.New(t)
	server := perchtest.Start(t, perchtest.Options{Env: agent.Env()})
	r := review{server.NewSession(object{"dir": repo.Dir}), server}
	repo.Sh(`(echo top; seq 2 40; printf end) > a; chmod 640 a; mv moved renamed; echo z >> renamed; rm -r deep
		echo new > added; ln -sf dos link; printf 'a\r\nc\r\n' > dos`)
	changed := repo.Files()

	shown, query := r.file("uncommitted", "a")
	revert := func(version string, hunk int) string {
		return r.Do("POST", r.Path+"/diff/revert"+query, changes.RevertRequest{Version: version, Hunk: hunk}).Code()
	}
	equal(t, "no such hunk", revert(shown.Version, 3), "invalid")
	equal(t, "no version", revert("", 0), "invalid")
	done := []changes.Reverted{r.revert("uncommitted", "a", 1)}
	equal(t, "the other hunk, and the mode, stay", repo.Sh("head -1 a; tail -1 a; echo; ls -l a | cut -c1-10"),
		"1\nend\n-rw-r-----")
	equal(t, "from an outdated view", revert(shown.Version, 1), "stale_preview")
	for _, path := range []string{"a", "renamed", "deep/er/gone", "added", "link", "dos"} {
		done = append(done, r.revert("uncommitted", path, 0))
	}
	equal(t, "after the reverts", repo.Files(), original)
	equal(t, "the events", len(perchtest.Payloads[changes.Reverted](r.Session)), len(done))
	for _, one := range slices.Backward(done) {
		r.reverse(one)
	}
	equal(t, "after reversing them", repo.Files(), changed)

	r.Run("say Hello")
	if !slices.ContainsFunc(agent.Journal("prompt"), func(e fake.Entry) bool {
		return strings.Contains(e.Text, "reverted the change near line 1 of")
	}) {
		t.Errorf("the agent was not told: %v", agent.Journal("prompt"))
	}

	repo.Sh("echo b > stored")
	shown, query = r.file("uncommitted", "stored")
	equal(t, "a file that git stores through a filter", revert(shown.Version, 0), "cannot_undo")
}
