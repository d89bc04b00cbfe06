package pgproxy

import (
	"bytes"
	"maps"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/jackc/pgx/v5/pgproto3"
)

func seed(f *testing.F, messages ...pgproto3.Message) (out []byte) {
	for _, m := range messages {
		var err error
		if out, err = m.Encode(out); err != nil {
			f.Fatal(err)
		}
	}
	return out
}

// Whatever a client sends, its settings cannot choose another role, database or mode upstream.
func FuzzStartup(f *testing.F) {
	f.Add(seed(f, &pgproto3.SSLRequest{}))
	f.Add(seed(f, &pgproto3.CancelRequest{ProcessID: 1, SecretKey: []byte("1234")}))
	f.Add(seed(f, &pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion32, Parameters: map[string]string{
		"user": "a", "database": "b", "replication": "off", "_pq_.x": "y", "options": "-c a=b",
	}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := readStartup(bytes.NewReader(data))
		if err != nil || s.settings == nil {
			return
		}
		for _, name := range []string{"user", "database", "replication", ""} {
			if _, has := s.settings[name]; has {
				t.Fatalf("%q is passed on", name)
			}
		}
		s.settings["user"] = "ours"
		packet, err := (&pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: s.settings}).Encode(nil)
		var again pgproto3.StartupMessage
		if err != nil || again.Decode(packet[4:]) != nil || !maps.Equal(again.Parameters, s.settings) {
			t.Fatalf("%q would be read as %q", s.settings, again.Parameters)
		}
	})
}

// Whatever either side says, and in whatever order: the bytes go on unchanged, no statement
// that was sent on is missing from the record, and what is remembered stays bounded.
func FuzzSession(f *testing.F) {
	f.Add(seed(f, &pgproto3.Query{String: "SELECT 1"}, &pgproto3.Query{String: strings.Repeat("x", 2*headBytes)}), []byte("TCZEZ"))
	f.Add(seed(f, &pgproto3.Parse{Name: "s", Query: "COPY t FROM STDIN"}, &pgproto3.Bind{PreparedStatement: "s"}, &pgproto3.Describe{ObjectType: 'P'}, &pgproto3.Execute{},
		&pgproto3.Sync{}, &pgproto3.CopyDone{}, &pgproto3.Sync{}, &pgproto3.Close{ObjectType: 'S', Name: "s"}), []byte("12n..GCZE"))
	f.Fuzz(func(t *testing.T, fromClient, answers []byte) {
		var passed bytes.Buffer
		on := newStream(iotest.HalfReader(bytes.NewReader(fromClient)), &passed)
		sent, recorded, length := 0, 0, 0
		statements := newTracker(func(string, string) { recorded++ })
		answer := func() {
			if len(answers) > 0 {
				statements.answered(message{kind: answers[0], head: answers[1:], size: len(answers) - 1})
				answers = answers[1:]
			}
		}
		for {
			m, err := on.next()
			if err != nil {
				break
			}
			s, err := readStep(m)
			for !statements.mayGo(s.kind) && len(answers) > 0 {
				answer()
			}
			if err != nil || !statements.mayGo(s.kind) {
				break
			}
			if statements.sent(s); s.runs() {
				sent++
			}
			if on.pass(m) != nil {
				break
			}
			length += headerBytes + m.size
			answer()
			if len(statements.pending) > mostPending+1 || statements.prepared.bytes > mostPreparedBytes || statements.groups < 0 {
				t.Fatalf("%d messages, %d groups and %d bytes are remembered", len(statements.pending), statements.groups, statements.prepared.bytes)
			}
		}
		_ = on.to.Flush()
		if passed.Len() < length || !bytes.HasPrefix(fromClient, passed.Bytes()) {
			t.Fatalf("passed %q", passed.Bytes())
		}
		if unfinished, _ := statements.finish(); recorded+len(unfinished) < sent {
			t.Fatalf("%d statements were sent on, and %d are on record", sent, recorded+len(unfinished))
		}
	})
}
