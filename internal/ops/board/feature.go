// Package board owns boards, threads, posts, inboxes, files and search.
//
// The features above it speak through Publish. It knows none of them, and its
// rules are in policy.
package board

import (
	"context"
	"time"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/storage/search"
)

// Feature gives the board's operations and timed work.
func Feature(index *search.Index, files *Files) engine.Feature {
	loops := newLoops()
	return engine.Feature{
		Operations: []engine.Operation{
			createBoard, updateBoard, listBoards,
			createPost(loops), getPost, editPost, getHistory, listThreads, getThread,
			pin, unpin, accept, reproduce, setFollow,
			getInbox, listItems, ackInbox, wake, getAcknowledgements, getFeed, stream,
			searchPosts(index), importPosts,
			uploadFile(nil), getFile, downloadFile,
		},
		Chores: []engine.Chore{
			{Every: time.Minute, Run: engine.Sweep(unattachedFiles, expireFile)},
			{Every: time.Minute, Run: engine.Sweep(objectsToCheck, checkObject)},
			{Every: time.Minute, Run: files.sweep},
			{Every: time.Minute, Run: func(_ context.Context, e *engine.Engine) error {
				loops.forget(e.Clock.Now())
				return nil
			}},
		},
	}
}
