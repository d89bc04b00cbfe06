package console

import (
	"errors"
	"maps"
	"net/url"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/ops/govern"
)

// settingsPage has the forms that make or change a resource, and its route.
type settingsPage struct {
	api.Resource // with no id, if it is yet to be made
	Words        policyWords
	Route        api.RouteSettings
	HasRoute     bool
}

// policyWords is a form's settings in words, or why they cannot be read.
type policyWords struct {
	Sentences []string
	Unready   bool
}

func (s *console) newResource(v *visit) page {
	defaults, err := govern.PolicyFor(api.ResourceRequest{}, v.me.Name)
	v.fail(err)
	defaults.Board = "" // which depends on the name's space
	data := settingsPage{Resource: api.Resource{Name: v.Prefix(), Policy: defaults}, Words: v.wordsFor(api.CreateResource.Name, defaults)}
	return page{Template: "settings", Section: "resources", Title: "New resource", Data: data, Still: true}
}

func (s *console) settings(v *visit) page {
	data := settingsPage{Resource: must(v, api.GetResource, asked[api.ByName](v, "name")).Resource}
	data.Words = v.wordsFor(api.UpdateResource.Name, data.Policy)
	data.Route, data.HasRoute = routeOf(v, data.Name)
	return page{Template: "settings", Section: "resources", Title: "Settings of " + data.Name, Data: data, Still: true}
}

func routeOf(v *visit, resource string) (_ api.RouteSettings, found bool) {
	if route := may(v, api.GetRoute, api.ByName{Name: resource}); route != nil {
		return route.RouteSettings, true
	}
	return api.RouteSettings{}, false
}

// wordsFor gives a policy in words or, where its form has just been refused, what that holds.
func (v *visit) wordsFor(operation string, p api.Policy) policyWords {
	if v.r.PostForm.Get(operationField) == operation {
		return v.wordsOfForm()
	}
	return policyWords{Sentences: policyInWords(p)}
}

func (v *visit) wordsOfForm() policyWords {
	form := maps.Clone(v.r.PostForm)
	form.Set("name", "any") // it may not have been typed yet
	var in api.ResourceRequest
	unread := decode(form, &in)
	p, invalid := govern.PolicyFor(withBlanks(form, in), v.me.Name)
	if errors.Join(unread, invalid) != nil {
		return policyWords{Unready: true}
	}
	return policyWords{Sentences: policyInWords(p)}
}

// policyInWords answers a form that is being filled in.
func (s *console) policyInWords(v *visit) {
	if s.readForm(v); v.err == nil {
		s.render(v, frame{page: page{Template: "policy", Data: v.wordsOfForm()}})
	}
}

// withBlanks adds what a browser leaves out, an empty text or a box with no tick, which would otherwise stay as it was.
func withBlanks(form url.Values, in api.ResourceRequest) api.ResourceRequest {
	in.Description = new(strings.ReplaceAll(form.Get("description"), "\r\n", "\n"))
	in.AncestorsApprove, in.WaveHold, in.Archived = new(form.Has("ancestors_approve")), new(form.Has("wave_hold")), new(form.Has("archived"))
	in.Match = &api.Match{
		Commands: lines(form.Get("_match.commands")), Except: lines(form.Get("_match.except")), Tools: lines(form.Get("_match.tools")),
		Repo: form.Get("_match.repo"), Paths: lines(form.Get("_match.paths")),
	}
	return in
}

func createResource(v *visit, in api.ResourceRequest) answer {
	return answer{page: targetLink("resource:" + must(v, api.CreateResource, withBlanks(v.r.PostForm, in)).Name)}
}

func updateResource(v *visit, in api.ResourceRequest) answer {
	v.unchanged("the resource", must(v, api.GetResource, api.ByName{Name: in.Name}).Resource)
	return answer{page: targetLink("resource:" + must(v, api.UpdateResource, withBlanks(v.r.PostForm, in)).Name)}
}

func setRoute(v *visit, in api.RouteRequest) answer {
	before, _ := routeOf(v, in.Name)
	v.unchanged("the route", before)
	route := must(v, api.SetRoute, in)
	got := answer{Says: "You set the route, and its test found no problem."}
	if len(route.Problems) > 0 {
		got = answer{Says: "You set the route, and it is in force. But its test found problems:", Tone: "stale"}
		for _, problem := range route.Problems {
			got.Details = append(got.Details, brief(300, problem))
		}
	}
	if got.Shown = route.ReadingRoleSQL; got.Shown != "" {
		got.Details = append([]string{"To let agents read with no lease, make a role with the SQL below, and give its URL for reading."}, got.Details...)
	}
	return got
}
