package host

import (
	"time"

	"perch/agents"
)

// HostSettings are the owner's choices about sleep and heat.
type HostSettings struct {
	Awake           string `json:"awake" enum:"off,working,always" doc:"When to keep the machine from sleeping."`
	LidShut         bool   `json:"lid_shut" doc:"Also with the lid shut. It needs the grant lid."`
	Guard           bool   `json:"guard" doc:"Stop all work on sustained heat, or past max_awake_seconds."`
	HotCelsius      int    `json:"hot_celsius"`
	MaxAwakeSeconds int64  `json:"max_awake_seconds" doc:"0 for no cap."`
	PowerOff        bool   `json:"power_off" doc:"Power off when still past the ceiling after the guard has stopped everything. It needs the grant power-off."`
	CeilingCelsius  int    `json:"ceiling_celsius"`
}

// HostChanges change the settings. Absent fields stay as they are.
type HostChanges struct {
	Awake           *string `json:"awake,omitempty" enum:"off,working,always"`
	LidShut         *bool   `json:"lid_shut,omitempty"`
	Guard           *bool   `json:"guard,omitempty"`
	HotCelsius      *int    `json:"hot_celsius,omitempty" minimum:"50" maximum:"110"`
	MaxAwakeSeconds *int64  `json:"max_awake_seconds,omitempty" minimum:"0" maximum:"31622400"`
	PowerOff        *bool   `json:"power_off,omitempty"`
	CeilingCelsius  *int    `json:"ceiling_celsius,omitempty" minimum:"60" maximum:"125"`
}

// Host is how the machine stands with sleep and heat.
type Host struct {
	HostSettings
	Held     bool             `json:"held" doc:"perch is keeping the machine awake."`
	LidHeld  bool             `json:"lid_held"`
	Heat     *Heat            `json:"heat,omitempty" doc:"Absent if the machine has no sensor."`
	Trip     *GuardTrip       `json:"trip,omitempty" doc:"Present while the guard holds all work."`
	Problems []agents.Problem `json:"problems" doc:"What was asked for and cannot be done."`
}

// GuardTrip is why the guard stepped in.
type GuardTrip struct {
	Reason string    `json:"reason" enum:"heat,awake"`
	At     time.Time `json:"at"`
	agents.Problem
}

const (
	awakeOff     = "off"
	awakeWorking = "working"
	awakeAlways  = "always"

	byHeat  = "heat"
	byAwake = "awake"
)

func defaultSettings() HostSettings {
	return HostSettings{Awake: awakeWorking, HotCelsius: 90, CeilingCelsius: 100}
}

func (s HostSettings) with(c HostChanges) (HostSettings, error) {
	set(&s.Awake, c.Awake)
	set(&s.LidShut, c.LidShut)
	set(&s.Guard, c.Guard)
	set(&s.HotCelsius, c.HotCelsius)
	set(&s.MaxAwakeSeconds, c.MaxAwakeSeconds)
	set(&s.PowerOff, c.PowerOff)
	set(&s.CeilingCelsius, c.CeilingCelsius)
	if s.PowerOff && s.CeilingCelsius <= s.HotCelsius {
		return s, &agents.Problem{
			Code:   agents.CodeInvalid,
			Detail: "The ceiling for powering off must be above the temperature that stops work.",
			Remedy: "Raise the ceiling.",
		}
	}
	return s, nil
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}
