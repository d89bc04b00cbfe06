package console

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/surface/httpio"
)

// refusal is why a form or a page was refused, for a person to read.
type refusal struct {
	*api.Error
	Sent bool // the form would have changed something, where a filter would not
	form url.Values
}

// Uncertain reports whether the form may have been done after all.
func (r refusal) Uncertain() bool { return r.Code == api.CodeOutcomeUnknown }

// Advice stands in for the refusal's hint, which is written for a program.
func (r refusal) Advice() string {
	switch {
	case r.Uncertain():
		return "Send it again: it will not be done twice."
	case r.Code == api.CodeStaleRevision:
		return "This page now shows it as it is. Read it before you decide again."
	case r.Code == api.CodeSecretDetected:
		return "Take the secret out, and send it again."
	case r.Code == api.CodeNameTaken:
		return "Choose another name."
	case r.RetryAfter > 0:
		return "Try again in " + api.Duration(max(time.Second, r.RetryAfter.Std().Round(time.Second))).String() + "."
	}
	return ""
}

// Step gives the next step, unless it is to ask a human for what the visitor has only mistyped.
func (r refusal) Step() *api.Step {
	if r.Next == nil || r.Next.Operation == api.CreateAsk.Name && !r.Denied() {
		return nil
	}
	step := *r.Next
	step.Advice = "" // which is for an agent
	return &step
}

// Typed gives the words of a form that is no longer on its page.
func (r refusal) Typed() []string { return typed(r.form) }

// typed gives the texts that a person would be sorry to write again.
func typed(form url.Values) (texts []string) {
	for _, name := range slices.Sorted(maps.Keys(form)) {
		if slices.Contains([]string{"body", "description", "reason", "title"}, name) && strings.TrimSpace(form.Get(name)) != "" {
			texts = append(texts, form.Get(name))
		}
	}
	return texts
}

// showProblem says why there is no page.
func (s *console) showProblem(v *visit) {
	problem := refusal{Error: httpio.Problem(v.r.Context(), s.Logger, v.r.Pattern, v.err)}
	if v.refused != nil && !v.refused.Sent {
		v.refused = nil
	}
	title := problem.Title
	if problem.Status == http.StatusUnprocessableEntity {
		title = "That address is not right"
	}
	s.show(v, page{Template: "problem", Title: title, Data: problem, Still: true, status: problem.Status})
}
