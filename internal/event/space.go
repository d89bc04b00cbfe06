package event

import "example.org/commons/api"

func init() {
	declare(&SpaceCreated{}, "space.create")
	declare(&SpaceUpdated{}, "space.update")
	declare(&SpaceClosed{}, "space.close")
	declare(&SpaceWipeOrdered{}, "space.wipe")
	declare(&SpaceWiped{}, "space.wiped")
}

// SpaceCreated is the making of a space.
type SpaceCreated struct {
	fact
	TTL    api.Duration    `json:"duration,omitempty"`
	Retain api.Duration    `json:"retain,omitempty"`
	Limits api.SpaceLimits `json:"limits,omitzero"`
}

// SpaceUpdated gives a space its next settings.
type SpaceUpdated SpaceCreated

// SpaceClosed retires a space's members.
type SpaceClosed struct{ fact }

// SpaceWipeOrdered begins a wipe. Its reason is the one text of the space that stays.
type SpaceWipeOrdered struct {
	fact
	Overrides []string `json:"overrides,omitempty"` // what was open
}

// SpaceWiped says that nothing is left to erase.
type SpaceWiped struct{ fact }
