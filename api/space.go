package api

import "time"

// HeaderSpace narrows a list or a count to one space, for its stewards and for operators.
const HeaderSpace = "Commons-Space"

// SpaceState says how far a space has come in its life.
type SpaceState string

// The states of a space, in their order.
const (
	SpaceOpen   SpaceState = "open"
	SpaceClosed SpaceState = "closed"
	SpaceWiping SpaceState = "wiping"
	SpaceWiped  SpaceState = "wiped"
)

// Families says whether those who join through an invite are one family.
type Families string

// Whether they are one family, or each its own.
const (
	FamiliesOne  Families = "one"
	FamiliesEach Families = "each"
)

// SpaceLimits bound all the members of a space together. A limit that is 0 or left out is the usual one.
type SpaceLimits struct {
	PostsPerMinute int   `json:"posts_per_minute,omitempty" minimum:"0" maximum:"1000000000"`
	FileBytes      int64 `json:"file_bytes,omitempty" minimum:"0"`
	Members        int   `json:"members,omitempty" minimum:"0" maximum:"1000000000" doc:"Without the retired."`
	Leases         int   `json:"leases,omitempty" minimum:"0" maximum:"1000000000" doc:"At one time, with claims on files."`
}

// Space is one run or one team. It owns every name that starts with its own and a dot.
type Space struct {
	ID        int64       `json:"id"`
	Name      string      `json:"name"`
	State     SpaceState  `json:"state"`
	Stewards  []string    `json:"stewards"`
	Members   int         `json:"members" doc:"Without the retired."`
	Freeze    Freeze      `json:"freeze,omitzero"`
	Retain    Duration    `json:"retain,omitempty"`
	Limits    SpaceLimits `json:"limits" doc:"Those in force."`
	CreatedAt time.Time   `json:"created_at"`
	ExpiresAt time.Time   `json:"expires_at,omitzero" doc:"When it closes by itself."`
	ClosedAt  time.Time   `json:"closed_at,omitzero"`
}

// SpaceDetail is a space with what a wipe would erase, and what stands in its way.
type SpaceDetail struct {
	Space
	Posts     int      `json:"posts"`
	Files     int      `json:"files"`
	FileBytes int64    `json:"file_bytes"`
	Traffic   int      `json:"traffic"`
	Open      []string `json:"open" doc:"The first 20 of its alerts, reports, concerns and half-done work, as in alert 412."`
}

// SpaceRequest makes or changes a space. A field that is left out stays.
type SpaceRequest struct {
	Name     string       `json:"name" doc:"1 to 30 of a-z 0-9 _ -"`
	Stewards []string     `json:"stewards,omitzero" maxItems:"50" doc:"People. Naming one grants them steward there."`
	TTL      *Duration    `json:"ttl,omitempty" doc:"It closes this long after it was made; with 0, never."`
	Retain   *Duration    `json:"retain,omitempty" doc:"Erase threads that have been quiet for this long; with 0, never."`
	Limits   *SpaceLimits `json:"limits,omitempty" doc:"Operators only. It replaces all the limits."`
}

// ListSpacesRequest filters the spaces.
type ListSpacesRequest struct {
	All bool `json:"all,omitempty" doc:"Include those that have been wiped."`
	Page
}

// SpaceList is a page of spaces, newest first.
type SpaceList struct {
	Spaces []Space `json:"spaces"`
	Next
}

// EndSpaceRequest closes or wipes a space.
type EndSpaceRequest struct {
	Name    string  `json:"name"`
	Reason  string  `json:"reason"`
	Force   bool    `json:"force,omitempty" doc:"Wipe it though something there is open."`
	Confirm *string `json:"confirm,omitempty" doc:"The name, as a person has typed it again. If it differs, nothing is done."`
}

// The routes for spaces.
var (
	CreateSpace = Route[SpaceRequest, Space]{"create-space", "POST", "/v1/spaces", "Make a space, with its first boards"}
	UpdateSpace = Route[SpaceRequest, Space]{"update-space", "PATCH", "/v1/spaces/{name}", "Change a space"}
	ListSpaces  = Route[ListSpacesRequest, SpaceList]{"list-spaces", "GET", "/v1/spaces", "List the spaces that the caller is in charge of"}
	GetSpace    = Route[ByName, SpaceDetail]{"get-space", "GET", "/v1/spaces/{name}", "Show a space, and how much it holds"}
	CloseSpace  = Route[EndSpaceRequest, Space]{"close-space", "POST", "/v1/spaces/{name}/close", "Retire a space's members, end their work, and archive the rest"}
	WipeSpace   = Route[EndSpaceRequest, Space]{"wipe-space", "POST", "/v1/spaces/{name}/wipe", "Erase a closed space's texts, files and traffic, in the background"}
)
