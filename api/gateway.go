package api

// RouteRequest sets the way through the gateway to a resource. It replaces the whole route.
type RouteRequest struct {
	Name           string   `json:"name" doc:"The resource."`
	Hosts          []string `json:"hosts,omitempty" maxItems:"200" doc:"A name, *.name or an address, with a port unless it is 443 or 80."`
	Private        bool     `json:"private,omitempty" doc:"The hosts may be at private or loopback addresses."`
	Inspect        bool     `json:"inspect,omitempty" doc:"End TLS at the gateway, so that it sees each request. The next three imply it."`
	Headers        []string `json:"headers,omitempty" maxItems:"20" doc:"Name: value, set on each request. Secret."`
	ReadRequests   []string `json:"read_requests,omitempty" maxItems:"200" doc:"Patterns METHOD PATH that count as reads, besides GET, HEAD and OPTIONS."`
	DeniedRequests []string `json:"denied_requests,omitempty" maxItems:"200" doc:"Patterns METHOD PATH that never pass."`
	CA             string   `json:"ca,omitempty" maxLength:"262144" doc:"PEM certificates to trust upstream, besides the system's."`
	Postgres       string   `json:"postgres,omitempty" maxLength:"4096" doc:"The URL for work that the gate allows to write. Secret."`
	PostgresReads  string   `json:"postgres_reads,omitempty" maxLength:"4096" doc:"The URL of a role that can only read. Secret."`
	KeepSecrets    bool     `json:"keep_secrets,omitempty" doc:"Keep each secret that is left out, unless it would reach a new host or trust a new ca."`
}

// RouteSettings is all of a route but its secrets.
type RouteSettings struct {
	Hosts            []string `json:"hosts,omitempty"`
	Private          bool     `json:"private,omitempty"`
	Inspect          bool     `json:"inspect,omitempty"`
	HeaderNames      []string `json:"header_names,omitempty"`
	ReadRequests     []string `json:"read_requests,omitempty"`
	DeniedRequests   []string `json:"denied_requests,omitempty"`
	CA               string   `json:"ca,omitempty"`
	HasPostgres      bool     `json:"has_postgres,omitempty"`
	HasPostgresReads bool     `json:"has_postgres_reads,omitempty"`
}

// ResourceRoute is a resource's route, without its secrets.
type ResourceRoute struct {
	Name string `json:"name" doc:"The resource."`
	RouteSettings
	Problems       []string `json:"problems,omitempty" doc:"What failed when the route was set and tested. It is in force all the same."`
	ReadingRoleSQL string   `json:"reading_role_sql,omitempty" doc:"How to make a role for postgres_reads, when a route is set without one."`
}

// Reach is what the gateway has for a caller at one resource.
type Reach struct {
	Resource string   `json:"resource"`
	Hosts    []string `json:"hosts,omitempty"`
	Postgres bool     `json:"postgres,omitempty" doc:"It is a database of the resource's name."`
}

// Gateway says where the gateway listens, and where it leads for the caller.
// An address with no host is on the host of the API.
type Gateway struct {
	HTTP     string  `json:"http,omitempty" doc:"The proxy's URL."`
	Postgres string  `json:"postgres,omitempty" doc:"HOST:PORT"`
	Routes   []Reach `json:"routes,omitempty" doc:"Those of the resources that the caller may use."`
}

// Certificate is a certificate in PEM form. It travels as plain text.
type Certificate string

// The routes for the gateway.
var (
	SetRoute     = Route[RouteRequest, ResourceRoute]{"set-route", "PUT", "/v1/resources/{name}/route", "Set and test a resource's route through the gateway"}
	GetRoute     = Route[ByName, ResourceRoute]{"get-route", "GET", "/v1/resources/{name}/route", "Show a resource's route, without its secrets"}
	DeleteRoute  = Route[ByName, ResourceRoute]{"delete-route", "DELETE", "/v1/resources/{name}/route", "Remove a resource's route, which cuts its connections"}
	GetGatewayCA = Route[None, Certificate]{"get-gateway-ca", "GET", "/v1/gateway/ca", "Get the certificate of the gateway's authority"}
)
