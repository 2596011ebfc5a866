package usage

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"time"
	_ "time/tzdata" // a container may have no zones

	"perch/agents"
	"perch/agents/archive"
)

const (
	sums = `sum(input), sum(output), sum(cache_read), sum(cache_write), sum(cache_write_1h)`
	// promptStep is how finely the sizes of prompts are told apart, for rates that rise with them.
	promptStep = 4000
	// quarter is fine enough to find midnight in any time zone, in milliseconds.
	quarter = 15 * 60 * 1000
)

// Spent is tokens and their cost.
type Spent struct {
	archive.Tokens
	TotalTokens    int64   `json:"total_tokens"`
	CostUSD        float64 `json:"cost_usd" doc:"At list price, and without the unpriced tokens. It is not a bill."`
	UnpricedTokens int64   `json:"unpriced_tokens" doc:"Those of the total that have no known price."`
}

// Add adds another sum to this one.
func (s *Spent) Add(other Spent) {
	s.Tokens.Add(other.Tokens)
	s.TotalTokens, s.CostUSD, s.UnpricedTokens = s.Total(), s.CostUSD+other.CostUSD,
		s.UnpricedTokens+other.UnpricedTokens
}

// DayUsage is what one agent spent on one model in one project in a day.
type DayUsage struct {
	Day     string `json:"day" format:"date"`
	Agent   string `json:"agent"`
	Model   string `json:"model"`
	Project string `json:"project" doc:"The repository, or else the folder."`
	Spent
}

// UsageReport is all that this machine has a record of.
type UsageReport struct { //nolint:revive // the name is also the API's
	Spent
	Rows     []DayUsage    `json:"rows" doc:"The oldest day first."`
	Sources  []PriceSource `json:"price_sources"`
	Problems []string      `json:"problems" doc:"Mistakes in the price file, by line, and records that could not be read."`
	Scanning bool          `json:"scanning" doc:"Records are still being read, so ask again."`
}

type bucket struct {
	at, prompt int64
	DayUsage
}

// Report counts days in the named time zone, or else in the machine's.
func (s *Service) Report(ctx context.Context, zoneName string) (UsageReport, error) {
	zone, err := time.LoadLocation(cmp.Or(zoneName, "Local"))
	if err != nil {
		return UsageReport{}, &agents.Problem{Code: agents.CodeInvalid, Detail: fmt.Sprintf("%q is not a time zone.",
			zoneName), Remedy: "Use a name such as Europe/Paris."}
	}
	troubles, finished := s.catchUp(ctx)
	known := s.Prices.load()
	own := prices{models: known.own}
	report := UsageReport{Rows: []DayUsage{}, Sources: known.sources, Problems: known.mistakes, Scanning: !finished}
	for _, trouble := range troubles[:min(len(troubles), 10)] {
		report.Problems = append(report.Problems, "Some calls are not counted: "+trouble.Error())
	}
	buckets, err := s.summed(ctx)
	places := map[DayUsage]int{}
	for _, b := range buckets {
		row := DayUsage{
			Day: time.UnixMilli(b.at).In(zone).Format(time.DateOnly), Agent: b.Agent,
			Model: b.Model, Project: b.Project,
		}
		if _, seen := places[row]; !seen {
			places[row], report.Rows = len(report.Rows), append(report.Rows, row)
		}
		// A cost that the agent gives is the one in the chat. Only the person's own price outranks it.
		if b.CostUSD == 0 || own.ratesOf(b.Model) != nil {
			b.CostUSD, b.UnpricedTokens = known.cost(b.Model, b.prompt, b.Tokens)
		}
		report.Rows[places[row]].Add(b.Spent)
		report.Add(b.Spent)
	}
	return report, err
}

func (s *Service) summed(ctx context.Context) ([]bucket, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	writes := s.writes.Load()
	if s.buckets != nil && writes == s.asOf {
		return s.buckets, nil
	}
	var buckets []bucket
	err := s.Store.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var b bucket
		err := rows.Scan(&b.at, &b.prompt, &b.Agent, &b.Model, &b.Project, &b.Input, &b.Output, &b.CacheRead,
			&b.CacheWrite, &b.CacheWrite1h, &b.CostUSD)
		buckets = append(buckets, b)
		return true, err
	}, `SELECT at / ?1 * ?1, (prompt + ?2 - 1) / ?2 * ?2, agent, model, project, `+sums+
		`, total(cost) FROM model_calls WHERE NOT elsewhere
		GROUP BY 1, 2, 3, 4, 5, cost IS NULL ORDER BY 1`, quarter, promptStep)
	if err == nil {
		s.buckets, s.asOf = buckets, writes
	}
	return buckets, err
}
