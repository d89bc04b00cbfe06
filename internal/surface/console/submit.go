package console

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/surface/httpio"
)

// answer is what a form has come to. It reaches the next page in a cookie, so that no reload sends the form again.
type answer struct {
	Says    string
	Details []string `json:",omitempty"`
	Shown   string   `json:",omitempty"` // once, to be copied
	Tone    string   `json:",omitempty"` // of its banner, unless all went well
	page    string   // to go to, in place of the form's own
}

// submit performs the form that was sent, and reports whether it has replied. If not, the page must show the refusal.
func (s *console) submit(v *visit) (replied bool) {
	s.readForm(v)
	act, known := actions[v.r.PostForm.Get(operationField)]
	if !known {
		v.fail(api.Errorf(api.CodeMalformed, "the form is not one of this server's. Load the page again"))
	}
	var got answer
	if v.err == nil {
		got = v.perform(act)
	}
	if v.err != nil {
		v.refused = &refusal{Error: httpio.Problem(v.r.Context(), s.Logger, v.r.Pattern, v.err), Sent: true, form: v.r.PostForm}
		v.err = nil
		return false
	}
	v.markRead()
	got.Says = cmp.Or(got.Says, act.says)
	http.SetCookie(v.w, s.cookie(v.r, doneCookie, got.encode(), time.Minute))
	http.Redirect(v.w, v.r, local(cmp.Or(got.page, v.r.URL.RequestURI())), http.StatusSeeOther)
	return true
}

// perform acts once on a form, however often it is sent and to whichever node. The same form with other words is another act.
func (v *visit) perform(act action) answer {
	if !v.r.PostForm.Has(keyField) {
		return act.run(v)
	}
	v.call.Key = fmt.Sprintf("%x", sha256.Sum256([]byte(v.r.PostForm.Encode())))
	got := act.run(v)
	done, err := v.node.Done(v.r.Context(), v.call)
	switch {
	case err != nil:
	case done && v.err != nil: // what the first click changed is why the second was refused
		got, v.err = answer{}, nil
	case !done && act.says != "" && got.Tone == "":
		got.Says = "Nothing was changed: it was so already."
	}
	return got
}

func (s *console) readForm(v *visit) {
	if strings.HasPrefix(v.r.Header.Get("Content-Type"), "multipart/") {
		s.readParts(v)
		return
	}
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, s.RequestBytes)
	if v.r.ParseForm() != nil {
		v.fail(s.unreadable())
	}
}

func (s *console) unreadable() error {
	return api.Errorf(api.CodeTooLarge, "the form broke off, or is larger than the limit of %s", size(s.RequestBytes))
}

// encode leaves out the last details, if a browser would drop the cookie for its size.
func (a answer) encode() string {
	const mostBytes = 2900
	data, _ := json.Marshal(a) // strings always encode
	for ; len(data) > mostBytes && len(a.Details) > 0; data, _ = json.Marshal(a) {
		a.Details = a.Details[:len(a.Details)-1]
	}
	return base64.RawURLEncoding.EncodeToString(data)
}

// takeAnswer gives the answer to the form that led here, or nil. A page's own updates leave it for the page that it is for.
func (s *console) takeAnswer(v *visit) *answer {
	if !navigates(v.r) {
		return nil
	}
	var a answer
	data, err := base64.RawURLEncoding.DecodeString(s.takeCookie(v.w, v.r, doneCookie))
	if err != nil || json.Unmarshal(data, &a) != nil {
		return nil
	}
	return &a
}
