package hook

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.org/commons/api"
	"example.org/commons/internal/agent/worktree"
)

// Rules gives the server's rules, or else the last that it gave.
func (s *Session) Rules(ctx context.Context) []api.Rule {
	if s.rules == nil && s.fetchRules(ctx) != nil {
		s.rules = load[[]api.Rule](s.state, "rules")
	}
	return s.rules
}

// fetchRules keeps the list as it came. With thousands of rules, encoding it again and
// decoding it with encoding/json would be a quarter of a hook's time.
func (s *Session) fetchRules(ctx context.Context) error {
	body, err := ask(ctx, s, api.Route[api.None, api.Bytes](api.GetRules), api.None{})
	if err != nil {
		return err
	}
	var reply struct {
		Rules jsontext.Value `json:"rules"`
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return err
	}
	if err := json.Unmarshal(reply.Rules, &s.rules); err != nil {
		return err
	}
	s.state.write("rules", reply.Rules)
	return nil
}

// RulesFor gives the rules of the resources that are made of a tree's files.
func RulesFor(tree worktree.Tree, rules []api.Rule) (own []api.Rule) {
	isRepo := tree.Names()
	for _, r := range rules {
		if isRepo(r.Match.Repo) {
			own = append(own, r)
		}
	}
	return own
}

// covered gives those of a repository's paths that belong to a rule's resource.
func covered(r api.Rule, paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return len(r.Match.Paths) > 0 && !slices.ContainsFunc(r.Match.Paths, func(p string) bool { return strings.HasPrefix(path+"/", strings.TrimSuffix(p, "/")+"/") })
	})
}
