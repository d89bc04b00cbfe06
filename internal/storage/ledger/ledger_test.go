package ledger

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

const origin = "commons/test"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestLeafGolden(t *testing.T) {
	salt := []byte("0123456789abcdef")
	e := Event{
		ID: 7, Index: 3, Time: time.UnixMicro(0x0102030405), Actor: "ada", Token: 2,
		Action: "a.b", Target: "t", Details: []byte("{}"),
		Texts: []Text{{Name: "z", Hash: bytes.Repeat([]byte{0xee}, 32)}, {Name: "b", Body: "hello", Salt: salt}},
	}
	want := hex.EncodeToString([]byte("commons leaf v1\n")) +
		"0000000000000007" + "0000000102030405" + "0000000000000003616461" + "0000000000000002" +
		"0000000000000003612e62" + "000000000000000174" + "00000000000000027b7d" + "0000000000000002" +
		"000000000000000162" + "0000000000000020" + "51e99249f1ce7fb36ce0ebe49a52ea10055123ac663751c030635fbc82d323a5" +
		"00000000000000017a" + "0000000000000020" + strings.Repeat("ee", 32)
	if got := hex.EncodeToString(e.Leaf()); got != want {
		t.Errorf("leaf\n got %s\nwant %s", got, want)
	}
}

// book is a log as a database keeps it.
type book struct {
	events []Event
	stored [][]byte
	signed string
}

func events(n int) []Event {
	out := make([]Event, n)
	for i := range out {
		out[i] = Event{ID: int64(10 + i), Time: time.Unix(int64(i), 0), Actor: "ada", Action: "post.create",
			Details: []byte("{}"), Texts: []Text{NewText("body", fmt.Sprint("word ", i))}}
	}
	return out
}

func write(key Key, origin string, events []Event) *book {
	b := &book{events: slices.Clone(events)}
	var tree Tree
	for i := range b.events {
		b.events[i].Index = int64(i)
		b.stored = append(b.stored, tree.Append(b.events[i].Leaf()))
	}
	b.signed = must(key.Sign(origin, tree))
	return b
}

func (b *book) verify(key Key, saved []byte) (Report, error) {
	v, err := NewVerifier(key.VerifierKey(origin), b.signed, saved)
	if err != nil {
		return Report{}, err
	}
	for _, e := range b.events {
		var stored []byte
		if b.stored != nil {
			stored = b.stored[e.Index]
		}
		if err := v.Add(e, stored); err != nil {
			return Report{}, err
		}
	}
	return v.Finish()
}

func TestProofsAtEverySize(t *testing.T) {
	var (
		tree   Tree
		trees  []Tree
		stored [][]byte
	)
	src := HashSource(func(i int64) ([]byte, error) { return stored[i], nil })
	for i := range 35 {
		stored = append(stored, tree.Append([]byte{byte(i)}))
		trees = append(trees, tree)
	}
	for _, tree := range trees {
		head := Checkpoint{Size: tree.Size, Root: tree.Root()}
		if want := must(tlog.TreeHash(tree.Size, src)); !bytes.Equal(head.Root, want[:]) {
			t.Fatalf("size %d: the root differs from tlog's", tree.Size)
		}
		for i := range tree.Size {
			leaf, path, err := ProveInclusion(src, tree.Size, i)
			if err != nil || !bytes.Equal(leaf, LeafHash([]byte{byte(i)})) || CheckInclusion(head, i, leaf, path) != nil {
				t.Fatalf("inclusion of %d in %d fails (%v)", i, tree.Size, err)
			}
			if CheckInclusion(head, i, LeafHash(nil), path) == nil {
				t.Fatal("another leaf passes")
			}
			proof := must(ProveConsistency(src, tree.Size, i+1))
			if err := CheckConsistency(Checkpoint{Size: i + 1, Root: trees[i].Root()}, head, proof); err != nil {
				t.Fatalf("consistency of %d with %d: %v", i+1, tree.Size, err)
			}
			if CheckConsistency(Checkpoint{Size: i + 1, Root: LeafHash(nil)}, head, proof) == nil {
				t.Fatal("another root passes")
			}
		}
	}
}

