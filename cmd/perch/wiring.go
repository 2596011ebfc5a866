package main

import (
	"context"
	"errors"
	"os"
	"time"

	"perch/agents"
	"perch/agents/account"
	"perch/agents/acp"
	"perch/agents/changes"
	"perch/agents/commands"
	"perch/agents/comments"
	"perch/agents/compare"
	"perch/agents/contain"
	"perch/agents/digest"
	"perch/agents/early"
	"perch/agents/evidence"
	"perch/agents/feature"
	"perch/agents/files"
	"perch/agents/forge"
	"perch/agents/git"
	"perch/agents/handover"
	"perch/agents/history"
	"perch/agents/loop"
	"perch/agents/memory"
	"perch/agents/project"
	"perch/agents/provider"
	"perch/agents/schedule"
	"perch/agents/session"
	"perch/agents/shell"
	"perch/agents/ship"
	"perch/agents/specs"
	"perch/agents/tools"
	"perch/agents/travel"
	"perch/agents/undo"
	"perch/agents/usage"
	"perch/agents/worktree"
	"perch/node/api"
	"perch/node/backups"
	"perch/node/channel"
	"perch/node/classic"
	"perch/node/doctor"
	"perch/node/fleet"
	"perch/node/host"
	"perch/node/lan"
	"perch/node/monitor"
	"perch/node/move"
	"perch/node/preview"
	"perch/node/share"
	"perch/node/standby"
	"perch/node/standby/copies"
	"perch/node/telegram"
	"perch/node/voice"
	"perch/push"
	"perch/ui"
)

