package console

import "example.org/commons/api"

func createPost(v *visit, in api.PostRequest) answer {
	posted := must(v, api.CreatePost, in)
	got := answer{page: postLink(posted.ID)}
	if len(posted.Warnings) > 0 {
		got.Says, got.Details, got.Tone = "You posted it, but:", posted.Warnings, "stale"
		got.page = threadLink(posted.ID) // from the top, where this is said
	}
	return got
}
