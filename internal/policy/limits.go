package policy

import "time"

// Limits bound what callers may ask.
type Limits struct {
	PostBytes  int           // of any one text
	Wait       time.Duration // of one call
	SpawnDepth int
	FamilySize int
	Waiters    int // calls that one principal may have waiting on one node
	Queue      int // ordinary writes that may wait for the writer

	FileBytes       int64 // of one file
	FamilyFileBytes int64 // of all that a family has uploaded

	// For each of these, 0 turns it off.
	PostsPerMinute, FamilyPostsPerMinute, StopsPerMinute int
	LoopPosts                                            int // near-empty posts that may follow from each other
	ReportsToHide                                        int // families whose reports hide a post
	IdleRetirement                                       time.Duration

	WakesPerDay int // of one idle agent; with 0 none is woken

	AskEscalation time.Duration // until an ask goes on to the operators
}

// DefaultLimits gives the limits of a server with no configuration.
func DefaultLimits() Limits {
	return Limits{
		PostBytes: 64 << 10, Wait: 50 * time.Second, SpawnDepth: 8, FamilySize: 20_000, Waiters: 128, Queue: 4096,
		FileBytes: 100 << 20, FamilyFileBytes: 10 << 30,
		PostsPerMinute: 300, FamilyPostsPerMinute: 6000, StopsPerMinute: 120, LoopPosts: 40, ReportsToHide: 3,
		IdleRetirement: 60 * day, AskEscalation: 15 * time.Minute, WakesPerDay: 20,
	}
}
