package api

import "encoding/json"

// ApplyRequest makes or changes spaces, boards, resources and routes, all or none. A field that is left out stays, but a route is replaced whole.
type ApplyRequest struct {
	Spaces    []SpaceRequest       `json:"spaces,omitempty" maxItems:"1000"`
	Boards    []UpdateBoardRequest `json:"boards,omitempty" maxItems:"1000"`
	Resources []ResourceRequest    `json:"resources,omitempty" maxItems:"1000"`
	Routes    []RouteRequest       `json:"routes,omitempty" maxItems:"1000"`
	DryRun    bool                 `json:"dry_run,omitempty" doc:"Give the difference, and change nothing."`
}

// FieldChange is one field's value before and after.
type FieldChange struct {
	Field string          `json:"field"`
	From  json.RawMessage `json:"from,omitempty"`
	To    json.RawMessage `json:"to,omitempty"`
}

// Difference is what applying does to one space, board, resource or route.
type Difference struct {
	Kind    string        `json:"kind" enum:"space,board,resource,route"`
	Name    string        `json:"name"`
	Created bool          `json:"created,omitempty"`
	Fields  []FieldChange `json:"fields"`
}

// Applied lists what differed. An error's field is like resources[2].mode.
type Applied struct {
	Differences []Difference `json:"differences"`
	Problems    []string     `json:"problems,omitempty" doc:"What failed when the routes were tested."`
}

// Apply is the route for declaring boards and resources.
var Apply = Route[ApplyRequest, Applied]{"apply", "POST", "/v1/apply", "Make or change spaces, boards and resources, all or none"}
