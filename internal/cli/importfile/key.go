package importfile

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"example.org/commons/api"
)

type digest [16]byte

func digestOf(parts ...string) digest {
	var joined []byte
	for _, part := range parts {
		joined = fmt.Appendf(joined, "%d:%s", len(part), part)
	}
	sum := sha256.Sum256(joined)
	return digest(sum[:16])
}

// key is a message's content, and which occurrence of that it is.
type key struct {
	content digest
	count   int32
}

func (k key) String() string { return fmt.Sprintf("%x-%d", k.content[:], k.count) }

// keyer keys messages by content, since two files may both have a thread 1 and
// a later export may number its threads anew. It keeps none of their text.
type keyer struct {
	first map[digest]key   // of each thread's first message
	seen  map[digest]int32 // how often each content has occurred
}

// assign is part of the data format: with other keys, a history would be imported twice.
func (k keyer) assign(m message) api.ImportedPost {
	post, board := m.ImportedPost, strings.ToLower(m.Board)
	thread := digestOf(board, m.thread) // boards may each count from 1
	first, isReply := k.first[thread]
	if isReply {
		post.ThreadKey = first.String()
	}
	content := digestOf(post.ThreadKey, board, strings.ToLower(post.Author), post.Title, post.Body, post.CreatedAt.UTC().Format(time.RFC3339Nano))
	k.seen[content]++
	own := key{content, k.seen[content]}
	if m.thread != "" && !isReply {
		k.first[thread] = own
	}
	post.Key = own.String()
	return post
}
