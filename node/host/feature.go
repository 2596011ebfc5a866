package host

import (
	"context"

	"perch/agents/feature"
	"perch/agents/health"
)

// Feature plugs it into the server.
func (k *Keeper) Feature() feature.Feature {
	return feature.Feature{
		Routes:   k.routes(),
		Work:     []func(context.Context){k.Run},
		Checks:   health.One("Sleep and heat", k.examine),
		Sessions: k.Hooks(),
	}
}

func (k *Keeper) examine(ctx context.Context) health.Finding {
	state := k.State(ctx)
	switch {
	case state.Trip != nil:
		return health.Warn(state.Trip.Detail, "Run `perch host resume` to take work again.")
	case len(state.Problems) > 0 && (state.Guard || state.LidShut):
		return health.Warn(state.Problems[0].Detail, state.Problems[0].Remedy)
	case len(state.Problems) > 0: // A server that never sleeps has nothing to hold.
		return health.Info(state.Problems[0].Detail, state.Problems[0].Remedy)
	}
	return health.OK("keep awake: %s; thermal guard: %s", state.Awake,
		map[bool]string{true: "on", false: "off"}[state.Guard])
}
