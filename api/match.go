package api

// Match says which of an agent's tool calls act on a resource. Hooks read it; the gate does not.
type Match struct {
	Commands []string `json:"commands,omitempty" maxItems:"100" doc:"Patterns such as psql *, where * is any arguments or none."`
	Except   []string `json:"except,omitempty" maxItems:"100" doc:"Patterns for commands that stay free, though one of commands fits."`
	Tools    []string `json:"tools,omitempty" maxItems:"100" doc:"Names of MCP tools."`
	Repo     string   `json:"repo,omitempty" maxLength:"1024" doc:"The git repository whose files are the resource."`
	Paths    []string `json:"paths,omitempty" maxItems:"200" doc:"Files or folders in that repository; all of it unless set."`
}

// Rule is what a hook needs to know of one resource.
type Rule struct {
	Resource string `json:"resource"`
	Mode     Mode   `json:"mode"`
	Match    Match  `json:"match"`
}

// Rules are those of every resource that the caller can see and that has a match.
type Rules struct {
	Rules []Rule `json:"rules"`
}

// ClaimRequest asks to edit files. In lease mode it takes a lease on each that
// the caller does not have, all or none. In any other mode it asks the gate.
type ClaimRequest struct {
	Resource string   `json:"resource"`
	Paths    []string `json:"paths" minItems:"1" maxItems:"200"`
}

// ReleaseClaimsRequest gives up the caller's claims.
type ReleaseClaimsRequest struct {
	Resource string   `json:"resource,omitempty" doc:"Every resource unless set."`
	Paths    []string `json:"paths,omitempty" maxItems:"10000" doc:"Files or folders; all unless set."`
}

// Claims are the leases that a request used or ended.
type Claims struct {
	Leases []Lease `json:"leases"`
}

// CheckPathsRequest asks who else has leased some files.
type CheckPathsRequest struct {
	Resource string   `json:"resource"`
	Paths    []string `json:"paths" maxItems:"10000"`
}

// PathConflict is a path that is under another principal's lease.
type PathConflict struct {
	Path  string `json:"path"`
	Lease Lease  `json:"lease"`
}

// PathConflicts lists the paths that others have leased.
type PathConflicts struct {
	Conflicts []PathConflict `json:"conflicts"`
}

// The routes for hooks. A claim is a lease on one file that lasts while its holder keeps calling.
var (
	GetRules      = Route[None, Rules]{"get-rules", "GET", "/v1/rules", "List what hooks must ask the gate about"}
	Claim         = Route[ClaimRequest, Claims]{"claim", "POST", "/v1/claims", "Claim files before editing them"}
	ReleaseClaims = Route[ReleaseClaimsRequest, Claims]{"release-claims", "POST", "/v1/claims/release", "Give up claims"}
	CheckPaths    = Route[CheckPathsRequest, PathConflicts]{"check-paths", "POST", "/v1/claims/check", "List the paths that others have leased, changing nothing"}
)

// Headers on the gate's answer, for proxies. Lease and Proposal are 0 where there is none.
const (
	HeaderPrincipal = "Commons-Principal"
	HeaderLease     = "Commons-Lease"
	HeaderProposal  = "Commons-Proposal"
	HeaderReason    = "Commons-Reason"
)
