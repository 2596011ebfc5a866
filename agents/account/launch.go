package account

import (
	"context"
	"maps"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/session/run"
	"perch/agents/specs"
)

func (s *Service) resolve(ctx context.Context, draft *specs.Draft) (err error) {
	if draft.Asked.Account != nil {
		draft.Account, err = s.Resolve(ctx, draft.Agent, draft.Account)
	}
	return err
}

func (s *Service) prepare(ctx context.Context, plan *run.Plan) error {
	bin, env, err := s.Prepare(ctx, plan.Launch)
	plan.Program, plan.Environ = bin, agents.LayOver(plan.Environ, env)
	return err
}

// program is the executable and the environment that an agent gets on an account.
func (s *Service) program(agent, account string) (path string, environ []string, err error) {
	driver, err := s.config.Sessions.Agents.Driver(agent)
	if err != nil {
		return "", nil, err
	}
	bin, env, err := s.Prepare(context.Background(), agents.Launch{Spec: agents.Spec{Agent: agent, Account: account}})
	if err != nil {
		return "", nil, err
	}
	path, err = s.config.Sessions.Agents.Executable(driver.Info(), bin)
	return path, agents.LayOver(s.config.Environ, env), err
}

// Resolve returns the name that a spec stores for a typed one.
func (s *Service) Resolve(ctx context.Context, agent, name string) (string, error) {
	name = tidy(name)
	if name == "" || strings.EqualFold(name, Default) {
		return "", nil
	}
	a, r, err := s.find(ctx, agent, name)
	if err == nil && r.Pending {
		err = agents.Problemf(agents.CodeSignedOut, "%s's account %q is not signed in yet.", a.info.Title, r.Name).
			WithRemedy("Finish its sign-in first.")
	}
	return r.Name, err
}

// Prepare brings the launch's conversation into its account's folder, and gives the account's program and variables.
func (s *Service) Prepare(ctx context.Context, launch agents.Launch) (bin string, env []string, err error) {
	spec := launch.Spec
	a, err := s.agent(spec.Agent)
	if err != nil && spec.Account == "" {
		return "", nil, nil
	} else if err != nil {
		return "", nil, err
	}
	all, err := s.records(ctx, a)
	if err != nil {
		return "", nil, err
	}
	i := indexOf(all, spec.Account)
	if i < 0 {
		return "", nil, agents.Problemf("account_missing", "The account %q has been removed.", spec.Account).
			WithRemedy("Choose another account for this session, then try again. Your prompt is kept.")
	}
	if missing := all[i].missingSecret(); missing != nil {
		return "", nil, missing
	}
	var others []string
	for _, r := range all {
		if r.Dir != all[i].Dir {
			others = append(others, r.Dir)
		}
	}
	if err := carry(a.Transcripts, launch.Resume, others, all[i].Dir); err != nil {
		return "", nil, agents.Problemf(agents.CodeAgentFailed,
			"The conversation could not be copied to the account %q: %v.", all[i].shown(), err).
			WithRemedy("Your prompt is kept. Try again once the cause is gone.")
	}
	if all[i].OwnDir && launch.Run != "" {
		if err := s.inherit(a, all[i].Dir); err != nil {
			return "", nil, agents.Problemf(agents.CodeAgentFailed,
				"Your own rules could not be given to the account %q: %v.", all[i].shown(), err).
				WithRemedy("Your prompt is kept. Repair the file, then try again.")
		}
	}
	env = a.folderEnv(all[i])
	for _, name := range slices.Sorted(maps.Keys(all[i].Env)) {
		env = append(env, name+"="+all[i].Env[name])
	}
	return all[i].Bin, env, nil
}

// folderEnv points the agent at an account's folder, and at no other login.
func (a agent) folderEnv(r record) []string {
	if r.Name == "" {
		return []string{}
	}
	return append(slices.Clone(a.Env), a.DirVar+"="+r.Dir)
}
