package usage

import (
	"os"
	"path/filepath"
	"testing"

	"perch/agents/acp"
	"perch/agents/archive"
)

func TestAnAgentsOwnCostCountsForTheRepositoryOfAWorktreeThatIsGone(t *testing.T) {
	r := newRecords(t)
	if err := r.store.Exec(t.Context(), `INSERT INTO worktrees (id, path, repository, branch, base, setup)
		VALUES ('abcd1234efgh', '/gone/worktrees/abcd1234/shop', '/code/shop', '', '', ''); DELETE FROM worktrees`,
	); err != nil {
		t.Fatal(err)
	}
	row := func(model, cost string) archive.Call {
		return acp.OpenCode{}.CountRow([]byte(`{"role":"assistant","modelID":"` + model + `","cost":` + cost + `,
			"path":{"cwd":"/gone/worktrees/abcd1234/shop/pkg"},"time":{"created":5000,"completed":6000},
			"tokens":{"input":100}}`))
	}
	s := r.service()
	if err := s.save(t.Context(), "opencode", []archive.Call{row("own", "0.25"), row("new", "0")}, nil); err != nil {
		t.Fatal(err)
	}
	go func() { close((<-s.asked).done) }()
	got, err := s.Report(t.Context(), "UTC")
	if err != nil || got.CostUSD != 0.25 || got.UnpricedTokens != 100 || got.Rows[0].Project != "/code/shop" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestTheCataloguePricesWhatTheListLacks(t *testing.T) {
	files := PriceFiles{Catalogue: filepath.Join(t.TempDir(), "models.json")}
	if err := os.WriteFile(files.Catalogue, []byte(`{"reseller":{"models":{"resold":{"cost":{"input":9,"output":9}}}},
		"openai":{"models":{"gpt-4":{"cost":{"input":1,"output":1}},"gpt-next":{"cost":{"input":2,"output":8,
		"tiers":[{"input":4,"output":12,"tier":{"type":"context","size":200000}}]}}}}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		model  string
		prompt int64
		want   float64
	}{{"gpt-next", 1, 2}, {"gpt-next", 204_000, 4}, {"gpt-4", 1, 30}, {"resold", 1, 0}} {
		if got, _ := files.load().cost(c.model, c.prompt, archive.Tokens{Input: 1e6}); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
