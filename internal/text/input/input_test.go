package input

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
)

type sample struct {
	Body    string             `json:"body"`
	Title   string             `json:"title,omitempty" maxLength:"5"`
	To      []string           `json:"to,omitzero" maxItems:"2"`
	Command []string           `json:"command,omitzero"`
	Mode    api.Mode           `json:"mode,omitempty" enum:"open,lease"`
	Shared  *bool              `json:"shared,omitempty"`
	TTL     api.Duration       `json:"ttl,omitempty"`
	Thread  int64              `json:"thread,omitempty" alias:"id"`
	Posts   []api.ImportedPost `json:"posts,omitempty"`
	api.Page
}

func TestReadAsMeant(t *testing.T) {
	for fields, want := range map[string]sample{
		`"limit":"5"`:                   {Page: api.Page{Limit: 5}},
		`"limit":5.0,"cursor":17`:       {Page: api.Page{Limit: 5, Cursor: "17"}},
		`"to":"ada"`:                    {To: []string{"ada"}},
		`"to":"[\"ada\", \"bo\"]"`:      {To: []string{"ada", "bo"}},
		`"to":"[id].tsx"`:               {To: []string{"[id].tsx"}},
		`"to":[]`:                       {To: []string{}},
		`"to":""`:                       {To: []string{}},
		`"to":null,"shared":null`:       {},
		`"ttl":"","mode":"","limit":""`: {},
		`"shared":"False"`:              {Shared: new(false)},
		`"MODE":" Lease"`:               {Mode: api.ModeLease},
		`"ttl":"15 minutes"`:            {TTL: api.Duration(15 * time.Minute)},
		`"id":9`:                        {Thread: 9},
		`"title":" \ud83d\ude00\r\n"`:   {Title: " 😀\r\n"},
	} {
		want.Body = "x"
		got, err := Decode[sample]([]byte("\ufeff{\"body\":\"x\",\r\n" + fields + "}\r\n"))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", fields, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, tc := range []struct{ body, field, cause string }{
		{`{"body":"SECRET`, "", "ends too soon"},
		{`{"body":SECRET}`, "", "syntax error at byte 9"},
		{"{\"body\":\"SECRET\n\"}", "", "syntax error"},
		{`{"body":"x",}`, "", "syntax error"},
		{`{"body":"x"} SECRET`, "", "followed by more"},
		{`["SECRET"]`, "", "not a JSON object"},
		{`body=SECRET`, "", "not a JSON object"},
		{``, "body", "is required"},
		{`{"body":null}`, "body", "is required"},
		{`{"bdoy":"SECRET"}`, "bdoy", "Did you mean body?"},
		{`{"cmn_SECRET":1}`, "", "not known"},
		{`{"a SECRET":1}`, "", "not known"},
		{`{"body":"SECRET","Body":"x"}`, "body", "twice"},
		{`{"body":7}`, "body", "must be a string"},
		{`{"body":` + strings.Repeat("[", 1e5), "body", "must be a string"},
		{"{\"body\":\"SECRET\xff\"}", "body", "UTF-8"},
		{`{"body":"SECRET\ud83d"}`, "body", "surrogate"},
		{`{"to":"[\"SECRET\\ud83d\"]"}`, "to[0]", "surrogate"},
		{`{"body":"SECRET\u0000"}`, "body", "NUL"},
		{`{"title":"SECRET"}`, "title", "length <= 5"},
		{`{"to":["a","b","SECRET"]}`, "to", "more than 2"},
		{`{"to":["a",null]}`, "to[1]", "must be a string"},
		{`{"command":"echo SECRET"}`, "command", "one string for each argument"},
		{`{"mode":"SECRET"}`, "mode", "one of open, lease"},
		{`{"shared":"SECRET"}`, "shared", "true or false"},
		{`{"limit":"SECRET"}`, "limit", "whole number"},
		{`{"limit":true}`, "limit", "whole number"},
		{`{"limit":1.5}`, "limit", "whole number"},
		{`{"limit":"NaN"}`, "limit", "whole number"},
		{`{"thread":9007199254740993}`, "thread", "below 2^53"},
		{`{"limit":1001}`, "limit", "cannot be more than 1000"},
		{`{"ttl":30}`, "ttl", "with a unit"},
		{`{"posts":[{"created_at":"SECRET"}]}`, "posts[0].created_at", "RFC 3339"},
		{`{"posts":[{"line":1}]}`, "posts[0].key", "is required"},
	} {
		_, err := Decode[sample]([]byte(tc.body))
		e, ok := errors.AsType[*api.Error](err)
		if !ok || e.Field != tc.field || !strings.Contains(e.Error(), tc.cause) || strings.Contains(strings.ToUpper(e.Error()), "SECRET") {
			t.Errorf("%.60s: got %v, want %s: %s", tc.body, err, tc.field, tc.cause)
		}
	}
}

func TestParams(t *testing.T) {
	got, err := Decode[api.LiftRequest]([]byte(`{"id":4,"reason":"r"}`), Param{"id", "4"})
	if err != nil || got != (api.LiftRequest{ID: 4, Reason: "r"}) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, p := range []Param{{"id", "5"}, {"id", "x"}, {"reason", "\xff"}, {"reason", "\x00"}, {"other", ""}} {
		if _, err := Decode[api.LiftRequest]([]byte(`{"id":4}`), p); api.CodeOf(err) != api.CodeInvalid {
			t.Errorf("%q: got %v", p, err)
		}
	}
}

// Whatever is accepted reads back the same once it is written as clean JSON.
func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"body":"x","to":"[\"a\"]","limit":"5","shared":1,"ttl":"1h","mode":"Open"}`))
	f.Add([]byte(`{"body":"x","to":["a",`))
	f.Fuzz(func(t *testing.T, body []byte) {
		first, err := Decode[sample](body)
		if err != nil {
			if api.CodeOf(err) == "" {
				t.Fatalf("not a problem for the caller: %v", err)
			}
			return
		}
		clean, _ := json.Marshal(first)
		second, err := Decode[sample](clean)
		if again, _ := json.Marshal(second); err != nil || string(again) != string(clean) {
			t.Fatalf("%s became %s, %v", clean, again, err)
		}
	})
}

func BenchmarkDecodePost(b *testing.B) {
	body := []byte(`{"board":"general","body":"` + strings.Repeat("some words ", 93) + `"}`)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Decode[api.PostRequest](body); err != nil {
			b.Fatal(err)
		}
	}
}
