package console

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
)

// everything stands for no one space, in the cookie and in the header's menu.
const everything = "*"

// purview is what a visitor is in charge of, and how much of it the pages cover.
// It only chooses what to show and to offer. The operations decide.
type purview struct {
	Operator bool
	Spaces   []api.Space // newest first, without the wiped
	Space    string      // the one that the pages cover, or "" for all that the visitor can see
	stewards []string    // the patterns of the visitor's steward scopes
	others   bool        // the visitor has other scopes too
}

// look finds the visitor's purview, and narrows the visit's lists to it. No form's operation waits for it.
func (v *visit) look() {
	if v.looked {
		return
	}
	v.looked, v.Operator = true, slices.Contains(v.me.Scopes, "admin")
	for _, scope := range v.me.Scopes {
		if pattern, ok := strings.CutPrefix(scope, "steward:"); ok {
			v.stewards = append(v.stewards, pattern)
		} else {
			v.others = true
		}
	}
	if !v.InCharge() {
		return
	}
	list, _ := do(v, api.ListSpaces, api.ListSpacesRequest{Page: api.Page{Limit: 1000}}) // the freeze of all is offered without it
	v.Spaces = list.Spaces
	switch {
	case v.named(v.picked).Name != "":
		v.Space = v.picked
	case v.Operator, len(v.Spaces) == 0, v.picked == everything && v.Picks():
	default:
		v.Space = append(v.Open(), v.Spaces...)[0].Name
	}
	v.call.Space = v.Space
}

func (p purview) named(name string) api.Space {
	if i := slices.IndexFunc(p.Spaces, func(s api.Space) bool { return s.Name == name }); i >= 0 {
		return p.Spaces[i]
	}
	return api.Space{}
}

// InCharge reports whether the visitor is an operator or a steward.
func (p purview) InCharge() bool { return p.Operator || len(p.stewards) > 0 }

// Counts reports whether there is a log to show, and the counts of it. A steward's cover one space.
func (p purview) Counts() bool { return p.Operator || p.Space != "" }

// Picks reports whether there is more than one thing to look at.
func (p purview) Picks() bool { return len(p.Spaces) > 1 || len(p.Spaces) == 1 && p.others }

// Open gives the spaces that have agents.
func (p purview) Open() []api.Space {
	return slices.DeleteFunc(slices.Clone(p.Spaces), func(s api.Space) bool { return s.State != api.SpaceOpen })
}

// Closed reports whether the pages cover a space that takes nothing new.
func (p purview) Closed() bool { return p.Space != "" && p.named(p.Space).State != api.SpaceOpen }

// ToFreeze gives the space that the header's button freezes, or the zero value.
func (p purview) ToFreeze() api.Space {
	open := p.Open()
	if p.Space == "" && !p.Operator && len(open) == 1 {
		return open[0]
	}
	return purview{Spaces: open}.named(p.Space)
}

// Frozen gives the spaces in view that have a freeze of their own.
func (p purview) Frozen() []api.Space {
	return slices.DeleteFunc(p.Open(), func(s api.Space) bool { return !s.Freeze.Frozen || p.Space != "" && p.Space != s.Name })
}

// Confined reports whether the visitor is a steward and nothing else.
func (p purview) Confined() bool { return len(p.stewards) > 0 && !p.others }

// beyond reports whether a name lies outside a confined visitor's spaces, so that its page is not theirs to open.
func (p purview) beyond(name string) bool { return p.Confined() && p.spaceOf(name) == "" }

// spaceOf gives the visitor's space that owns a name, or "".
func (p purview) spaceOf(name string) string {
	if space, _, dotted := strings.Cut(name, "."); dotted {
		return p.named(space).Name
	}
	return ""
}

// Names reports whether the visitor has a scope of this verb that could cover a new name.
func (f frame) Names(verb string) bool {
	return f.Operator || len(f.Open()) > 0 || slices.ContainsFunc(f.Status.Identity.Scopes, func(scope string) bool {
		return strings.HasPrefix(scope, verb+":") && strings.HasSuffix(scope, "*")
	})
}

// Prefix starts the names in the space that the pages cover.
func (p purview) Prefix() string {
	if p.Space == "" {
		return ""
	}
	return p.Space + "."
}

// anywhere is for the page of one thing, to which a link must lead whichever space is picked.
func anywhere(build func(*visit) page) func(*visit) page {
	return func(v *visit) page {
		v.call.Space = ""
		return build(v)
	}
}

// pick has this browser's pages cover one space, or all. It stays on a list or goes to the one named, and leaves any other page.
func (s *console) pick(v *visit) {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, 1<<10)
	v.picked = v.r.PostFormValue("space")
	v.look()
	http.SetCookie(v.w, s.cookie(v.r, spaceCookie, v.picked, 30*24*time.Hour))
	back, err := url.Parse(local(cmp.Or(v.r.PostForm.Get("to"), v.r.Referer())))
	if err != nil || strings.Count(back.Path, "/") > 1 || !v.Counts() {
		back = &url.URL{Path: "/"}
	}
	http.Redirect(v.w, v.r, local(back.EscapedPath()), http.StatusSeeOther)
}

// leadsAnywhere does as anywhere does for a list, if its filter names any one thing.
func (v *visit) leadsAnywhere(names ...string) {
	if strings.Join(names, "") != "" {
		v.call.Space = ""
	}
}