func TestCheckpoint(t *testing.T) {
	key := NewKey()
	signed := write(must(ParseKey(key.PEM())), origin, events(3)).signed
	if _, err := note.Open([]byte(signed), note.VerifierList(must(note.NewVerifier(key.VerifierKey(origin))))); err != nil {
		t.Fatalf("not a standard signed note: %v", err)
	}
	for _, form := range []string{signed, strings.TrimSpace(signed), "\ufeff" + strings.ReplaceAll(signed, "\n", "\r\n")} {
		if c, err := OpenCheckpoint(form, key.VerifierKey(origin)); err != nil || c.Size != 3 || c.Origin != origin {
			t.Errorf("%q: %+v, %v", form, c, err)
		}
	}
	for form, want := range map[string]string{
		"": "not a signed checkpoint",
		strings.Replace(signed, "\n3\n", "\n2\n", 1): "changed since",
		write(NewKey(), origin, events(3)).signed:    "not signed by this log's key",
	} {
		if _, err := OpenCheckpoint(form, key.VerifierKey(origin)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", form, err, want)
		}
	}
}

func TestTampering(t *testing.T) {
	key := NewKey()
	erase := func(b *book) { b.events[2].Texts = []Text{{Name: "body", Hash: b.events[2].Texts[0].Digest()}} }
	record := func(b *book, details string) {
		*b = *write(key, origin, append(b.events, Event{ID: 99, Action: ActionErase, Details: []byte(details)}))
	}
	for _, tc := range []struct {
		name, want string
		tamper     func(b *book)
	}{
		{"untouched", "", func(*book) {}},
		{"erased on the record", "", func(b *book) { erase(b); record(b, `{"erased":[12]}`) }},
		{"restored with nothing lost", "", func(b *book) { *b = *write(key, "commons/next", b.events) }},
		{"edited text", "event 12 does not match", func(b *book) { b.events[2].Texts[0].Body = "other" }},
		{"edited actor", "event 17 does not match", func(b *book) { b.events[7].Actor = "eve" }},
		{"edited, no stored hashes", "does not match its checkpoint", func(b *book) { b.events[7].Actor, b.stored = "eve", nil }},
		{"body moved into the salt", "event 12 does not match", func(b *book) {
			text := &b.events[2].Texts[0]
			text.Salt, text.Body = append(text.Salt, text.Body[0]), text.Body[1:]
		}},
		{"deleted", "event 14 has index 4", func(b *book) { b.events = slices.Delete(b.events, 3, 4) }},
		{"reordered", "event 16 comes after event 17", func(b *book) {
			b.events[6], b.events[7] = b.events[7], b.events[6]
			b.events[6].Index, b.events[7].Index, b.stored = 6, 7, nil
		}},
		{"truncated", "truncated", func(b *book) { b.events = b.events[:7] }},
		{"added unsigned", "beyond", func(b *book) { b.signed = write(key, origin, b.events[:7]).signed }},
		{"truncated and signed again", "it has 3 events, and had 5", func(b *book) { *b = *write(key, origin, b.events[:3]) }},
		{"rewritten and signed again", "first 5 events have changed", func(b *book) {
			b.events[1].Actor = "eve"
			*b = *write(key, origin, b.events)
		}},
		{"restored", "was restored since", func(b *book) { *b = *write(key, "commons/next", b.events[:3]) }},
		{"erased off the record", "event 12 is gone", erase},
		{"erased under another's record", "event 12 is gone", func(b *book) { erase(b); record(b, `{"erased":[11]}`) }},
		{"new words under the old hash", "marked as erased", func(b *book) { erase(b); b.events[2].Texts[0].Body = "other" }},
	} {
		t.Run(tc.name, func(t *testing.T) {
			b := write(key, origin, events(8))
			saved := []byte(write(key, origin, b.events[:5]).signed)
			tc.tamper(b)
			report, err := b.verify(key, saved)
			if tc.want == "" {
				if err != nil || report.Texts+report.Erased != 8 || report.SavedSize != 5 {
					t.Errorf("got %+v, %v", report, err)
				}
			} else if err == nil || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got %v, want %q", err, tc.want)
			}
		})
	}
}