// wire builds every feature, each after those that it needs. A constructor gives sessions no command, and changes
// nothing outside the database, which is all that the rollback of an update restores.
func (w *server) wire(ctx context.Context) {
	db, tailnet, environ, version, topic := w.store, w.node.Tailnet, os.Environ(), w.Build.Version, w.topics.Of
	roster := must(acp.LoadRoster(ctx, db, w.Drivers...))
	launcher := []string{must(os.Executable()), holdWord}
	sessions := session.NewManager(session.Config{
		Store: db, Dir: w.dir(), Drivers: roster.Drivers, Environ: environ,
		Launcher: launcher, IdleTimeout: w.flags.IdleTimeout, HoldFor: w.flags.HoldFor, MaxAgents: w.flags.MaxAgents,
	})
	w.sessions = sessions
	presence, prices := &api.Presence{}, usage.PriceFiles{Own: w.file("prices.txt"), Catalogue: usage.CataloguePath()}

	// The machine
	use(w, app())
	use(w, api.ThisMachine{
		Name: w.flags.Hostname, Version: version, LocalURL: w.node.LocalURL,
		Router: w.router, Tailnet: tailnet, Loopback: w.node.Loopback, Damaged: db.Damaged,
	})
	use(w, background(db.Examine))
	use(w, background(func(ctx context.Context) { reportStatus(ctx, w) }))
	use(w, doctor.Machine(w.tailnetNow, sessions.Agents, db, w.dir()))
	use(w, must(monitor.New(ctx, monitor.Config{Store: db, Tailnet: w.tailnetNow, Version: version})))
	use(w, backups.New(db, sessions, func() { w.stop(errRestart) }, topic("data")))
	use(w, w.updater.Feature(w.stopForUpdate))
	machines := use(w, must(fleet.Open(ctx, fleet.Config{
		Store: db, Tailnet: tailnet, Greet: fleet.Greeter(tailnet.DialPeer), Dial: tailnet.DialPeer, Data: w.dir(),
		Name: w.flags.Hostname, LocalURL: w.node.LocalURL, Version: version, Changed: topic("machines"),
	})))
	w.router.TrustFleet(machines.Trusts)
	use(w, must(push.Open(ctx, push.Config{
		Store: db, Machine: machines.SelfID, Visible: presence.Visible, KeyExpiry: w.keyExpiry, Changed: topic("push"),
	})))

	// Sessions and their agents
	use(w, api.Sessions(sessions, &w.topics, presence, version))
	use(w, tools.New(sessions))
	use(w, classic.Feature(sessions, db))
	use(w, feature.Feature{Routes: roster.Routes(topic("agents"))})
	accounts := use(w, must(account.New(ctx, account.Config{
		Store: db, Sessions: sessions, Dir: w.file("accounts"), Environ: environ, Drivers: roster.Drivers,
		Changed: topic("accounts"),
	})))
	use(w, provider.New(provider.Config{
		Store: db, Sessions: sessions, Accounts: accounts, Environ: environ, Preamble: w.file("provider-env.sh"),
		Price: prices.Price,
	}))

	shares := use(w, must(share.New(ctx, share.Config{
		Store: db, Sessions: sessions, Origin: tailnet.FunnelOrigin, Listen: tailnet.ListenFunnel,
		Page: ui.GuestHandler(), Home: os.Getenv("HOME"), Data: w.dir(), Accounts: accounts.Folders,
		Programs: preview.Finder(sessions, w.Drivers), Changed: topic("shares"),
	})))

	// Checkouts, from a clone to a merge
	login := &shell.Login{Own: environ}
	ownGit := &git.Personal{Login: login, Dir: w.dir(), Helper: []string{launcher[0], forge.HelperWord, w.dir()}}
	forges := use(w, forge.New(db.Secrets(), login, topic("forges")))
	projects := use(w, must(project.New(ctx, project.Config{
		Store: db, Sessions: sessions, Forges: forges, Git: ownGit, Changed: w.topics.Changed,
	})))
	boxes := use(w, must(contain.New(ctx, contain.Config{
		Store: db, Sessions: sessions, Projects: projects, Accounts: accounts, Dir: w.dir(), Program: launcher[0],
		Environ: environ, Changed: topic("containment"),
	})))
	sessions.Agents.CannotContain = boxes.Unavailable
	spending := use(w, usage.New(usage.Config{Store: db, Places: boxes.Places, Prices: prices}))
	memories := use(w, memory.New(memory.Config{
		Sessions: sessions, Accounts: accounts, Environ: environ, Contained: boxes.Home, Elsewhere: spending.Elsewhere,
	}))
	past := use(w, history.New(history.Config{
		Store: db, Sessions: sessions, Accounts: accounts, Drivers: roster.Drivers, Environ: environ,
		Path: w.file("history.db"), HoldWord: holdWord, Fetch: memories.Fetch, Changed: topic("history"),
	}))
	handovers := use(w, must(handover.New(ctx, handover.Config{
		Store: db, Sessions: sessions, Accounts: accounts, Memory: memories, CatchUp: past.CatchUp,
		Changed: topic("failover"),
	})))
	use(w, comments.New(comments.Config{Store: db, Sessions: sessions, Dir: w.dir(), Changed: topic("comments")}))
	checks := use(w, evidence.New(evidence.Config{
		Store: db, Sessions: sessions, Projects: projects, Dir: w.dir(), Changed: topic("check"),
	}))
	shellCommands := use(w, must(commands.New(ctx, commands.Config{
		Store: db, Sessions: sessions, Dir: w.dir(), Launcher: launcher, Login: login, HoldFor: w.flags.HoldFor,
		GuestEdits: shares.GuestEdits, Wrapper: boxes.Wrapper, Tree: checks.Tree, Ending: errInterrupt,
		Changed: w.topics.Changed,
	})))
	undos := must(undo.New(ctx, undo.Config{Store: db, Sessions: sessions, Dir: w.dir(), Changed: w.topics.Changed}))
	// Gates run in this order: a folder is made, then required, then recorded.
	worktrees := use(w, must(worktree.New(ctx, worktree.Config{
		Store: db, Sessions: sessions, Projects: projects, Forges: forges, Git: ownGit, Dir: w.dir(),
		StopCommands: shellCommands.StopAll, Wrapper: boxes.Wrapper, Guard: boxes.GitSettings,
		Changed: w.topics.Changed,
		Discarded: func(ctx context.Context, dir string) error {
			return errors.Join(undos.ForgetFolder(ctx, dir), boxes.Forget(dir))
		},
	})))
	use(w, feature.Feature{Sessions: session.Hooks{Gate: specs.FolderExists}})
	use(w, undos)
	diffs := use(w, changes.New(changes.Config{
		Store: db, Sessions: sessions, Undo: undos, Worktrees: worktrees.List, Dir: w.dir(), Changed: topic("diff"),
	}))
	shipping := use(w, ship.New(ship.Config{
		Store: db, Sessions: sessions, Projects: projects, Worktrees: worktrees, Commands: shellCommands,
		Checks: checks, Forges: forges, Git: ownGit, Guard: boxes.GitSettings, Changed: topic("ship"),
	}))
	digests := use(w, must(digest.New(ctx, digest.Config{
		Store: db, Sessions: sessions, Worktrees: worktrees, Changes: diffs, Checks: checks, Ship: shipping,
		Changed: topic("digests"),
	})))
	use(w, compare.New(compare.Config{
		Store: db, Sessions: sessions, Worktrees: worktrees, Digests: digests, Changed: topic("digests"),
	}))
	use(w, files.New(sessions, w.dir(), func(id string) {
		w.topics.Changed("files")
		digests.Outdate(id)
	}))

	// Other ways in
	use(w, must(preview.Open(ctx, w.Drivers, preview.Config{
		Store: db, Sessions: sessions, Tailnet: tailnet, GuestEdits: shares.GuestEdits, Changed: topic("previews"),
		Commands: shellCommands.Running, Doors: boxes.Doors,
	})))
	use(w, must(lan.Open(ctx, lan.Config{
		Store: db, Router: w.router, CertificateFile: w.file("lan.pem"), Changed: topic("lan"),
	})))
	speech := voice.New(db, w.file("voice"))
	use(w, speech.Feature(topic("voice")))
	use(w, must(telegram.Open(ctx, telegram.Config{
		Store: db, Sessions: sessions, API: w.flags.TelegramAPI, Token: w.telegramToken, Link: w.link,
		Transcribe: speech.Transcribe, Changed: topic("telegram"),
		PrivateFolders: func(ctx context.Context) (channel.PrivateFolders, error) {
			folders, err := accounts.Folders(ctx)
			return channel.PrivateFolders{Data: w.dir(), Accounts: folders}, err
		},
	})))

	// Unattended work
	loops := use(w, must(loop.New(ctx, loop.Config{
		Store: db, Sessions: sessions, GuestEdits: shares.GuestEdits, Failover: handovers.FailsOver,
		Wrapper: boxes.Wrapper, Changed: topic("loops"),
	})))
	use(w, schedule.New(schedule.Config{
		Store: db, Sessions: sessions, Loops: loops, Account: accounts.Get, Failover: handovers.FailsOver,
		Now:        time.Now,
		CanContain: boxes.CheckStart, Changed: topic("schedules"),
	}))
	keeper := use(w, must(host.NewKeeper(ctx, host.Config{
		Store: db, Sessions: sessions, System: host.ThisSystem(), Marker: w.file("sleep-disabled"),
		EndLoops: loops.EndAll, Looping: loops.Working, Now: time.Now, Changed: topic("host"),
	})))

	use(w, early.New(early.Config{
		Sessions: sessions, Dir: w.file("expected"), Allowed: keeper.Cool, Scan: undos.Expect, Forget: undos.Unexpect,
		Prepare: func(ctx context.Context, state agents.Session) error {
			if err := worktrees.Ready(ctx, state); err != nil {
				return err
			} else if err := memories.Fetch(ctx, state); err != nil {
				return err
			}
			return past.CatchUp(ctx, state.ID)
		},
	}))

	// From machine to machine
	bundles := use(w, travel.New(travel.Config{
		Store: db, Sessions: sessions, Accounts: accounts, Memory: memories, Projects: projects, Worktrees: worktrees,
		Dir: w.dir(), Home: os.Getenv("HOME"), StopCommands: shellCommands.StopAll, HasCommands: shellCommands.AnyIn,
		Settle: func(ctx context.Context, id string) error {
			_, _ = loops.Stop(ctx, id) // Most sessions have none.
			_ = past.CatchUp(ctx, id)  // The agent's memory has what the log may lack.
			return undos.Settle(ctx, id)
		},
	}))
	moves := use(w, must(move.New(ctx, move.Config{
		Store: db, Sessions: sessions, Travel: bundles, Fleet: machines, Dir: w.dir(), Changed: topic("moves"),
	})))
	shelves := use(w, must(copies.New(ctx, copies.Config{
		Store: db, Sessions: sessions, Travel: bundles, Handovers: handovers, Fleet: machines, Dir: w.dir(),
		Changed: topic("copies"),
	})))
	w.router.AdmitSenders(moves.Expects)
	w.router.AdmitSenders(shelves.Admits)
	use(w, must(standby.New(ctx, standby.Config{
		Store: db, Sessions: sessions, Travel: bundles, Fleet: machines, Dir: w.dir(), Changed: topic("standby"),
	})))
}
