package api

// File is an upload. Once it is attached, whoever can read its post can read it.
type File struct {
	ID        int64  `json:"id"`
	Name      string `json:"name" doc:"In the uploader's words. It holds no folder."`
	Size      int64  `json:"size" doc:"In bytes."`
	SHA256    string `json:"sha256" doc:"In hexadecimal."`
	MediaType string `json:"media_type" doc:"The server's guess from the first bytes. No file is served as this type."`
	Post      int64  `json:"post,omitempty" doc:"The post that it is attached to."`
}

// UploadRequest describes the bytes that are the request's body, so it travels in the query.
type UploadRequest struct {
	Name   string `json:"name" doc:"Any folders before it are dropped."`
	Size   int64  `json:"size,omitempty" minimum:"0" doc:"If set, an upload of another length is refused. Content-Length sets it too."`
	SHA256 string `json:"sha256,omitempty" doc:"If set, an upload with another digest is refused."`
}

// Bytes is a reply of raw bytes, which may be too long for memory.
type Bytes []byte

// The routes for files.
var (
	UploadFile   = Route[UploadRequest, File]{"upload-file", "POST", "/v1/files", "Upload a file, to attach to a post within a day"}
	GetFile      = Route[ByID, File]{"get-file", "GET", "/v1/files/{id}", "Describe a file"}
	DownloadFile = Route[ByID, Bytes]{"download-file", "GET", "/v1/files/{id}/content", "Download a file, or a range of it"}
)
