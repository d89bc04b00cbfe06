package applyfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"example.org/commons/api"
)

// route is a [[route]] table. It says where each secret is, so that the file can be committed.
type route struct {
	Name           string   `json:"name" alias:"resource"`
	Hosts          []string `json:"hosts,omitempty" maxItems:"200"`
	Private        bool     `json:"private,omitempty"`
	Inspect        bool     `json:"inspect,omitempty"`
	ReadRequests   []string `json:"read_requests,omitempty" maxItems:"200"`
	DeniedRequests []string `json:"denied_requests,omitempty" maxItems:"200"`

	CAFile            string `json:"ca_file,omitempty"`
	HeadersFile       string `json:"headers_file,omitempty"`
	HeadersEnv        string `json:"headers_env,omitempty"`
	PostgresFile      string `json:"postgres_file,omitempty"`
	PostgresEnv       string `json:"postgres_env,omitempty"`
	PostgresReadsFile string `json:"postgres_reads_file,omitempty"`
	PostgresReadsEnv  string `json:"postgres_reads_env,omitempty"`
}

// ReadFile gives the text of a file that a table names.
type ReadFile func(path string) (string, error)

// refuseSecrets comes before the decoder, which would only call such a key unknown.
func (f File) refuseSecrets(tables any) error {
	list, _ := tables.([]any)
	for i := range list {
		for _, key := range []string{"headers", "postgres", "postgres_reads"} {
			if line, found := f.lines[fmt.Sprintf("routes[%d].%s", i, key)]; found {
				return api.Errorf(api.CodeInvalid, "line %d, %s: a secret does not go in this file", line, key).
					WithHint("Name a file with %s_file, or a variable with %[1]s_env.", key)
			}
		}
	}
	return nil
}

// request reads the secrets of the route at an index.
func (f File) request(i int, r route, read ReadFile) (api.RouteRequest, error) {
	in := api.RouteRequest{
		Name: r.Name, Hosts: r.Hosts, Private: r.Private, Inspect: r.Inspect, ReadRequests: r.ReadRequests, DeniedRequests: r.DeniedRequests,
	}
	var headers string
	for _, s := range []source{
		{"ca", r.CAFile, "", &in.CA},
		{"headers", r.HeadersFile, r.HeadersEnv, &headers},
		{"postgres", r.PostgresFile, r.PostgresEnv, &in.Postgres},
		{"postgres_reads", r.PostgresReadsFile, r.PostgresReadsEnv, &in.PostgresReads},
	} {
		if s.file == "" && s.variable == "" {
			continue
		}
		table := fmt.Sprintf("routes[%d].", i)
		line, _ := f.lineOf(table + s.key())
		f.lines[table+s.field] = line // for the server's refusal of the value
		if err := s.fetch(read); err != nil {
			return in, api.Errorf(api.CodeInvalid, "line %d, %s: %v", line, s.key(), err).WithHint("Nothing was changed.")
		}
	}
	in.Headers = slices.DeleteFunc([]string{headers}, func(text string) bool { return text == "" })
	return in, nil
}

// source is where one field of a route comes from.
type source struct {
	field, file, variable string
	into                  *string
}

func (s source) key() string {
	if s.file != "" {
		return s.field + "_file"
	}
	return s.field + "_env"
}

// fetch repeats no name in its errors, in case that is the secret after all.
func (s source) fetch(read ReadFile) (err error) {
	switch {
	case s.file != "" && s.variable != "":
		return fmt.Errorf("it cannot go with %s_env", s.field)
	case s.file != "":
		*s.into, err = read(s.file)
	default:
		*s.into = os.Getenv(strings.TrimSpace(s.variable))
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("the file cannot be read: %w", pathErr.Err)
	}
	if err == nil && strings.TrimSpace(*s.into) == "" {
		return errors.New("what it names is empty or not set")
	}
	return err
}
